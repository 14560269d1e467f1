"""The page when replies are cut or delayed, and when it is reloaded or copied. The store is the oracle."""

import json
import time

import pytest
from playwright.sync_api import expect

from dialog_manager.store.dialogues import Selection
from tests.frontends.server.page.browsing import PHONE, enter, hold, say

FIRST, SECOND, THIRD = "a restaurant", "indian food", "in the north"
CUTS = {
    "connection": lambda route, reply: route.abort("connectionreset"),
    "half": lambda route, reply: route.fulfill(status=200, body=reply.body()[:40]),
    "proxy": lambda route, reply: route.fulfill(status=504, body="<h1>Gateway Timeout</h1>"),
    "store": lambda route, reply: route.fulfill(status=503, json={"error": {"code": "store_unavailable"}}),
}


@pytest.fixture
def page(visit, client):
    say(page := visit(client), FIRST)
    return page


@pytest.fixture
def shows(client):
    """Checks that a page shows just these messages, and that they and their replies are what is stored."""

    def check(page, *messages):
        expect(page.locator(".turn .user")).to_have_text([f"You: {each}" for each in messages])
        expect(page.locator("#waiting, #status, #notice")).to_have_text(["", "", ""])
        records = map(json.loads, b"".join(client.service.store.export(Selection())).splitlines())
        turns = [record for record in records if record["turn"]]
        assert tuple(turn["text"] for turn in turns) == messages
        assert page.locator(".turn .system").all_text_contents()[1:] == [
            f"System: {t['reply']}" for t in turns
        ]

    return check


def copy_of(page):
    """A window that a page opens begins with a copy of its storage, as a duplicated tab does."""
    with page.expect_popup() as opened:
        page.evaluate("void open(location.href)")
    expect(opened.value.locator(".turn").nth(1)).to_be_attached()
    return opened.value


@pytest.mark.parametrize("cut", CUTS)
def test_a_lost_reply_and_another_message_leave_the_conversation_whole(page, shows, cut):
    caught = hold(page)
    enter(page, SECOND)
    CUTS[cut](*caught())
    expect(page.get_by_role("status")).to_contain_text("Trying again")
    enter(page, THIRD)
    shows(page, FIRST, SECOND, THIRD)


def test_a_reply_that_never_comes_is_asked_for_again(page, shows):
    page.evaluate("() => { const real = AbortSignal.timeout; AbortSignal.timeout = () => real(1500); }")
    hold(page)
    enter(page, SECOND)
    shows(page, FIRST, SECOND)


def test_a_lost_goodbye_is_said_once_and_the_next_dialogue_follows(page, shows):
    caught = hold(page)
    enter(page, "goodbye")
    enter(page, FIRST)
    caught()[0].abort()
    shows(page, FIRST, "goodbye", FIRST)
    page.reload()
    shows(page, FIRST, "goodbye", FIRST)
    expect(page.locator(".ended")).to_have_count(1)


def test_messages_are_shown_while_they_wait_and_typing_goes_on(visit, client, shows):
    page = visit(client, **PHONE)
    say(page, FIRST)
    caught = hold(page)
    enter(page, SECOND)
    route, reply = caught()
    enter(page, THIRD)
    page.keyboard.type("what is the")
    expect(page.locator("#waiting .bubble")).to_have_text([f"You: {SECOND}", f"You: {THIRD}"])
    expect(page.locator("#waiting .bubble").last).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_role("status")).to_have_text("Waiting for the reply…")
    route.fulfill(response=reply)
    shows(page, FIRST, SECOND, THIRD)
    expect(page.get_by_label("Your message")).to_have_value("what is the")


@pytest.mark.parametrize("arrives", [True, False])
def test_a_reload_during_a_turn_loses_nothing(page, shows, arrives):
    caught = hold(page, arrives=arrives)
    enter(page, SECOND)
    caught()
    enter(page, THIRD)
    page.keyboard.type("cheap")
    page.reload()
    shows(page, FIRST, SECOND, THIRD)
    page.get_by_label("Your message").press("Enter")
    shows(page, FIRST, SECOND, THIRD, "cheap")


def test_a_message_that_is_typed_before_the_page_is_ready_is_taken(visit, client, shows):
    page = visit(client)
    expect(page.locator(".turn")).to_have_count(1)
    caught = hold(page, "about")
    page.reload()
    enter(page, FIRST)
    caught()[0].abort()
    shows(page, FIRST)


def test_a_tab_and_its_copy_take_turns_in_one_dialogue(page, shows):
    copy = copy_of(page)
    say(page, "what else")
    enter(copy, "what else")  # the same words, which are no retry
    shows(copy, FIRST, "what else", "what else")
    say(copy, "goodbye")
    say(copy, "a bar")
    enter(page, THIRD)
    shows(page, FIRST, "what else", "what else", "goodbye", "a bar", THIRD)
    copy.evaluate("dispatchEvent(new Event('focus'))")
    shows(copy, FIRST, "what else", "what else", "goodbye", "a bar", THIRD)


def test_a_message_that_another_tab_overtakes_follows_it(page, shows):
    copy, caught = copy_of(page), hold(page, arrives=False)
    enter(page, THIRD)
    route, _ = caught()
    say(copy, SECOND)
    route.continue_()
    shows(page, FIRST, SECOND, THIRD)


def test_messages_that_wait_while_the_tab_is_copied_are_taken_once(page, shows):
    caught = hold(page)
    enter(page, SECOND)
    route, reply = caught()
    enter(page, THIRD)
    shows(copy_of(page), FIRST, SECOND, THIRD)
    route.fulfill(response=reply)
    shows(page, FIRST, SECOND, THIRD)


def test_a_refused_message_comes_back_with_all_that_was_typed_after_it(page):
    caught, long = hold(page), "a" * 10_001
    enter(page, long)
    route, reply = caught()
    enter(page, SECOND)
    page.keyboard.type(THIRD)
    route.fulfill(response=reply)
    expect(page.get_by_role("alert")).to_contain_text("the limit is 10,000")
    expect(page.get_by_label("Your message")).to_have_value(f"{long} {SECOND} {THIRD}")
    expect(page.locator(".user")).to_have_text([f"You: {FIRST}"])


def test_a_new_dialogue_gives_back_what_waits_and_ignores_its_late_reply(page):
    caught = hold(page)
    enter(page, SECOND)
    route, reply = caught()
    page.get_by_role("button", name="New dialogue").click()
    expect(page.get_by_label("Your message")).to_have_value(SECOND)
    route.fulfill(response=reply)
    say(page, "a bar")
    expect(page.locator(".user")).to_have_text(["You: a bar"])


def test_an_expired_dialogue_is_explained_and_the_words_are_kept(visit, site):
    page = visit(site(life=0.2))
    say(page, "a bar")
    time.sleep(0.25)
    enter(page, "cheap")
    expect(page.get_by_role("alert")).to_contain_text("expired")
    expect(page.get_by_label("Your message")).to_have_value("cheap")
    page.keyboard.press("Enter")
    expect(page.locator(".turn .user")).to_have_text(["You: a bar", "You: cheap"])
    expect(page.locator("#turn")).to_have_text("Inside turn 1")


def test_a_double_click_sends_a_suggestion_once(visit, client, shows):
    page = visit(client)
    suggestion, caught = page.locator("#suggestions button").first, hold(page)
    words = suggestion.text_content()
    suggestion.evaluate("each => { each.click(); each.click(); }")  # wherever the first has moved it
    route, reply = caught()
    route.fulfill(response=reply)
    shows(page, words)
