"""`dialog-manager serve` and `dialog-manager wyoming`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dialog_manager.cli import options
from dialog_manager.errors import DialogManagerError, import_extra
from dialog_manager.frontends.limits import Limits
from dialog_manager.frontends.terminal import printable

if TYPE_CHECKING:
    from dialog_manager.frontends.service import Service

Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")]


@dataclass(frozen=True)
class Serving(options.Acting):
    name: options.StoredName = None
    expire: Annotated[
        float, Option(metavar="SECONDS", help="Delete a dialogue this long after its last turn.")
    ] = Limits.life
    max_dialogues: Annotated[int, Option(min=1, help="The most open dialogues that one token may have.")] = (
        Limits.open_dialogues
    )

    def service(self) -> "Service":
        from dialog_manager.frontends.service import Service, domain_name
        from dialog_manager.store.dialogues import Store

        limits, manager = Limits(self.expire, self.max_dialogues), self.load()
        return Service(
            manager, Store(self.store), self.name or domain_name(self.domain, self.database), limits
        )


def _file(text: str) -> object:
    return Option(help=text, exists=True, dir_okay=False)


def serve(
    port: Port = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    *,
    serving: Serving,
    recogniser: options.Recogniser = None,
    synthesiser: options.Synthesiser = None,
    token: Annotated[
        list[str] | None,
        Option(envvar="DIALOG_MANAGER_TOKEN", help="Callers must send one of these. It shows in `ps`."),
    ] = None,
    token_file: Annotated[Path | None, _file("Tokens, one a line.")] = None,
    origin: Annotated[list[str] | None, Option(help="Another site whose pages may call the server.")] = None,
    certificate: Annotated[Path | None, _file("Serve HTTPS with this PEM certificate.")] = None,
    key: Annotated[Path | None, _file("The certificate's key, if it is in a file of its own.")] = None,
    seed: options.UnusedSeed = 0,
) -> None:
    """Serve the turn protocol over HTTP and WebSocket, and a page to type or talk to."""
    run = import_extra("dialog_manager.frontends.server.run", "server")
    from dialog_manager.frontends.address import listen
    from dialog_manager.frontends.server.access import Access, read_tokens
    from dialog_manager.frontends.server.voice import Voice

    if key and not certificate:
        raise DialogManagerError("--key goes with --certificate")
    tokens = [*(token or ()), *(read_tokens(token_file) if token_file else ())]
    access = Access(tokens, [each.lower().removesuffix("/") for each in origin or ()])
    access.check_address(host)
    service = serving.service()
    voice = Voice(recogniser, synthesiser)
    if recogniser or synthesiser:
        voice.check(service.setup().domain)
    with listen(host, port) as listener:
        run.serve(service, access, listener, lambda url: _announce(service, url), certificate, key, voice)


def wyoming(
    port: Port = 10500,
    host: Annotated[str, Option(help="Any address but loopback needs --allow.")] = "127.0.0.1",
    allow: Annotated[
        list[str] | None, Option(metavar="ADDRESS", help="An address or a network that may connect.")
    ] = None,
    *,
    serving: Serving,
    seed: options.UnusedSeed = 0,
) -> None:
    """Be a conversation agent for Home Assistant, over the Wyoming protocol."""
    frontend = import_extra("dialog_manager.frontends.wyoming", "wyoming")
    import asyncio

    from dialog_manager.frontends.address import listen

    peers = frontend.Peers(host, allow or ())
    service = serving.service()
    with listen(host, port) as listener:
        asyncio.run(frontend.serve(service, peers, listener, lambda uri: _announce(service, uri)))


def _announce(service: "Service", url: str) -> None:
    lines = f"Listening on {url} (Ctrl-C stops it)\nDialogues are kept in {service.store.location}"
    print(printable(lines), file=sys.stderr, flush=True)
