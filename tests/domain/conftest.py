import pytest

from dialog_manager.domain.domain import Domain
from dialog_manager.importing.folder import make_domain


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def init(tmp_path):
    """The domain that `domain init` makes of a table, as a later command loads it."""

    def init(source, choices=None, **options):
        make_domain(source, tmp_path / "domain", choices, **options)
        return Domain.load(tmp_path / "domain")

    return init


@pytest.fixture
def cells():
    def cells(domain, slot):
        return [domain.venues.cell(venue, slot) for venue in range(len(domain.venues))]

    return cells
