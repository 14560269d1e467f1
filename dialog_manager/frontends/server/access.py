"""Who may call the server, and whose dialogues a call is about."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from starlette.requests import HTTPConnection

from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.address import is_loopback
from dialog_manager.store.dialogues import Scope

COOKIE = "dialog_manager_browser"
LOCAL = "local"
"""The account of every caller, on a server without tokens."""
MIN_TOKEN_LENGTH = 16

_MAKE_TOKEN = "python -c 'import secrets; print(secrets.token_urlsafe())'"


class UnauthorisedError(DialogManagerError):
    code = "unauthorised"


class ForbiddenError(DialogManagerError):
    code = "forbidden"


@dataclass(frozen=True)
class Access:
    tokens: Sequence[str] = ()
    origins: Sequence[str] = ()
    """Other sites whose pages may call the server."""

    def __post_init__(self) -> None:
        if not all(re.fullmatch(r"[!-~]+", token) for token in self.tokens):
            raise DialogManagerError("a token is one word of ASCII letters, digits and punctuation")
        for origin in self.origins:
            if not re.fullmatch(r"https?://[a-z0-9.:\[\]_-]+", origin):
                raise DialogManagerError(f"{origin!r} is not an origin such as https://example.org:8443")

    def check_address(self, host: str) -> None:
        """Refuse to listen where strangers could call."""
        if is_loopback(host):
            return
        if not self.tokens:
            raise DialogManagerError(
                f"other machines can reach {host!r}, so it needs a token: "
                f"set DIALOG_MANAGER_TOKEN or give --token-file. {_MAKE_TOKEN} makes one"
            )
        if min(map(len, self.tokens)) < MIN_TOKEN_LENGTH:
            raise DialogManagerError(
                f"a token for {host!r} needs {MIN_TOKEN_LENGTH} characters or more; {_MAKE_TOKEN} makes one"
            )

    def check_host(self, call: HTTPConnection) -> None:
        """A site can point its own name at 127.0.0.1, and then passes for us. It cannot know a token."""
        host = call.headers.get("host", "localhost")
        if not self.tokens and not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            raise ForbiddenError("without a token, the server answers only as localhost or 127.0.0.1")

    def scope(self, call: HTTPConnection, domain: str) -> Scope:
        """The dialogues that a call may touch. Raises if it may touch none."""
        self.check_host(call)
        self._check_site(call)
        scheme, _, token = call.headers.get("authorization", "").partition(" ")
        # Digests are compared, so the time taken tells nothing of a token.
        holder = _digest(token.strip()) if scheme.lower() == "bearer" else None
        account = LOCAL
        if self.tokens:
            if holder is None:
                raise UnauthorisedError("this server needs a token: send Authorization: Bearer TOKEN")
            if holder not in self._holders:
                raise UnauthorisedError("the token is not one of this server's")
            account = holder[:12]
        owner = holder[:32] if holder else LOCAL
        if browser := call.cookies.get(COOKIE):
            owner = f"browser-{_digest(f'{owner} {browser}')[:32]}"
        return Scope(domain, account, owner)

    def _check_site(self, call: HTTPConnection) -> None:
        origin = call.headers.get("origin")
        if origin is None:  # a plain client, or a browser's GET
            ours = call.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        else:
            ours = origin in self.origins or origin.partition("://")[2] == call.headers.get("host")
        if not ours:
            raise ForbiddenError("another site's page may not call this server, unless --origin names it")

    @cached_property
    def _holders(self) -> frozenset[str]:
        return frozenset(map(_digest, self.tokens))


def read_tokens(path: Path) -> list[str]:
    """One a line. A line that begins with # is a comment, and must never pass for a token."""
    lines = map(str.strip, path.read_text("utf-8-sig", errors="replace").splitlines())
    if not (tokens := [line for line in lines if line and not line.startswith("#")]):
        raise DialogManagerError(f"{path} holds no token")
    return tokens


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
