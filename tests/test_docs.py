"""Follows the README and the pages under docs/. The tutorial's commands are run by test_tutorial.py."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import orjson
import pytest
import typer.main
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from dialog_manager import compiled
from dialog_manager.cli.main import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "policies/README.md", *sorted(ROOT.glob("docs/*.md"))]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
PROGRAMS = ("dialog-manager", "python", "pip", "pytest", "make", "curl")
SHORTER = {
    "train": "--iterations 1 --dialogues 4 --workers 1",
    "evaluate": "--dialogues 2 --workers 1",
    "simulate": "--dialogues 3",
    "fit": "--passes 1",
}
# These need a microphone, a cluster or a network. Their own tests supply a stand-in for it.
ONLY_PARSED = {"--voice", "--scheduler", "--host"}
REQUEST = '{"session": "a", "text": "a cheap hotel"}\n'


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def tokens(page):
    for block in MarkdownIt().enable("table").parse(page.read_text("utf-8")):
        yield from (block, *(block.children or ()))


def commands_in(text):
    """The words of each command, less the shell's own: variables, comments, pipes and redirections."""
    for line in text.replace("\\\n", " ").splitlines():
        line = re.sub(r"^(\$ |\w+=\S* |(printf|echo) .*\| )+", "", line.strip())
        if line.partition(" ")[0] in PROGRAMS and " " in line:
            yield shlex.split(re.sub(r" [<>] \S+$", "", line), comments=True)


def steps(page):
    """Its blocks in order: the words of a command, or the text of a Python snippet."""
    for token in tokens(page):
        if token.info == "python":
            yield token.content
        elif token.type in ("fence", "code_block") and token.info in ("", "sh"):
            yield from commands_in(token.content)


def parse(arguments):
    """Raises for a command or an option that does not exist, or that lacks its value."""
    command, arguments = typer.main.get_command(app), list(arguments)
    while hasattr(command, "commands") and arguments and not arguments[0].startswith("-"):
        command = command.commands[arguments.pop(0)]
    context = command.context_class(command, help_option_names=["--help"])
    command.make_parser(context).parse_args(arguments)


def check(program, *arguments):
    if program == "dialog-manager":
        parse(arguments)
    elif program == "make":
        assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
    elif program == "pip":
        assert set(re.findall(r"[\w-]+", " ".join(re.findall(r"\[(.*?)\]", " ".join(arguments))))) <= set(
            EXTRAS
        )
    elif (
        program == "python"
        and arguments[0] == "-m"
        and re.match(r"(benchmarks|dialog_manager)\.[a-z]", arguments[1])
    ):
        module = ROOT / arguments[1].replace(".", "/")
        source = (module / "__main__.py" if module.is_dir() else module.with_suffix(".py")).read_text("utf-8")
        assert [each for each in arguments if each.startswith("--") and f'"{each}"' not in source] == []
    elif program in ("python", "pytest") and arguments[0].endswith(".py"):
        assert (ROOT / arguments[0]).exists()


@each_of(PAGES)
def test_every_command_that_is_mentioned_exists(page):
    for token in tokens(page):
        if token.type in ("fence", "code_block", "code_inline") and token.info in ("", "sh"):
            for words in commands_in(token.content):
                check(*words)


