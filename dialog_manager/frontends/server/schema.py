"""The shapes that /openapi.json describes. Requests are described by the model that checks them."""

from typing import Any

from pydantic import BaseModel, Field

from dialog_manager.logs.protocol import RequestFields

Distribution = dict[str, float]


class Heard(BaseModel):
    act: str
    score: float


class Transcript(BaseModel):
    text: str
    score: float


class Belief(BaseModel):
    goal: dict[str, Distribution] = Field(
        description="By slot. The rest of a slot's mass is 'none of these'."
    )
    method: Distribution
    requested: Distribution
    excluded: dict[str, list[str]] = Field({}, description="The values ruled out, if there are any.")


class Explanation(BaseModel):
    asr: list[Transcript] | None = Field(description="The recogniser's list as it was weighted.")
    action: str | None = Field(description="The summary action. Null if the policy was not asked.")
    actions: Distribution = Field(
        description="The actions that were allowed, with the policy's probabilities."
    )
    policy: str
    tracker: str


class Action(BaseModel):
    name: str
    key: str = Field(description="The same for every try at one action of one dialogue.")
    values: dict[str, str]
    status: str = Field(description="`done` or `failed`.")
    reference: str | None = None
    cause: str | None = Field(None, description="`refused`; or `unconfirmed`, if it may have been done.")
    reason: str | None = None
    proposal: dict[str, str] | None = None


class TurnReply(BaseModel):
    session: str
    turn: int = Field(description="From 1. The greeting is turn 0.")
    heard: list[Heard]
    act: str = Field(description="The system's acts, in the Cambridge notation.")
    text: str
    speech: str = Field(description="The text for a synthesiser.")
    ended: bool
    listen: bool = Field(description="Whether to open the microphone again.")
    hints: list[str] = Field(description="Phrases for the recogniser to favour in the next utterance.")
    belief: Belief
    venue: dict[str, str | list[str]] | None = Field(description="The cells of the row on offer.")
    ignored: list[str] = Field(
        description="The wishes that could not be used, or that the venue does not meet."
    )
    handover: bool = Field(description="Whether the call should go to a person.")
    action: Action | None = Field(None, description="Only in the turn that carries one out.")
    passed: str | None = Field(
        None, description="Why the request was no turn of the dialogue, if it was none."
    )
    explanation: Explanation | None = Field(None, description="Only with ?explain=true.")
    asr: list[Transcript] | None = Field(
        None, description="What was recognised. Only for a turn sent as audio."
    )
    audio: str | None = Field(None, description="The reply as a WAV file, in base64. Only with ?speak=true.")


class Error(BaseModel):
    code: str
    message: str


class ErrorReply(BaseModel):
    session: str | None
    error: Error


class StoredDialogue(BaseModel):
    session: str
    turns: int
    open: bool = Field(description="Whether the next turn under this id would continue it.")
    updated: float = Field(description="Seconds since 1970.")
    expires: float


class Listing(BaseModel):
    dialogues: list[StoredDialogue]


class Deleted(BaseModel):
    deleted: int


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorReply, "description": "Refused, with the cause. Nothing has changed."},
    "5XX": {"model": ErrorReply, "description": "The store does not answer, or the server failed."},
}
TURN_LOG = {"application/jsonl": {"schema": {"type": "string", "description": "One JSON record a line."}}}
AUDIO = {"audio/wav": {"schema": {"type": "string", "format": "binary"}}}
TEXT = {"text/plain": {"schema": {"type": "string"}}}
TURN_REQUEST = {
    "application/json": {
        "schema": {"$ref": "#/components/schemas/TurnRequest"},
        "example": {"session": "a", "text": "a cheap indian place please"},
    }
}


def body(content: dict[str, Any]) -> dict[str, Any]:
    """For a route that reads its own body."""
    return {"requestBody": {"required": True, "content": content}}


def completed(document: dict[str, Any], needs_token: bool) -> dict[str, Any]:
    """FastAPI's description, with what it cannot see in the routes' signatures."""
    request = RequestFields.model_json_schema(ref_template="#/components/schemas/{model}")
    components = document["components"]
    components["schemas"] |= request.pop("$defs")
    vendors = "A result of Vosk, Google, Azure, Deepgram, Amazon, Whisper or Web Speech, as it comes."
    request["properties"]["asr"]["anyOf"].append({"type": "object", "description": vendors})
    about = (
        "Holds `session` and one of `text`, `asr`, `acts`,"
        " `dtmf` or `start`; `asr` and `acts` may go together, and `rating` may also come alone."
    )
    components["schemas"]["TurnRequest"] = request | {"title": "TurnRequest", "description": about}
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}] if needs_token else [{}, {"token": []}]
    return document
