"""Parameter files: JSON that holds a policy, a tracker or both, and the recipe that made them."""

import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import orjson
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, field_validator

from dialog_manager.compiled import Floats
from dialog_manager.errors import ParameterError, explain, newer_format
from dialog_manager.files import FileKind, decoded, replacing

FORMAT = 2
MAX_BYTES = 200_000_000
MAX_WEIGHT = 1e100  # so that no sum of them, nor its square, overflows


def _maker(opening: bytes) -> str | None:
    """Which command writes a parameter file that opens so. The policy's part stands before the tracker's."""
    if not re.match(r'\s*\{\s*"format":\s*\d+,\s*"(recipe|slots|policy|tracker)"', text := decoded(opening)):
        return None
    return "train" if re.search(r'"recipe":\s*\{\s*"learner"|"policy":\s*\{', text) else "fit"


PARAMETERS = FileKind("a parameter file", _maker, refusal=ParameterError)
TRAINED = FileKind("a file from `train`", lambda opening: _maker(opening) == "train", refusal=ParameterError)
FITTED = FileKind("a tracker from `fit`", lambda opening: _maker(opening) == "fit", refusal=ParameterError)


def _finite_array(data: Any) -> Floats:
    try:
        array = np.array(data, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError("expected a table of numbers") from error
    if not np.isfinite(array).all():
        raise ValueError("holds something that is not a finite number")
    return array


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)


class Part(_Section):
    """One tracker or policy."""

    kind: str
    settings: dict[str, Any] = {}
    tables: dict[str, Annotated[np.ndarray, BeforeValidator(_finite_array)]] = {}


class ParameterFile(_Section):
    format: int = FORMAT
    recipe: dict[str, Any] = {}
    """The command and seed that make the file, and credit for any data."""
    slots: tuple[str, ...] | None = None
    """The slots that it fits, in order. None: those of any domain."""
    actions: tuple[str, ...] | None = None
    policy: Part | None = None
    tracker: Part | None = None
    errors: Part | None = None
    """A simulated recogniser's."""
    training: Part | None = None
    """A checkpoint's state of the learner."""

    @field_validator("policy", "tracker")
    @classmethod
    def _refuse_huge_weights(cls, part: Part | None) -> Part | None:
        for name, table in part.tables.items() if part else ():
            if np.abs(table).max(initial=0) > MAX_WEIGHT:
                raise ValueError(f"the table {name!r} holds a number beyond ±{MAX_WEIGHT:g}")
        return part

    def save(self, path: Path, kind: FileKind = PARAMETERS) -> None:
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        with replacing(path, kind) as file:
            file.write(orjson.dumps(self.model_dump(exclude_none=True), option=options))

    @classmethod
    def load(cls, path: Path) -> "ParameterFile":
        try:
            if path.stat().st_size > MAX_BYTES:
                raise ParameterError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
            data = orjson.loads(decoded(path.read_bytes()))
            if not isinstance(data, dict) or type(data.get("format")) is not int:
                raise ParameterError(f"{path}: not a parameter file: it states no format")
            if fault := newer_format(data["format"], FORMAT):
                raise ParameterError(f"{path}: {fault}")
            return cls.model_validate(data)
        except OSError as error:
            raise ParameterError(f"{path}: {error.strerror}") from error
        except ValidationError as error:
            raise ParameterError(f"{path}: {explain(error)}") from error
        except ValueError as error:
            raise ParameterError(f"{path}: truncated, or not a parameter file: {error}") from error
