"""A program that uses the Python API: `METHOD DOMAIN [TRACKER]`, and a [session, argument] on each line."""

import json
import sys

from dialog_manager import DialogManager

if __name__ == "__main__":
    method, domain, *tracker = sys.argv[1:]
    manager, session = DialogManager.load(domain, None, None, *tracker), None
    for name, argument in map(json.loads, sys.stdin):
        if session is None or session.id != name:
            session = manager.session(name)
        print(json.dumps(getattr(session, method)(argument).text), flush=True)
