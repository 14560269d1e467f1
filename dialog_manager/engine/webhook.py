"""An action as an HTTP request, signed as the Standard Webhooks specification lays down."""

import base64
import binascii
import hmac
import logging
import os
import secrets
import time
from typing import Any

import orjson
import platformdirs
import urllib3
from filelock import FileLock

from dialog_manager.errors import ParameterError

SECRET = "DIALOG_MANAGER_WEBHOOK_SECRET"
_MOST_BYTES = 65_536

_log = logging.getLogger(__name__)


class WebhookError(Exception):
    """It did not say what became of the action."""


class Webhook:
    def __init__(self, url: str, timeout: float) -> None:
        try:
            parts = urllib3.util.parse_url(url)
        except ValueError:
            parts = urllib3.util.Url()
        if parts.scheme not in ("http", "https") or not parts.host:
            raise ParameterError("a webhook's URL begins with http:// or https://, and names a host")
        self._url, self._timeout, self._secret = parts._replace(auth=None).url, timeout, _secret()
        self._headers = urllib3.make_headers(basic_auth=parts.auth) | {"Content-Type": "application/json"}

    def __call__(self, order: dict[str, Any]) -> Any:
        """A redirect is not followed, since it would take the caller's details elsewhere."""
        body, key, sent = orjson.dumps(order), order["key"], str(int(time.time()))
        digest = hmac.digest(self._secret, f"{key}.{sent}.".encode() + body, "sha256")
        headers = self._headers | {
            "Idempotency-Key": key,
            "webhook-id": key,
            "webhook-timestamp": sent,
            "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
        }
        with (
            urllib3.PoolManager(timeout=self._timeout, retries=False) as pool,
            pool.request(
                "POST", self._url, body=body, headers=headers, redirect=False, preload_content=False
            ) as response,
        ):
            status, data = response.status, response.read(_MOST_BYTES)
        if status == 204:
            return None
        try:
            answer = orjson.loads(data)
        except orjson.JSONDecodeError:
            answer = None
        refuses = isinstance(answer, dict) and (answer.get("status") == "refused" or answer.get("propose"))
        if not isinstance(answer, dict) or not (200 <= status < 300 or (400 <= status < 500 and refuses)):
            raise WebhookError(f"status {status}, with {data[:80]!r}")
        return answer


def _secret() -> bytes:
    """The owner's, or one that is made once and kept in a private file, so that no call goes unsigned."""
    if not (text := os.environ.get(SECRET)):
        path = platformdirs.user_data_path("dialog-manager") / "webhook-secret"
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                path.touch(mode=0o600)
                if not (text := path.read_text().strip()):
                    path.write_text(text := f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}")
        except OSError as error:
            raise ParameterError(
                f"cannot keep a webhook secret in {path}: {error.strerror}; set {SECRET}"
            ) from error
        _log.info("Webhooks are signed with the secret in %s.", path)
    try:
        return base64.b64decode(text[6:], validate=True) if text.startswith("whsec_") else text.encode()
    except binascii.Error:
        raise ParameterError(f"{SECRET}: what follows whsec_ is not base64") from None
