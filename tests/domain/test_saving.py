import sys
import threading

import pytest

from dialog_manager.domain.tables import table_file

OLD = "name,area,phone\nOak,north,01632 960001\nElm,south,01632 960002\nAsh,north,01632 960003\n"
NEW = OLD.replace("960002", "961112")


@pytest.fixture
def domain(write, init, monkeypatch):
    monkeypatch.setattr(table_file, "_PAUSE", 0.03)
    return init(write("t.csv", OLD))


def test_a_table_that_stops_within_a_row_is_never_served(domain, write, cells):
    cuts = [at for at in range(1, len(NEW), 3) if "\n" not in NEW[at - 1 : at + 1]]
    for cut in cuts:
        write("t.csv", NEW[:cut])
        assert domain.refreshed() is domain, NEW[:cut]
    write("t.csv", NEW)
    assert cells(domain.refreshed(), "phone")[1] == ("01632 961112",)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is writing")
def test_a_writer_that_rests_between_rows_is_not_taken_to_have_deleted_the_rest(domain, tmp_path):
    first, _, rest = NEW.partition("Elm")
    with (tmp_path / "t.csv").open("w") as file:
        print(first, end="", file=file, flush=True)
        assert domain.refreshed() is domain
        file.write("Elm" + rest)
    assert domain.refreshed().values("phone")[1] == "01632 961112"


def test_a_short_pause_is_waited_out(domain, write, monkeypatch):
    monkeypatch.setattr(table_file, "_PAUSE", 0.5)
    write("t.csv", NEW.partition("Elm")[0])
    (writer := threading.Timer(0.1, write, ("t.csv", NEW))).start()
    assert len(domain.refreshed().venues) == 3
    writer.join()


@pytest.mark.parametrize(
    ("text", "names"),
    [(OLD.partition("Ash")[0], 2), (OLD.partition("\nAsh")[0], 2), (OLD + "Yew,east,01632 960004", 4)],
)
def test_rows_deleted_from_the_end_or_added_without_a_line_break_count(text, names, domain, write):
    write("t.csv", text)
    assert len(domain.refreshed().venues) == names
