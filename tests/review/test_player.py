from pathlib import Path

import orjson
import pytest

from dialog_manager.errors import DialogManagerError

ROOT = Path(__file__).parents[2]
TEAS = "name,colour,price\nAssam,black,3\nSencha,green,5\nCeylon,black,4\nMatcha,green,9\n"


def play(run, text, *options):
    Path("s.txt").write_text(text)
    return run("test", "s.txt", *options)


def test_the_suites_own_scripts_pass_against_the_domains_rows(run):
    done = run("test", str(ROOT / "tests/conversations/scripts/constraints.txt"), "--only", "[town]")
    assert done.exit_code == 0 and int(done.stdout.split()[0]) > 5, done.stdout


def test_a_failure_shows_its_line_the_conversation_and_what_came_instead(run):
    done = play(run, "[a] Good\n  thai food => finds\n\n[a] Bad\n  indian food => finds food=thai\n")
    assert done.exit_code == 1
    for part in ("Bad (s.txt:5)", "Caller: indian food", "expected finds food=thai", "1 passed, 1 failed"):
        assert part in done.stdout


def test_every_check_can_fail(run):
    checks = """offers food=thai; offers phone=1; nothing food=indian; new; offer 2; picks 1; lower pricerange
        higher pricerange; tells addr; counts; lists food; wants food=thai; free food; says zebra; omits phone
        act bye; act inform(area=moon); hears inform(food=thai); does book; ignores x; again; ends"""
    checks = checks.replace("\n", ";").split(";")
    scripts = "".join(f"[a] {c}\n  an indian restaurant\n  phone number => {c}\n" for c in checks)
    found = orjson.loads(play(run, scripts + "[a] Unadmitted\n  blorp\n", "--json").stdout)
    assert (found["passed"], found["failed"]) == (0, len(checks) + 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hello\n", "s.txt:1: a script begins with a heading"),
        ("[a] b\n", "s.txt:1: the script has no turns"),
        ("[a] b\n hello => ofers\n", "s.txt:2: no check 'ofers'; did you mean 'offers'"),
        ("[a] b\n hello => says\n", "s.txt:2: `says` takes something"),
        ("[a] b\n thai food => finds fod=thai\n", "s.txt:2: no slot 'fod'"),
        ("[a] b\n @now today\n", "s.txt:2: 'today' is not a time"),
        ("# nothing\n", "holds no script"),
    ],
)
def test_a_mistake_in_a_script_is_named(run, text, cause):
    with pytest.raises(DialogManagerError, match=cause):
        play(run, text)


def test_a_script_as_notepad_saves_it_plays_on_several_tables(run):
    Path("tea.csv").write_text(TEAS)
    run("domain", "init", "tea.csv", str(ROOT / "tests/conversations/tables/bikes.csv"), "--out", "shop")
    text = "[shop] Tea\r\na green tea => finds tea.colour=green; tells name\r\nanything else => new\r\n"
    Path("s.txt").write_bytes(text.encode("utf-16"))
    assert run("test", "s.txt", "--domain", "shop").stdout == "1 passed, 0 failed.\n"


def test_saved_calls_pass_and_book_nothing(run, hold):
    booking = ["an indian restaurant", "book it for 4 tomorrow at 7pm", "it's Ada Okafor", "yes", "bye"]
    odd = ["a => b; c", "# blorp\nblorp", {"asr": [["a bar", 0.7], ["a car", 0.2]]}, {"acts": "reqalts()"}]
    hold({"a": booking, "b": odd, "c": ["martian food", "thai food in the north"]}, "--store", "real.db")
    run("script", "calls.jsonl", "--out", "s.txt")
    assert "does book" in Path("s.txt").read_text()
    assert run("test", "s.txt").stdout == "3 passed, 0 failed.\n"
    assert not Path("store.db").exists()
    with pytest.raises(DialogManagerError, match="exists"):
        run("script", "calls.jsonl", "--out", "s.txt")


def test_replay_afresh_shows_what_a_new_synonym_changes(run, hold):
    Path("teas.csv").write_text(TEAS)
    run("domain", "init", "teas.csv", "--out", "teas")
    hold({"a": ["zorbly"], "b": ["a black one"]}, "--domain", "teas")
    afresh = "replay", "calls.jsonl", "--domain", "teas", "--afresh"
    assert "Dialogue " not in run(*afresh).stdout
    with Path("teas/ontology.toml").open("a") as ontology:
        ontology.write('\n[slots.colour.synonyms]\ngreen = ["zorbly"]\n')
    shown = run(*afresh).stdout
    assert "was     null()" in shown and "inform(colour=green)" in shown and "Dialogue b" not in shown
    assert "otherwise" not in run(*afresh[:-1]).stdout
