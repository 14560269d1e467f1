"""The browser's own recogniser and voices, as `web_speech.js` stands in for them."""

from playwright.sync_api import expect


def talk(page, *utterances):
    page.evaluate("all => utterances.push(...all)", list(utterances))
    (button := page.get_by_role("button", name="Talk")).click()
    return button


def without_the_servers_speech(page):
    about = page.request.get(f"{page.url}about").json() | {"speech": False}
    page.route("**/about?*", lambda route: route.fulfill(json=about))
    page.reload()
    expect(page.locator(".turn")).to_have_count(1)


def test_each_error_of_the_recogniser_is_explained_and_takes_no_turn(visit, client):
    without_the_servers_speech(page := visit(client))
    for error, cause in {
        "audio-capture": "No microphone",
        "network": "cannot reach",
        "not-allowed": "microphone is blocked",
        "service-not-allowed": "does not allow",
        "language-not-supported": "cannot recognise English",
        "phrases-not-supported": "phrases-not-supported",
    }.items():
        button = talk(page, error)
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect(button).to_have_attribute("aria-pressed", "false")
    expect(page.locator(".turn")).to_have_count(1)


def test_no_match_is_a_turn_a_murmur_gets_no_answer_and_no_speech_stops_the_listening(visit, client):
    page = visit(client)
    button = talk(page, "nomatch", [("a restaurant", 0.9)], [("mm-hmm", 0.9)], "no-speech")
    page.wait_for_function("() => utterances.length === 0")
    expect(button).to_have_attribute("aria-pressed", "false")
    unheard, question = page.evaluate("spoken")
    assert "didn't catch" in unheard and question.endswith("?")
    expect(page.locator(".bubble.system").last).to_contain_text("(listening)")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_interim_words_are_shown_but_never_sent_and_escape_closes_the_microphone(visit, client):
    page = visit(client)
    talk(page, {"interim": "a cheap"})
    expect(page.locator("#text")).to_have_attribute("placeholder", "a cheap")
    page.keyboard.press("Escape")
    page.wait_for_function("() => listening === 0")
    expect(page.locator(".turn")).to_have_count(1)


def test_the_microphone_stays_shut_while_the_voice_speaks_and_stopping_it_is_no_error(visit, client):
    page = visit(client)
    page.evaluate("voice.holds = true")
    button = talk(page, [("a restaurant", 0.9)], [("thai", 0.9)])
    page.wait_for_function("() => spoken.length === 1")
    assert page.evaluate("[listening, utterances.length]") == [0, 1]
    button.click()
    expect(button).to_have_attribute("aria-pressed", "false")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_server_speaks_a_sentence_at_a_time_where_the_browsers_voice_is_broken(visit, client, espeak):
    page, asked = visit(client), []
    expect(page.locator(".turn")).to_have_count(1)
    page.evaluate("voice.error = 'synthesis-failed'")

    def spoken(route):
        asked.append(route.request.post_data)
        route.fulfill(body=espeak.speak("a").wav())

    page.route("**/speak?*", spoken)
    talk(page, [("a restaurant", 0.9)])
    page.wait_for_function("() => listening === 1")
    assert len(asked) == 2 and asked[0].endswith("restaurant.")
