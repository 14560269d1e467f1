import shutil

import pytest

from dialog_manager import DialogManager
from dialog_manager.importing.folder import make_domain, make_tasks


@pytest.fixture
def orders():
    return []


@pytest.fixture
def booking(orders):
    """Town-Info, with a function that takes every booking."""
    return DialogManager.load(actions={"book": lambda order: orders.append(order) or f"R{len(orders)}"})


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """The manager for a table, from an unedited `domain init`."""
    managers = {}

    def load(table):
        if table not in managers:
            make_domain(table, folder := tmp_path_factory.mktemp("domain"))
            managers[table] = DialogManager.load(folder)
        return managers[table]

    return load


@pytest.fixture(scope="session")
def cambridge(corpora, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cambridge")
    names = ("hotel", "restaurant", "attraction", "train")
    make_tasks(
        [shutil.copy(corpora / f"multiwoz/db/{name}_db.json", f"{folder}/{name}.json") for name in names],
        folder / "town",
    )
    return folder / "town"


@pytest.fixture
def trains(made, corpora):
    return made(corpora / "multiwoz/db/train_db.json")


@pytest.fixture
def libraries(made, corpora):
    return made(corpora / "tables/chicago_libraries.csv")
