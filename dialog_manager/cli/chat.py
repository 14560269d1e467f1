"""`dialog-manager chat`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from dialog_manager.cli import options
from dialog_manager.cli.output import MISTAKE, open_log, print_json
from dialog_manager.errors import DialogManagerError


def chat(
    recordings: Annotated[
        list[Path] | None, Argument(help="With --voice: audio files, one a turn, in place of the microphone.")
    ] = None,
    *,
    choices: options.Acting,
    log: options.Log = None,
    mask: options.MaskLog = False,
    voice: Annotated[bool, Option("--voice", help="Listen and speak.")] = False,
    recogniser: options.Recogniser = None,
    synthesiser: options.Synthesiser = None,
    replies: Annotated[
        Path | None, Option(help="With --voice: write the replies to this folder as WAV files, unplayed.")
    ] = None,
    seed: options.UnusedSeed = 0,
    json: options.Json = False,
) -> None:
    """Talk in the terminal. With piped input, print a plain transcript."""
    from dialog_manager.frontends.chat.chat import Chat
    from dialog_manager.frontends.chat.plain import run_plain

    if not voice and recordings:
        raise DialogManagerError(
            f"{recordings[0]}: audio files need --voice, and a domain goes after --domain"
        )
    if not voice and (recogniser or synthesiser or replies):
        raise DialogManagerError("--recogniser, --synthesiser and --replies need --voice")
    transcript, refused = sys.stderr if json else sys.stdout, 0
    manager = choices.load()
    with open_log(log, manager.setup.domain if mask else None) as writer:
        talk = Chat(manager, writer)
        if voice:
            from dialog_manager.frontends.chat.voice import Ends, run_voice
            from dialog_manager.frontends.speech.engines import find_recogniser, find_synthesiser

            ends, speaker = Ends.open(recordings or (), replies), find_synthesiser(synthesiser)
            run_voice(talk, ends, find_recogniser(recogniser, manager.setup.domain), speaker, transcript)
        elif sys.stdin.isatty() and sys.stdout.isatty() and not json:
            from dialog_manager.frontends.chat.screen import run_screen

            return run_screen(talk)
        else:
            refused = run_plain(talk, sys.stdin.buffer, transcript)
    if json:
        documents = [reply.to_dict() for dialogue in (*talk.earlier, talk.replies) for reply in dialogue]
        print_json({"replies": documents, "skipped": refused})
    if refused:
        raise Exit(MISTAKE)
