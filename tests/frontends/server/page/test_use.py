"""The page, in headless Chromium."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from dialog_manager.engine.manager import DialogManager
from dialog_manager.frontends.speech.audio import Audio
from tests.frontends.server.page.browsing import PHONE, TOO_WIDE, bars, say


def test_typing_shows_the_reply_and_what_is_behind_it(visit, client, manager):
    page = visit(client)
    say(page, "a cheap indian place please")
    reply = manager.session().say("a cheap indian place please")
    expect(page.locator(".bubble.system").last).to_contain_text(reply.text)
    expect(page.locator("#announcer")).to_have_text(reply.text)
    assert bars(page, "heard") == {reply.to_dict()["heard"][0]["act"]: pytest.approx(reply.heard[0].score)}
    assert bars(page, "belief")["indian"] == pytest.approx(reply.belief.goal["food"]["indian"])
    action = reply.decision.action
    assert bars(page, "actions")[action] == pytest.approx(reply.decision.options[action])

    page.reload()
    expect(page.locator(".turn")).to_have_count(2)
    say(page, "what is the address")
    expect(page.locator("#turn")).to_have_text("Inside turn 2")
    page.keyboard.press("Shift+Tab")  # the microphone
    page.keyboard.press("Shift+Tab")  # the turn on show
    page.keyboard.press("ArrowUp")
    expect(page.locator("#turn")).to_have_text("Inside turn 1")


def test_talking_sends_the_alternatives_and_speaks_until_goodbye(visit, client, manager):
    page = visit(client)
    unsure = [("indian food", 0.5), ("italian food", 0.3)]
    page.evaluate("all => utterances.push(...all)", [unsure, [("goodbye", 0), ("good buy", 0)], unsure])
    page.get_by_role("button", name="Talk").click()
    expect(page.locator(".ended")).to_be_visible()
    expect(page.get_by_role("button", name="Talk")).to_have_attribute("aria-pressed", "false")
    assert page.evaluate("[spoken.length, utterances.length]") == [2, 1]
    page.locator(".turn").nth(1).click()
    reply = manager.session().hear([{"transcript": text, "confidence": score} for text, score in unsure])
    assert page.evaluate("spoken[0]") == reply.speech
    assert bars(page, "heard")["italian food"] == pytest.approx(
        0.15 / 0.85
    )  # given that at most one is right
    assert bars(page, "belief")["italian"] == pytest.approx(reply.belief.goal["food"]["italian"])

    page.evaluate("utterances[0] = 'not-allowed'")
    page.get_by_role("button", name="Talk").click()
    expect(page.get_by_role("alert")).to_contain_text("microphone is blocked")


@pytest.mark.parametrize(
    "lack",
    ["window.SpeechRecognition = window.webkitSpeechRecognition = undefined", "utterances.push('network')"],
)
def test_a_browser_that_cannot_recognise_or_speak_uses_the_server(visit, client, espeak, microphone, lack):
    said = espeak.speak("a cheap hotel near the museum")
    samples = np.pad(said.samples, (said.rate, 20 * said.rate))
    samples += np.random.default_rng(0).normal(0, 0.001, len(samples))
    microphone.write_bytes(Audio(samples, said.rate).wav())
    page = visit(client)
    expect(page.locator(".turn")).to_have_count(1)
    page.evaluate(f"() => {{ {lack}; speechSynthesis.getVoices = () => []; }}")
    with page.expect_response("**/speak*", timeout=60_000) as spoken:
        page.get_by_role("button", name="Talk").click()
    assert spoken.value.headers["content-type"] == "audio/wav"
    expect(page.locator(".bubble.user").first).to_contain_text(re.compile("cheap hotel.* the museum"))
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Talk")).to_have_attribute("aria-pressed", "false")


class Even:
    def __init__(self, domain):
        pass

    def weigh(self, index, situation, weights):
        weights[:] = 1.0


def test_the_policy_can_be_changed_and_a_saved_log_stepped_through(visit, site, town, tmp_path):
    page = visit(site(DialogManager(town, Even)))
    say(page, "a cheap restaurant")
    assert 0 < bars(page, "actions")["offer"] <= 0.5
    page.get_by_label("Policy").select_option("handcrafted")
    say(page, "thai food")
    assert max(bars(page, "actions").values()) == 1

    with page.expect_download() as download:
        page.get_by_role("button", name="Save the log").click()
    lines = download.value.path().read_text().splitlines()
    assert [json.loads(line).get("text") for line in lines] == [None, "a cheap restaurant", "thai food"]
    (log := tmp_path / "mine.jsonl").write_text(
        "\n".join([*lines, '{"session": "z", "text": "a bar"}', "oops"])
    )
    page.locator("#file").set_input_files(log)
    expect(page.get_by_role("alert")).to_contain_text("mine.jsonl:5: not JSON")
    assert "thai" not in bars(page, "belief")
    page.keyboard.press("ArrowRight")
    assert bars(page, "belief")["thai"] > 0.9
    page.keyboard.press("ArrowLeft")  # where the mask leaves a choice
    expect(page.locator("#actions .chosen .value")).to_have_text("100%")
    page.get_by_label("Policy").select_option(index=0)
    expect(page.locator("#actions .chosen .value")).not_to_have_text("100%")
    page.get_by_label("Dialogue", exact=True).select_option(index=1)
    expect(page.locator(".bubble.user")).to_have_text(["You: a bar"])
    page.get_by_role("button", name="Close the log").click()
    say(page, "in the north")
    expect(page.locator("#turn")).to_have_text("Inside turn 3")


def test_on_a_phone_markup_stays_text_and_nothing_overflows(visit, client):
    page = visit(client, **PHONE)
    markup = "<img src=x onerror=alert(1)><b>" + "a" * 200 + " hotel"
    say(page, markup)
    expect(page.locator(".bubble.user")).to_contain_text(markup)
    assert page.locator("main img, main b").count() == 0
    assert not page.evaluate(TOO_WIDE)
    page.get_by_role("button", name="Inside the turn").tap()
    expect(page.locator("#belief")).to_be_visible()
    expect(page.get_by_label("Your message")).to_be_in_viewport(ratio=1)
    assert not page.evaluate(TOO_WIDE)


def test_the_page_asks_for_a_token_until_it_is_right(visit, site):
    page = visit(site(tokens=["right"]))
    page.get_by_label("Token", exact=True).fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("not accepted")).to_be_visible()
    page.get_by_label("Token", exact=True).fill("right")
    page.keyboard.press("Enter")
    say(page, "a bar")


def test_a_page_of_another_origin_cannot_take_a_turn(browser, site):
    ours, other = site(), site(domain="other")
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{other.base_url}health")  # has no content security policy, so it may try anything
        outcome = page.evaluate(
            """async (url) => {
              const body = '{"session": "a", "text": "a bar"}';
              await fetch(url, { method: "POST", mode: "no-cors", body });
              const socket = new WebSocket(url.replace("http", "ws"));
              return new Promise((done) => (socket.onopen = socket.onerror = (event) => done(event.type)));
            }""",
            f"{ours.base_url}turn",
        )
    assert outcome == "error"
    assert 'dialog_manager_turns_total{outcome="forbidden"} 2.0' in ours.get("metrics").text


def test_a_failing_voice_is_explained_and_the_reply_still_shown(visit, client):
    page = visit(client)
    say(page, "a bar")
    page.evaluate("voice.error = 'audio-busy'")
    page.get_by_label("Read replies aloud").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be read aloud. The browser says: audio-busy")

    page.evaluate("() => { speechSynthesis.getVoices = () => []; }")
    refusal = {"error": {"code": "speech_unavailable", "message": "install espeak-ng"}}
    for failure, cause in [
        (lambda route: route.fulfill(status=501, json=refusal), "install espeak-ng"),
        (lambda route: route.abort(), "does not answer"),
        (lambda route: route.fulfill(body="RIFF"), "decode"),
    ]:
        page.route("**/speak?*", failure, times=1)
        say(page, "what else")
        expect(page.get_by_role("alert")).to_contain_text("cannot be read aloud")
        expect(page.get_by_role("alert")).to_contain_text(cause)


def test_a_long_suggestion_stays_on_a_phones_screen(visit, client):
    page = visit(client, **PHONE)
    about = page.request.get(f"{page.url}about").json()
    for slot in about["slots"]:
        slot["examples"] = ["Donaudampfschifffahrts" * 5, "https://example.org/" + "a" * 90]
    page.route("**/about?*", lambda route: route.fulfill(json=about))
    page.reload()
    expect(page.locator("#suggestions button")).to_have_count(2)
    assert not page.evaluate(TOO_WIDE)


def test_the_position_is_sent_only_while_it_is_shared(visit, client):
    page = visit(client, geolocation={"latitude": 52.2, "longitude": 0.12}, permissions=["geolocation"])
    sent = []
    page.on("request", lambda call: "/turn?" in call.url and sent.append(call.post_data_json.get("position")))
    button = page.get_by_role("button", name="Share my position")
    for pressed in ("true", "false"):
        button.click()
        expect(button).to_have_attribute("aria-pressed", pressed)
        say(page, "the nearest bar")
    assert sent == [[52.2, 0.12], None]
