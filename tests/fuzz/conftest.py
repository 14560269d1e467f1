import pytest

from dialog_manager.domain.domain import Domain
from tests.fuzz.dialogues import RELEASE


@pytest.fixture(scope="session")
def stays():
    """A small domain with a parent, a list, numbers, a yes-or-no slot and namesakes."""
    return Domain.load(RELEASE / "stays")
