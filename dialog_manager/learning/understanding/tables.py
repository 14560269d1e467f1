"""The tables that training talks about, each as `domain init` makes it."""

from pathlib import Path

import orjson

from dialog_manager.domain.domain import Domain
from dialog_manager.importing.folder import make_domain
from dialog_manager.language.errands.senses import as_understood

Row = dict[str, str]

DATA = Path(__file__).with_name("data")
WRITTEN = DATA / "written"

_PUBLISHED = {
    "cambridge": "tables/CamRestaurants-dbase.db",
    "laptops": "tables/Laptops11-dbase.db",
    "hotels": "tables/hotel_db.json",
    "venues": "dstc3/dbase.json",
    **{name: f"multiwoz/db/{name}_db.json" for name in ("hotel", "restaurant", "attraction")},
}
_ONTOLOGIES = {
    "dstc2": "dstc2/dstc2_traindev/scripts/config/ontology_dstc2.json",
    "dstc3": "dstc3/ontology_dstc3.json",
}


class Tables(dict[str, Domain]):
    """By name, each made at first need in `scratch`. `own` is a folder of made-up tables."""

    def __init__(self, corpora: Path, own: Path, scratch: Path) -> None:
        self.own = {path.stem: path for path in sorted((*own.glob("*.csv"), *WRITTEN.glob("*.csv")))}
        self._corpora, self._scratch = corpora, scratch

    def __missing__(self, name: str) -> Domain:
        if name == "town":
            self[name] = as_understood(Domain.load())
        elif name in _ONTOLOGIES:
            self[name] = Domain.load(self._corpora / _ONTOLOGIES[name])
        else:
            self._import(name, self.own.get(name) or self._corpora / _PUBLISHED[name])
        return self[name]

    def add(self, name: str, rows: list[Row], title: str) -> None:
        path = self._scratch / name / f"{title.partition('_')[0].lower()}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(orjson.dumps(rows))
        self._import(name, path)

    def _import(self, name: str, path: Path) -> None:
        make_domain(path, self._scratch / name, force=True)
        self[name] = as_understood(Domain.load(self._scratch / name))
