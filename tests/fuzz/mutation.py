"""Seeded damage to good inputs, and the rule that every damaged one must meet.

DIALOG_MANAGER_FUZZ=50 runs fifty times as many inputs. A failure names its seed and shows its input.
"""

import copy
import json
import math
import os
import random
import resource
import signal
import warnings
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from dialog_manager import compiled
from dialog_manager.errors import DialogManagerError

DEPTH = float(os.environ.get("DIALOG_MANAGER_FUZZ", "1"))
SECONDS = 10  # of CPU for one input. It is there to end a hang, and is no measure of speed.
BYTES = 2**30

# None of these holds a URL's "://", so no damaged input can name a server.
TEXTS = [
    "", " ", "\n", "\0", "\x1b[2J", "\u200b", "\u0301", "\ufeff", "\u2028", "\ud800", "ß", "İ", "é",
    "🍜", "北", "²", "٣", "½", "none", "dontcare", "name", "this", "null", "yes", "no", "N/A",
    "@1", "@last", "#1", " #", "★★", "2-4", "1h 5m", "3/5", "$$", "Mon", "['a']", '="0"', "a-b", "a b", "--",
    "0", "-0", "1", "-1", "1e99", "1e999", "nan", "inf", "1,234", "1.234", "9" * 400, "£", "£5k", "%",
    "{", "}", "{0}", "{value}", "{value.x}", "%s", "\\", '"', "'", "(", ")", "[", '["', '[""]', "[[1]]", ",",
    "<3", ">=",
    ";", "|", " | ", "=", "!=", ".", "..", "/", "*", "_", "-", "~nobody-at-all", "a" * 300, "a b " * 300,
]  # fmt: skip
NUMBERS = [0, 1, -1, 2, 0.5, -0.5, 1e-320, 1e-9, 1e6, 1e30, 1e308, -1e308, 2**31, 2**63, 2**64 - 1, 10**400]
VALUES = [None, True, False, [], {}, [[]], [None], {"": {}}, math.nan, math.inf, *NUMBERS]
PIECES = [text.encode(errors="surrogatepass") for text in TEXTS] + [b"\r", b"\xff", b"\xff\xfe", b"[" * 3000]


def damaged_bytes(data, rng):
    """Cut, doubled, swapped or overwritten in a few places."""
    for _ in range(rng.choice((1, 1, 2, 4))):
        at = rng.randrange(len(data) + 1)
        end, other = at + rng.choice((0, 1, 1, 3, 12, 80)), rng.randrange(len(data) + 1)
        middle = rng.choice(
            (b"", rng.choice(PIECES), rng.randbytes(1), data[at:end] * 2, data[other : other + 1 + end - at])
        )
        data = data[:at] + middle + (b"" if rng.random() < 0.05 else data[end:])
    return data


def damaged_text(text, rng, words=()):
    if rng.random() < 0.6:
        return rng.choice(rng.choice((TEXTS, words or TEXTS)))
    return damaged_bytes(text.encode(errors="replace"), rng).decode(errors="replace")


def damaged(tree, rng, words=()):
    """JSON's or TOML's data with a few parts changed. Most keep their type, so as to get past the checks."""
    root = [copy.deepcopy(tree)]
    for _ in range(rng.choice((1, 1, 2, 3))):
        parent, key = root, 0
        while (
            isinstance(part := parent[key], dict | list) and part and (parent is root or rng.random() < 0.88)
        ):
            parent, key = part, rng.choice(list(part) if isinstance(part, dict) else range(len(part)))
        roll = rng.random()
        if roll < 0.1 and parent is not root:
            del parent[key]
        elif roll < 0.2 and isinstance(parent, dict):
            parent[damaged_text(key, rng, words)] = copy.deepcopy(part)
        elif roll < 0.2 and parent is not root:
            parent[key:key] = copy.deepcopy([part] * rng.choice((1, 1, 30)))
        elif roll < 0.35:
            parent[key] = copy.deepcopy(rng.choice(rng.choice((VALUES, TEXTS))))
        else:
            parent[key] = _of_its_type(part, rng, words)
    return root[0]


def _of_its_type(part, rng, words):
    if isinstance(part, str):
        return damaged_text(part, rng, words)
    if isinstance(part, list | dict):
        return _with_numbers(part, rng.choice(NUMBERS)) if rng.random() < 0.7 else type(part)()
    return not part if isinstance(part, bool) else rng.choice(NUMBERS)


def _with_numbers(part, number):
    if isinstance(part, list):
        return [_with_numbers(each, number) for each in part]
    if isinstance(part, dict):
        return {key: _with_numbers(each, number) for key, each in part.items()}
    return number if type(part) in (int, float) else part


def damaged_json(tree, rng, words=()):
    if rng.random() < 0.15:
        return damaged_bytes(json.dumps(tree).encode(), rng)
    return json.dumps(damaged(tree, rng, words)).encode()


def _out_of_time(*_):
    pytest.fail(f"more than {SECONDS} s of CPU")


@contextmanager
def _capped():
    """Kernels run as Python, which checks the bounds that compiled code does not."""
    limits, handler = resource.getrlimit(resource.RLIMIT_AS), signal.signal(signal.SIGPROF, _out_of_time)
    if (usage := Path("/proc/self/statm")).exists():
        held = int(usage.read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (held + BYTES, limits[1]))
    try:
        with compiled.interpreted(), warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_AS, limits)


def fuzz(count, make, load, use=lambda loaded: None):
    """`load` gives a result or our own error for each input of `make`, and `use` works on each result.

    With no `load`, the inputs are sound and none may be refused.
    """
    outcomes, faults = Counter(), {}
    with _capped():
        for seed in range(math.ceil(count * DEPTH)):
            data = make(random.Random(seed))
            signal.setitimer(signal.ITIMER_PROF, SECONDS)
            try:
                outcomes[_outcome(data, load, use)] += 1
            except (KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:  # a Rust library's panic is no Exception
                place = pytest.ExceptionInfo.from_exception(error).traceback[-1]
                shown = f"{place.path.name}:{place.lineno + 1}: {error!r:.300}\n  seed {seed}: {data!r:.1500}"
                faults.setdefault((type(error), place.path, place.lineno), shown)
    if faults:
        pytest.fail("\n".join(faults.values()), pytrace=False)
    assert outcomes["used"] and (outcomes["refused"] or not load), "the damage tests one side only"


def _outcome(data, load, use):
    try:
        loaded = load(data) if load else data
    except DialogManagerError as error:
        assert str(error).strip(), "the message is empty"
        return "refused"
    use(loaded)
    return "used"
