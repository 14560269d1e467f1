"""One dialogue with every kind of request, and the replies that the Python API gives it."""

from dialog_manager.logs.protocol import parse_request

SCRIPT = [
    {"text": "a cheap restaurant please"},
    {"asr": [{"text": "indian food", "score": 0.5}, {"text": "italian food", "score": 0.3}]},
    {"acts": [{"act": "inform(food=indian)", "score": -0.1}], "scale": "log", "system": "request(food)"},
    {"text": ""},
    {"text": "what is the phone number"},
    {"text": "goodbye"},
    {"text": "a hotel"},
    {"start": True},
    {"text": "a bar with jazz"},
]


def expected(manager, session="a"):
    live = manager.session(session)
    return [live.handle(parse_request({"session": session, **turn})).to_dict() for turn in SCRIPT]
