"""A spoken front end of one's own: python examples/front_end.py first.wav second.wav ..."""

import sys
from pathlib import Path

from dialog_manager import DialogManager
from dialog_manager.frontends.speech.audio import Audio
from dialog_manager.frontends.speech.engines import find_recogniser, find_synthesiser

manager = DialogManager.load()
recogniser = find_recogniser("whisper", manager.setup.domain)  # or yours
synthesiser = find_synthesiser("espeak")

session = manager.session()
reply = session.start()
for recording in sys.argv[1:]:
    result = recogniser.recognise(Audio.read(recording), reply.hints)
    reply = session.hear(result)  # (text, probability) pairs, or a vendor's result as it comes
    print(reply.text)
    Path(f"reply-{reply.turn}.wav").write_bytes(synthesiser.speak(reply.speech).wav())
    if not reply.listen:
        break
