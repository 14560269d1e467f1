import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

SPEECH = Path(__file__).with_name("web_speech.js")


@pytest.fixture(scope="module")
def microphone(tmp_path_factory):
    """The file that the browser hears whenever a page opens the microphone."""
    return tmp_path_factory.mktemp("microphone") / "heard.wav"


@pytest.fixture(scope="module")
def browser(microphone):
    if (program := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        fake = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
        fake.append(f"--use-file-for-fake-audio-capture={microphone}")
        yield playwright.chromium.launch(executable_path=program, args=QUIET + fake)


@pytest.fixture
def visit(browser):
    """Opens the page in a new browser. No script may fail, and nothing may come from elsewhere."""
    contexts, faults = [], []

    def open_page(client, **options):
        url, context = str(client.base_url), browser.new_context(**options)
        contexts.append(context)
        context.add_init_script(path=SPEECH)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        context.on("request", lambda call: url in call.url or faults.append(call.url))
        page = context.new_page()
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
