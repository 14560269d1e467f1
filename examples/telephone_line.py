"""A telephone line over Twilio's Media Streams.

pip install '.[pipecat]'
LINE_SECRET=some-long-random-text PERSON=+441632960000 python examples/telephone_line.py [DOMAIN]

Put an HTTPS proxy in front of port 8765, and set the number's voice webhook to GET https://HOST/SECRET/call.
Whoever knows the secret can call. PERSON is the number that a call is handed over to.
"""

import os
import secrets
import sys
from xml.sax.saxutils import escape, quoteattr

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response, WebSocket
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner

from dialog_manager import DialogManager
from dialog_manager.engine.session import warm_up
from dialog_manager.frontends.pipeline.dialogue import DialogueProcessor
from dialog_manager.frontends.pipeline.engines import LocalSTTService, LocalTTSService
from dialog_manager.frontends.speech.engines import Recogniser, Synthesiser, find_recogniser, find_synthesiser


def line(
    manager: DialogManager,
    recogniser: Recogniser,
    synthesiser: Synthesiser,
    own_secret: str,
    person: str | None,
) -> FastAPI:
    def check(secret: str) -> None:
        if not secrets.compare_digest(secret.encode(), own_secret.encode()):
            raise HTTPException(404)

    app = FastAPI(dependencies=[Depends(check)], openapi_url=None)
    handed_over: set[str] = set()

    def twiml(verbs: str) -> Response:
        return Response(f"<Response>{verbs}</Response>", media_type="text/xml")

    @app.get("/{secret}/call")
    def call(request: Request) -> Response:
        """Twilio goes on to the next verb when the stream closes."""
        stream = quoteattr(f"wss://{request.url.netloc}/{own_secret}/media")
        return twiml(f'<Connect><Stream url={stream}/></Connect><Redirect method="GET">after</Redirect>')

    @app.get("/{secret}/after")
    def after(call: str = Query(alias="CallSid")) -> Response:
        goes_on = call in handed_over
        handed_over.discard(call)
        return twiml(f"<Dial>{escape(person)}</Dial>" if goes_on and person else "<Hangup/>")

    @app.websocket("/{secret}/media")
    async def media(socket: WebSocket) -> None:
        await socket.accept()
        while "start" not in (message := await socket.receive_json()):
            pass
        stream, call = message["start"]["streamSid"], message["start"]["callSid"]
        twilio = TwilioFrameSerializer(stream, params=TwilioFrameSerializer.InputParams(auto_hang_up=False))
        options = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=twilio)
        phone = FastAPIWebsocketTransport(socket, options)
        dialogue = DialogueProcessor(manager.session(call))
        dialogue.add_event_handler("on_handover", lambda *_: handed_over.add(call))
        ears, voice = LocalSTTService(recogniser), LocalTTSService(synthesiser)
        pipeline = Pipeline([phone.input(), ears, dialogue, voice, phone.output(), dialogue.playback])
        worker, runner = PipelineWorker(pipeline, enable_rtvi=False), WorkerRunner(handle_sigint=False)

        @phone.event_handler("on_client_disconnected")
        async def hung_up(*_: object) -> None:
            await worker.cancel()

        await runner.add_workers(worker)
        await runner.run()

    return app


if __name__ == "__main__":
    if len(secret := os.environ.get("LINE_SECRET", "")) < 16:
        sys.exit("set LINE_SECRET to 16 or more random letters and digits")
    manager = DialogManager.load(*sys.argv[1:2])
    warm_up(manager.setup)
    engines = find_recogniser(None, manager.setup.domain), find_synthesiser(None)
    uvicorn.run(line(manager, *engines, secret, os.environ.get("PERSON")), port=8765, log_level="warning")
