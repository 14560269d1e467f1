"""Makes chat.svg from the screen of a real chat. Needs tmux: python docs/chat_picture.py"""

import os
import subprocess
import sys
import tempfile
import time
from html import escape
from pathlib import Path

from rich.console import Console
from rich.text import Text

TYPED = (
    "somewhere cheap to eat",
    "thai food 0.5; indian food 0.3",
    "indian 0.5; italian 0.3",
    "what's the phone number?",
)
COLUMNS, ROWS, CELL, LINE, MARGIN = 80, 24, 8.4, 19, 16
BACKGROUND, TEXT, COLOURS = "#1d2127", "#d7dae0", {2: "#98c379", 6: "#56b6c2"}


def screen() -> Text:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"XDG_STATE_HOME": folder, "PYTHONUTF8": "1"}

        def tmux(*arguments: object) -> str:
            command = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/socket", *map(str, arguments)]
            return subprocess.check_output(command, text=True, env=environment)

        tmux("new-session", "-d", "-x", COLUMNS, "-y", ROWS, sys.executable, "-m", "dialog_manager", "chat")
        for turn, line in enumerate((*TYPED, "")):
            while f"turn {turn}" not in tmux("capture-pane", "-p"):
                time.sleep(0.1)
            tmux("send-keys", "-l", line and f"{line}\r")
        captured = tmux("capture-pane", "-p", "-e")
        tmux("kill-server")
    return Text.from_ansi(captured.rstrip())


def svg(text: Text) -> str:
    parts, rows = [], text.split()
    for number, row in enumerate(rows):
        x, y = float(MARGIN), MARGIN + number * LINE
        for words, style, _ in row.render(Console()):
            colour = COLOURS.get(style.color.number, TEXT) if style and style.color else TEXT
            if style and style.reverse:
                parts.append(
                    f'<rect x="{x}" y="{y}" width="{COLUMNS * CELL}" height="{LINE}" fill="{TEXT}"/>'
                )
                colour = BACKGROUND
            weight = ' font-weight="bold"' if style and style.bold else ""
            place = f'x="{x:.1f}" y="{y + 14}" textLength="{len(words) * CELL:.1f}"'
            parts.append(
                f'<text {place} fill="{colour}"{weight}>{escape(words).replace(" ", "&#160;")}</text>'
            )
            x += len(words) * CELL
    size = f'width="{COLUMNS * CELL + 2 * MARGIN:.0f}" height="{len(rows) * LINE + 2 * MARGIN}"'
    font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join((opening, f'<rect {size} rx="8" fill="{BACKGROUND}"/>', *parts, "</svg>\n"))


if __name__ == "__main__":
    Path(__file__).with_name("chat.svg").write_text(svg(screen()), encoding="utf-8")
