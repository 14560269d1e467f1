import pytest

from dialog_manager.frontends.speech.sphinx import Sphinx


@pytest.fixture(scope="session")
def sphinx(town, espeak):
    return Sphinx(town)
