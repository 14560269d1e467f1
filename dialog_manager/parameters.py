"""Parameter files: JSON that holds a policy, a tracker or both, and the recipe that made them."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import orjson
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from dialog_manager.compiled import Floats
from dialog_manager.errors import ParameterError, explain
from dialog_manager.files import replacing

FORMAT = 1
MAX_BYTES = 200_000_000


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
    training: Part | None = None
    """A checkpoint's state of the learner."""

    def save(self, path: Path) -> None:
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        with replacing(path) as file:
            file.write(orjson.dumps(self.model_dump(exclude_none=True), option=options))

    @classmethod
    def load(cls, path: Path) -> "ParameterFile":
        try:
            if path.stat().st_size > MAX_BYTES:
                raise ParameterError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
            data = orjson.loads(path.read_text(encoding="utf-8-sig"))
            if not isinstance(data, dict) or not isinstance(found := data.get("format"), int):
                raise ParameterError(f"{path}: not a parameter file: it states no format")
            if found > FORMAT:
                raise ParameterError(f"{path}: format {found} is newer than this release reads ({FORMAT})")
            return cls.model_validate(data)
        except OSError as error:
            raise ParameterError(f"{path}: {error.strerror}") from error
        except ValidationError as error:
            raise ParameterError(f"{path}: {explain(error)}") from error
        except ValueError as error:
            raise ParameterError(f"{path}: truncated, or not a parameter file: {error}") from error
