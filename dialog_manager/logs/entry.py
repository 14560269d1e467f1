"""A typed line as a request of the turn protocol: text, an act, or an N-best list of either."""

import re
from difflib import get_close_matches
from typing import Any

from dialog_manager.acts import ACT_TYPES
from dialog_manager.errors import ActError
from dialog_manager.logs.protocol import Request, parse_request, read_object

_SCORE = r"-?(?:\d+(?:\.\d*)?|\.\d+)"
_PROBABILITY = r"(?:0?\.\d+|1\.0+)"  # a bare 1 or 4.5 is part of what was said
_ACT_OPENING = re.compile(rf"(?:{_SCORE}:?\s+)?([A-Za-z]+)(\s*)\(([^()]*)")
_ENTRY = re.compile(r'(?:"(?:[^"\\]|\\.)*+"|[^;])+')


def read_entry(line: str, session: str) -> Request:
    return parse_request({**_fields(line.strip()), "session": session})


def _fields(line: str) -> dict[str, Any]:
    if re.match(r'\{\s*"', line):
        return dict(read_object(line))
    if re.match(r'\[\s*[{"\]]', line):
        entries = read_object(f'{{"":{line}}}')[""]
        spoken = any("text" in each if isinstance(each, dict) else not is_act(str(each)) for each in entries)
        return {"asr" if spoken else "acts": entries}
    parts = [part for match in _ENTRY.findall(line) if (part := match.strip())]
    if is_act(line):
        scored = [_scored(part, _SCORE) for part in parts]
        if any(score is not None and not 0 <= score <= 1 for _, score in scored):
            raise ActError("a score is a probability, from 0 to 1")
        return {"acts": [{"act": act, "score": score} for act, score in scored]}
    scored = [_scored(part, _PROBABILITY) for part in parts]
    if ";" in line and scored and all(score is not None for _, score in scored):
        return {"asr": [{"text": text, "score": score} for text, score in scored]}
    return {"text": line}


def is_act(line: str) -> bool:
    """Whether a line is meant as an act, well-formed or not. "hotel(s)" and "hello (again)" are text."""
    if not (opening := _ACT_OPENING.match(line)):
        return False
    word, gap, inside = opening[1].lower(), opening[2], opening[3]
    if gap:
        return word in ACT_TYPES and (not inside or "=" in inside or word == "request")
    return "=" in inside or bool(get_close_matches(word, ACT_TYPES, n=1, cutoff=0.8))


def _scored(part: str, pattern: str) -> tuple[str, float | None]:
    if last := re.search(rf"(?<=[\s):@])({pattern})$", part):
        return part[: last.start()].rstrip(" \t:@"), float(last[1])
    if first := re.match(rf"({pattern}):?\s+", part):
        return part[first.end() :], float(first[1])
    return part, None
