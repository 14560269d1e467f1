"""Plays dialogues through whichever `dialog_manager` is in the current folder, by its public interface alone.

Reads {table's path: [[[system's act, words], ...], ...]} and writes each turn's goal and best reading.
"""

import json
import subprocess
import sys
import tempfile

from dialog_manager import DialogManager


def play(table: str, dialogues: list[list[list[str]]], folder: str) -> list[list[dict[str, object]]]:
    if "ontology" in table:
        manager = DialogManager.load(table)
    else:
        command = [sys.executable, "-m", "dialog_manager", "domain", "init", table, "--out", folder]
        subprocess.run(command, check=True, capture_output=True)
        manager = DialogManager.load(folder)
    results: list[list[dict[str, object]]] = []
    for dialogue in dialogues:
        session = manager.session()
        results.append([])
        for system, text in dialogue:
            reply = session.say(text, system=system)
            best = {slot: max(ps, key=ps.__getitem__) for slot, ps in reply.belief.goal.items() if ps}
            unset = {slot: 1 - sum(ps.values()) for slot, ps in reply.belief.goal.items()}
            goal = {
                slot: value for slot, value in best.items() if reply.belief.goal[slot][value] > unset[slot]
            }
            heard = reply.heard[0]
            results[-1].append({"goal": goal, "heard": "|".join(map(str, heard.acts)), "score": heard.score})
    return results


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        work = json.load(sys.stdin).items()
        json.dump(
            {table: play(table, each, f"{scratch}/{n}") for n, (table, each) in enumerate(work)}, sys.stdout
        )
