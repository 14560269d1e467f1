import os
from pathlib import Path

import pytest

from dialog_manager.domain.domain import Domain


@pytest.fixture(scope="session")
def town():
    return Domain.load()


@pytest.fixture(scope="session")
def corpora():
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        pytest.skip("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
    return Path(os.environ["DIALOG_MANAGER_CORPORA"])


@pytest.fixture(scope="session")
def dstc2_config(corpora):
    return corpora / "dstc2/dstc2_traindev/scripts/config"


@pytest.fixture(scope="session")
def dstc2(dstc2_config):
    return Domain.load(dstc2_config / "ontology_dstc2.json")
