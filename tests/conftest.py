import os
import shutil
import signal
import uuid
from pathlib import Path

import pytest
import sqlalchemy as sql

from dialog_manager.domain.domain import Domain
from dialog_manager.language.understanding.encoder import SETTING, find_encoder

# The tests, and the commands that they start, need no network. The encoder is had by its fixture.
_ENCODER = os.environ.setdefault("ENCODER_FOR_TESTS", os.environ.get(SETTING, ""))  # workers inherit it
os.environ[SETTING] = "none"
# A background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def encoder():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(SETTING, _ENCODER)
        return find_encoder() or pytest.skip("the encoder cannot be had")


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


@pytest.fixture
def postgres():
    """The URL of a fresh, empty database."""
    if "DIALOG_MANAGER_TEST_POSTGRES" not in os.environ:
        pytest.skip(
            "set DIALOG_MANAGER_TEST_POSTGRES to the URL of a server on which tests may make databases"
        )
    url = sql.make_url(os.environ["DIALOG_MANAGER_TEST_POSTGRES"]).set(drivername="postgresql+psycopg")
    name = f"test_{uuid.uuid4().hex}"
    with sql.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sql.NullPool).connect() as server:
        server.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        server.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def espeak():
    from dialog_manager.frontends.speech.espeak import Espeak

    if shutil.which("espeak-ng") is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("espeak-ng is not on PATH")
    return Espeak()


@pytest.fixture(scope="session")
def whisper(town):
    from dialog_manager.frontends.speech.whisper import Whisper

    return Whisper(town)
