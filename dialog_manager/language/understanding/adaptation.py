"""What a domain's own examples have taught: phrases, corrections to the model, and whole sentences.

None of it depends on the shipped weights, so the file stays good when they change.
"""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from dialog_manager.acts import parse_acts
from dialog_manager.errors import DomainError
from dialog_manager.files import FileKind, is_file
from dialog_manager.language.english import FUNCTION_WORDS, PUNCTUATION
from dialog_manager.language.understanding.candidates import Candidate, Role
from dialog_manager.language.understanding.features import Case
from dialog_manager.language.understanding.network import Outputs

FILE = "understanding.json"
KIND = FileKind("what `domain learn` writes", lambda opening: b'"understanding"' in opening[:60])


class Phrase(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    words: str
    slot: str
    value: str | None = None
    """With none, the words name the slot."""


class Adaptation(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["understanding"] = "understanding"
    format: Literal[1] = 1
    phrases: list[Phrase] = []
    weights: dict[str, dict[str, Annotated[float, Field(ge=-1e6, le=1e6)]]] = {}
    """For each sign, what it adds to the logit of each role."""
    sentences: dict[str, str] = {}
    """The acts of the examples that nothing else explains, by `key_of` their words."""

    @field_validator("sentences")
    @classmethod
    def _are_acts(cls, sentences: dict[str, str]) -> dict[str, str]:
        for acts in sentences.values():
            parse_acts(acts)
        return sentences

    @classmethod
    def read(cls, folder: Path | None) -> "Adaptation":
        if folder is None or not is_file(path := folder / FILE):
            return cls()
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            raise DomainError(f"{path} is damaged; delete it, or run `domain learn` again") from error

    def corrected(self, case: Case, outputs: Outputs) -> Outputs:
        if not self.weights:
            return outputs
        roles = np.array(outputs.roles)
        for row, candidate in enumerate(case.candidates):
            for added in filter(None, map(self.weights.get, signs(case, candidate))):
                roles[row] += [added.get(role.name, 0.0) for role in Role]
        return outputs._replace(roles=roles)


def signs(case: Case, candidate: Candidate) -> dict[str, float]:
    """What may tell of a candidate in this domain, each with how readily it is learnt: the narrow most."""
    slot, words, own = candidate.slot, case.utterance.words, sorted(candidate.words)
    found = {f"{slot}: found as {candidate.kind}, {'said' if own else 'unsaid'}": 0.15}
    if not own:
        telling = (word for word in words if word not in FUNCTION_WORDS and word not in PUNCTUATION)
        return found | {f"{slot}={candidate.text}: with {word}": 0.2 for word in telling}
    found[f"{slot}={candidate.text}: said as {' '.join(words[at] for at in own)}"] = 0.6
    near = [("after", word) for word in words[max(0, own[0] - 2) : own[0]]]
    near += [("before", word) for word in words[own[-1] + 1 : own[-1] + 2]]
    return found | {f"{slot}: {side} {word}": 0.25 if word in FUNCTION_WORDS else 0.6 for side, word in near}
