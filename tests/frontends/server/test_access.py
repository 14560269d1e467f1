import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.server.access import Access, read_tokens

PUBLIC = {"/", "/page/{name}", "/health", "/openapi.json"}


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def statuses(client, headers):
    """What the routes that are not public answer."""
    paths = client.get("openapi.json").json()["paths"]
    calls = [(method, path) for path in paths.keys() - PUBLIC for method in paths[path]]
    assert len(calls) >= 8
    return {
        client.request(method, path.format(session="a"), params={"session": "a"}, headers=headers).status_code
        for method, path in calls
    }


def handshake(client, **options):
    try:
        with connect(f"ws://{client.base_url.netloc.decode()}/turn", proxy=None, **options):
            return 101
    except InvalidStatus as error:
        return error.response.status_code


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"host": "rebound.example", "origin": "http://rebound.example"},
        {"host": "127.0.0.1.rebound.example:80"},
    ],
)
def test_other_sites_pages_cannot_call(client, headers):
    assert statuses(client, headers) == {403}


def test_the_page_is_served_only_under_loopback_names(client):
    hosts = ["localhost:8000", "[::1]:8000", "LOCALHOST", "rebound.example:8000"]
    assert [client.get("", headers={"host": host}).status_code for host in hosts] == [200, 200, 200, 403]


def test_a_websocket_is_guarded_as_http_is(site):
    client, locked = site(), site(tokens=["one"])
    assert handshake(client, origin="https://other.example") == 403
    assert handshake(client, origin=str(client.base_url).rstrip("/")) == 101
    assert handshake(locked) == 401
    assert handshake(locked, additional_headers=bearer("one")) == 101


def test_a_named_origin_may_call(site):
    client, origin = site(origins=["https://ours.example"]), {"origin": "https://ours.example"}
    asked = client.options("turn", headers=origin | {"access-control-request-method": "POST"})
    response = client.post("turn", json={"session": "a", "start": True}, headers=origin)
    assert (asked.status_code, response.status_code) == (200, 200)
    assert response.headers["access-control-allow-origin"] == "https://ours.example"


def test_with_tokens_every_call_needs_one(site):
    client = site(tokens=["one"])
    assert statuses(client, {}) == statuses(client, bearer("two")) == {401}
    assert client.get("health").status_code == 200
    assert client.get("about", headers=bearer("one") | {"host": "ours.example"}).status_code == 200


@pytest.mark.parametrize("callers", ["tokens", "browsers", "browsers with one token", "browser and client"])
def test_one_caller_cannot_read_or_disturb_anothers_dialogue(site, client_of, callers):
    url = site(tokens=["one", "two"] if "token" in callers else ()).base_url
    one = client_of(url, headers=bearer("one") if "token" in callers else {})
    token = {"tokens": bearer("two"), "browsers with one token": bearer("one")}.get(callers, {})
    other = client_of(url, headers=token)
    for browser in {"tokens": [], "browser and client": [one]}.get(callers, [one, other]):
        assert "HttpOnly" in browser.get("").headers["set-cookie"]
    one.say("a bar")
    assert other.get("dialogues").json() == {"dialogues": []}
    assert other.get("log").text == ""
    assert other.get("dialogues/a").status_code == other.delete("dialogues/a").status_code == 404
    assert other.say("a hotel").json()["turn"] == 1
    assert one.say("cheap").json()["belief"]["goal"]["type"]["bar"] > 0.9


def test_one_token_cannot_use_up_anothers_dialogues(site, client_of):
    url = site(tokens=["one", "two"], open_dialogues=1).base_url
    one, other = (client_of(url, headers=bearer(token)) for token in ("one", "two"))
    assert [one.say("hi", "a").status_code, one.say("hi", "b").status_code] == [200, 429]
    assert other.say("hi", "b").status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_an_address_beyond_loopback_needs_a_long_token(host):
    with pytest.raises(DialogManagerError, match="needs a token"):
        Access().check_address(host)
    with pytest.raises(DialogManagerError, match="16 characters"):
        Access(["short", "x" * 16]).check_address(host)
    Access(["x" * 16]).check_address(host)


def test_a_token_file_may_have_comments_but_not_be_empty(tmp_path):
    (path := tmp_path / "tokens").write_bytes(b"\xef\xbb\xbfone\r\n\r\n#retired\r\n two \r\n")
    assert read_tokens(path) == ["one", "two"]
    path.write_text("\n")
    with pytest.raises(DialogManagerError, match="holds no token"):
        read_tokens(path)
