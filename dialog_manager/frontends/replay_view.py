"""A replayed dialogue, and the summary of a corpus, as plain text."""

from collections.abc import Iterator, Mapping, Sequence

from dialog_manager.acts import Acts, format_acts
from dialog_manager.engine.replay import ReplayedTurn, Tally
from dialog_manager.frontends.terminal import bar, one_line
from dialog_manager.logs.dialogue import Dialogue

SHOWN = 3
FAINTEST = 0.01


def dialogue_lines(dialogue: Dialogue, turns: Sequence[ReplayedTurn]) -> Iterator[str]:
    yield one_line(f"Dialogue {dialogue.id} ({dialogue.place})")
    for turn in turns:
        yield f"\nTurn {turn.logged.number}"
        for title, lines in _parts(turn).items():
            for at, line in enumerate(lines):
                yield f"  {'' if at else title:<8}{one_line(line)}"
    yield ""


def _parts(turn: ReplayedTurn) -> dict[str, list[str]]:
    logged, belief = turn.logged, turn.belief
    rows = {**belief.goal, "(method)": belief.method, "(requested)": belief.requested}
    shown = {name: likely for name, values in rows.items() if (likely := _likely(values))}
    width = max(map(len, shown), default=0)
    return {
        "asked": _act(logged.prompt) if logged.prompt_stated or logged.number == 1 else [],
        "typed": [] if logged.text is None else [logged.text],
        "spoken": [f"{score:.2f} {text}" for text, score in (logged.asr or ())[:1]],
        "was": _act(logged.heard[0].acts if logged.heard else ()) if turn.is_read_otherwise else [],
        "heard": _scored([(format_acts(each.acts), each.score) for each in turn.heard]) or ["nothing"],
        "belief": [
            f"{name:<{width}} {bar(likely[0][1], 10)} " + ", ".join(f"{key} {p:.2f}" for key, p in likely)
            for name, likely in shown.items()
        ],
        "logged": _act(logged.reply),
        "policy": [format_acts(turn.acts) + (f"  [{turn.action}]" if turn.action else "")],
    }


def _act(acts: Acts | None) -> list[str]:
    return [] if acts is None else [format_acts(acts)]


def _likely(distribution: Mapping[str, float]) -> list[tuple[str, float]]:
    return [(name, p) for name, p in distribution.items() if p >= FAINTEST][:SHOWN]


def _scored(entries: Sequence[tuple[str, float]]) -> list[str]:
    lines = [f"{score:.2f} {text}" for text, score in entries[:SHOWN]]
    if rest := entries[SHOWN:]:
        lines.append(f"{sum(score for _, score in rest):.2f} in {len(rest)} more")
    return lines


def summary_lines(tally: Tally, policy: str, tracker: str, actions: bool) -> Iterator[str]:
    yield one_line(
        f"Dialogues: {tally.dialogues:,}. Turns: {tally.turns:,}. Tracker: {tracker}. Policy: {policy}."
    )
    if tally.compared:
        yield (
            f"Logged replies: {tally.compared:,}. The policy agrees in type on "
            f"{tally.same_type / tally.compared:.0%} and wholly on {tally.same_act / tally.compared:.0%}."
        )
    if tally.read_otherwise:
        yield f"Turns that are now understood otherwise: {tally.read_otherwise:,}."
    if actions and tally.actions:
        yield "\nThe policy's actions"
        width = max(map(len, tally.actions))
        for action, count in tally.actions.most_common():
            yield one_line(f"  {action:<{width}} {count:>9,} {count / tally.turns:>6.1%}")
