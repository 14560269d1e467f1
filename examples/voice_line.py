"""A voice line on this machine's microphone and loudspeaker, which you can interrupt.

pip install '.[pipecat]' 'pipecat-ai[local]'
python examples/voice_line.py [DOMAIN]

Wear headphones, or the line will interrupt itself. With loudspeakers, pass `barge_in=False` below.
"""

import asyncio
import sys

from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.transports.local.audio import LocalAudioTransport, LocalAudioTransportParams
from pipecat.workers.runner import WorkerRunner

from dialog_manager import DialogManager
from dialog_manager.engine.session import warm_up
from dialog_manager.frontends.pipeline.dialogue import DialogueProcessor
from dialog_manager.frontends.pipeline.engines import LocalSTTService, LocalTTSService
from dialog_manager.frontends.speech.engines import Recogniser, Synthesiser, find_recogniser, find_synthesiser


async def talk(manager: DialogManager, recogniser: Recogniser, synthesiser: Synthesiser) -> None:
    sound = LocalAudioTransport(LocalAudioTransportParams(audio_in_enabled=True, audio_out_enabled=True))
    dialogue = DialogueProcessor(manager.session())
    dialogue.add_event_handler("on_reply", lambda _, reply: print(reply.text, flush=True))
    ears, voice = LocalSTTService(recogniser), LocalTTSService(synthesiser)  # or any of Pipecat's services
    pipeline = Pipeline([sound.input(), ears, dialogue, voice, sound.output(), dialogue.playback])
    runner = WorkerRunner()
    await runner.add_workers(PipelineWorker(pipeline, enable_rtvi=False))
    await runner.run()


if __name__ == "__main__":
    manager = DialogManager.load(*sys.argv[1:2])
    warm_up(manager.setup)
    asyncio.run(talk(manager, find_recogniser(None, manager.setup.domain), find_synthesiser(None)))