def anchors(page):
    titles = [after.content for token, after in pairwise(tokens(page)) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_of(PAGES)
def test_links_lead_somewhere(page):
    def resolves(link):
        target = page.parent / link.path if link.path else page
        return target.exists() and (not link.fragment or link.fragment in anchors(target))

    links = [
        urlsplit(url) for token in tokens(page) if (url := token.attrGet("href") or token.attrGet("src"))
    ]
    assert [link.geturl() for link in links if not link.scheme and not resolves(link)] == []


def run(*arguments, typed=REQUEST):
    words = [*map(str, arguments), *SHORTER.get(arguments[0], "").split()]
    result = CliRunner().invoke(app, words, typed, catch_exceptions=False)
    assert result.exit_code == 0, (words, result.output)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A reader's folder, with the files that the pages speak of. Budgets are too small to compile for."""
    (folder := tmp_path / "scripts/config").mkdir(parents=True)  # where DSTC keeps its lists of calls
    monkeypatch.chdir(folder)
    monkeypatch.setenv("DIALOG_MANAGER_STORE", str(tmp_path / "store.db"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for name in ("enable", "enable_when_ready"):
        monkeypatch.setattr(compiled, name, lambda *_: None)
    Path("docs").mkdir()
    shutil.copytree(ROOT / "examples", "examples")
    for name in ("mine.csv", "cars.csv"):
        shutil.copy("examples/campsites.csv", name)
    with compiled.interpreted():
        run("pipe", "--log", "chat.jsonl")
        for name in ("calls.jsonl", "LOGS"):
            shutil.copy("chat.jsonl", name)
        yield tmp_path


def add_calls(desk, corpora):
    """DSTC2 as it is published, cut down to a few calls."""
    published = corpora / "dstc2/dstc2_traindev"
    (desk / "data").symlink_to(published / "data")
    Path("dstc2_traindev").symlink_to(desk)
    for flist in published.glob("scripts/config/*.flist"):
        Path(flist.name).write_text("\n".join(flist.read_text().split()[:2]))
    shutil.copy(published / "scripts/config/ontology_dstc2.json", ".")
    shutil.copy(corpora / "tables/CamRestaurants-dbase.db", ".")
    run("replay", "dstc2_dev.flist", "--tracker", "focus", "--out", "focus.json")


def serve(arguments, stack):
    """Gives the address, which is on a free port in place of the page's."""
    command = [sys.executable, "-m", "dialog_manager", *arguments, "--port", "0"]
    server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
    stack.callback(server.terminate)
    return next(line.split()[2] for line in server.stderr if line.startswith("Listening on")).rstrip("/")


def curl(arguments, address):
    """Always to the test's own server. Where it sends or saves audio, only the route is checked."""
    route, fetch = re.search(r":8000([^?\s]*)", " ".join(arguments))[1], build_opener(ProxyHandler({})).open
    assert route in orjson.loads(fetch(f"{address}/openapi.json").read())["paths"]
    if not any(each.endswith(".wav") for each in arguments):
        body = arguments[arguments.index("-d") + 1].encode() if "-d" in arguments else None
        assert fetch(address + route, body).status == 200


@each_of([page for page in PAGES if page.name != "tutorial.md" and any(steps(page))])
def test_commands_and_snippets_run_in_order(page, desk):
    corpora, todo, address = os.environ.get("DIALOG_MANAGER_CORPORA"), list(steps(page)), None
    if "dstc2" in str(todo):
        if corpora is None:
            pytest.skip("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
        add_calls(desk, Path(corpora))
    with ExitStack() as stack:
        for step in todo:
            if isinstance(step, str):
                exec(compile(step, page.name, "exec"), {})
            elif step[0] == "curl":
                curl(step[1:], address)
            elif step[:2] == ["dialog-manager", "serve"] and ONLY_PARSED.isdisjoint(step):
                address = serve(step[1:], stack)
            elif step[0] == "dialog-manager" and ONLY_PARSED.isdisjoint(step):
                run(*step[1:])


def test_the_protocol_pages_requests_are_answered(desk):
    requests, *_ = (token.content for token in tokens(ROOT / "docs/protocol.md") if token.info == "json")
    run("pipe", typed=requests)


def test_the_readme_opens_with_what_the_product_says(desk):
    dialogue = next(token.content for token in tokens(ROOT / "README.md") if token.info == "text")
    typed = "".join(re.findall(r"^You: +(.*\n)", dialogue, re.MULTILINE))
    assert CliRunner().invoke(app, ["chat"], typed).stdout == dialogue
