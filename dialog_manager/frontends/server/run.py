"""Running the app under uvicorn."""

import gc
import socket
import ssl
from collections.abc import Callable
from pathlib import Path

import uvicorn

from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.address import address_of
from dialog_manager.frontends.server.access import Access
from dialog_manager.frontends.server.app import create_app
from dialog_manager.frontends.server.voice import MAX_AUDIO_BYTES, Voice
from dialog_manager.frontends.service import Service
from dialog_manager.logs.protocol import MAX_REQUEST_BYTES

_TICKS_BETWEEN_FULL_SEARCHES = 6000  # ten minutes


def serve(
    service: Service,
    access: Access,
    listener: socket.socket,
    announce: Callable[[str], None],
    certificate: Path | None = None,
    key: Path | None = None,
    voice: Voice | None = None,
) -> None:
    """Until interrupted. `announce` gets the page's URL once turns are being taken."""
    config = uvicorn.Config(
        create_app(service, access, voice),
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=MAX_AUDIO_BYTES + MAX_REQUEST_BYTES,  # beyond it, the socket closes without a reply
        ws_max_queue=4,
        timeout_keep_alive=75,  # a caller thinks between turns, and proxies keep a connection for 60 s
        timeout_graceful_shutdown=5,
        ssl_certfile=certificate,
        ssl_keyfile=key,
    )
    try:
        config.load()
    except ssl.SSLError as error:
        raise DialogManagerError(f"{certificate} and its key must be a matching pair in PEM form") from error

    class Announcing(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            gc.freeze()  # looking through all that was loaded would stall a turn
            if self.started:
                announce(f"{'https' if certificate else 'http'}://{address_of(listener)}/")

        async def on_tick(self, counter: int) -> bool:
            # Python waits for objects to grow in number. As sessions come and go they do not, so it would
            # look for garbage seldom, and then stall a turn to look through every session at once.
            gc.collect(1 if counter % _TICKS_BETWEEN_FULL_SEARCHES else 2)
            return await super().on_tick(counter)

    Announcing(config).run([listener])
