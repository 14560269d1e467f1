"""What `train --logs` found, as a document and as plain text."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from dialog_manager.frontends.terminal import printable
from dialog_manager.learning.calls.improvement import Improvement
from dialog_manager.learning.calls.unknowns import values_at
from dialog_manager.learning.calls.verdict import Verdict

_GOOD_FIT = 0.9  # the share of the statistics that are met


def improvement_document(improvement: Improvement, verdict: Verdict, out: Path) -> dict[str, Any]:
    fit = improvement.fitted
    return {
        "calls": len(improvement.logged.calls.turns),
        "calls_read": improvement.logged.read,
        "fitted": values_at(fit.point),
        "statistics": {"count": fit.statistics, "met_before": fit.met_before, "met": fit.met},
        "in_use": printable(improvement.in_use.policy.name),
        **verdict._asdict(),
        "replaced": verdict.is_better,
        "out": printable(str(out)),
    }


def improvement_lines(document: Mapping[str, Any]) -> Iterator[str]:
    fitted, statistics, gain, reach = (document[key] for key in ("fitted", "statistics", "gain", "gain_ci95"))
    yield (
        f"Fitted callers and errors to {document['calls']:,} of {document['calls_read']:,} calls. "
        f"The error rate is about {fitted['error_rate']:.0%}, and callers hang up after about "
        f"{fitted['patience']:.0f} useless replies in a row."
    )
    yield (
        f"Simulated calls now match the logs in {statistics['met']} of {statistics['count']} statistics; "
        f"before, in {statistics['met_before']}."
    )
    if statistics["met"] < _GOOD_FIT * statistics["count"]:
        yield "Your callers do things that simulated ones cannot, so the interval below may be too narrow."
    yield (
        f"With these callers the new policy earns {document['reward']:.2f}, and {document['in_use']} earns "
        f"{document['reward_in_use']:.2f}: a gain of {gain:+.2f} "
        f"(95% interval {gain - reach:+.2f} to {gain + reach:+.2f})."
    )
    if document["replaced"]:
        yield f"It beats the policy in use. Saved {document['out']}."
    else:
        yield "It does not clearly beat the policy in use, which stays. Nothing was saved."
