"""Simulated dialogues and evaluations, for people to read."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dialog_manager.acts import Act, Item, format_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import DEFAULT_TRACKER
from dialog_manager.frontends.terminal import aligned, printable
from dialog_manager.language.generation import Generation
from dialog_manager.language.message import Message
from dialog_manager.language.utterances import Utterances
from dialog_manager.plots import figure_for, plain
from dialog_manager.simulation.evaluation import Result
from dialog_manager.simulation.transcripts import Transcript


class TranscriptView:
    def __init__(self, domain: Domain, as_text: bool) -> None:
        self._words = (Utterances(domain), Generation(domain)) if as_text else None

    def lines(self, transcript: Transcript) -> Iterator[str]:
        return map(printable, self._lines(transcript))

    def _lines(self, transcript: Transcript) -> Iterator[str]:
        goal = ", ".join(f"{slot}={value}" for slot, value in (transcript.first_goal or {}).items())
        aim = f": wants {goal}; will ask for {', '.join(transcript.wanted) or 'nothing'}"
        yield transcript.session + aim * (transcript.first_goal is not None)
        offered = None
        for number, turn in enumerate(transcript.turns):
            said, acts = (turn.label and turn.label.acts) or (), turn.act or ()
            yield f"  user    {self._words[0].say(said, number) if self._words else format_acts(said)}"
            if [(each.acts, each.score) for each in turn.heard or ()] != [(said, 1.0)]:
                yield from (
                    f"            {each.score:.2f} {format_acts(each.acts)}" for each in turn.heard or ()
                )
            new, offered = turn.venue not in (None, offered), turn.venue or offered
            asked = Act("asked", tuple(Item(item.slot) for act in acts for item in act.items[1:]))
            message = Message((*(turn.said or acts), Act("new") if new else asked))
            yield f"  system  {self._words[1].say(message) if self._words else format_acts(acts)}"
        yield f"  {'success' if transcript.success else 'failure'}, reward {transcript.reward:g}\n"


def result_lines(results: Sequence[Result]) -> Iterator[str]:
    names = _names(results)
    rows = [["errors", "policy", "reward", "success", "turns", f"over {names[0]}"]]
    for name, result in zip(names, results):
        first = result.error_rate != results[len(rows) - 2].error_rate or len(rows) == 1
        gain = "" if first else f"{result.gain:+.2f}{_margin(result.gain_ci95, '.2f')}"
        reward = f"{result.reward:5.2f}{_margin(result.reward_ci95, '.2f')}"
        success = "{:6.1%} ({:.1%} to {:.1%})".format(result.success, *result.success_interval)
        rows.append(
            [
                f"{result.error_rate * 100:g}%" * first,
                name,
                reward,
                success,
                f"{result.turns:5.2f}",
                gain,
            ]
        )
    yield from aligned(rows if len(set(names)) > 1 else [row[:-1] for row in rows])
    yield f"{results[0].dialogues:,} dialogues each; intervals are 95%."


def plot_results(results: Sequence[Result], path: Path) -> None:
    with figure_for(path, (10, 4)) as figure:
        reward, success = figure.subplots(1, 2)
        for name, curve in _curves(results).items():
            rates = [100 * each.error_rate for each in curve]
            margins = [each.reward_ci95 or 0 for each in curve]
            reward.errorbar(rates, [each.reward for each in curve], margins, marker=".", label=plain(name))
            shares = 100 * np.array([each.success for each in curve])
            ends = 100 * np.array([each.success_interval for each in curve]).T
            success.errorbar(rates, shares, abs(ends - shares), marker=".")
        for axes, label in ((reward, "mean reward"), (success, "success (%)")):
            axes.set(xlabel="error rate (%)", ylabel=label)
            axes.grid(alpha=0.3)
        reward.legend(frameon=False)


def _curves(results: Sequence[Result]) -> dict[str, list[Result]]:
    curves: dict[str, list[Result]] = {}
    for name, result in sorted(zip(_names(results), results), key=lambda entry: entry[1].error_rate):
        curves.setdefault(name, []).append(result)
    return curves


def _names(results: Sequence[Result]) -> list[str]:
    """A tracker goes unnamed if it is the policy's own, or the default and compared with no other."""
    compared = len({(each.policy, each.tracker) for each in results}) > len({each.policy for each in results})
    unnamed = () if compared else (DEFAULT_TRACKER,)
    return [
        each.policy if each.tracker in (each.policy, *unnamed) else f"{each.policy} + {each.tracker}"
        for each in results
    ]


def _margin(half_width: float | None, form: str) -> str:
    return "" if half_width is None else f" ± {half_width:{form}}"
