"""The domain of logs for which the user has named none."""

import logging
from collections.abc import Iterable
from pathlib import Path

from dialog_manager.domain.domain import DEFAULT_DOMAIN
from dialog_manager.errors import DialogManagerError
from dialog_manager.logs.dialogue import Dialogue

_log = logging.getLogger(__name__)


def domain_of(dialogues: Iterable[Dialogue]) -> str | Path:
    """The default for turn logs. DSTC calls are never about that town, so theirs is the publisher's."""
    call = next((dialogue for dialogue in dialogues if dialogue.is_call), None)
    if call is None:
        return DEFAULT_DOMAIN
    for folder in Path(call.place).resolve().parents:
        if (folder / "scripts/config").is_dir():
            # The test set may come without the ontology, unpacked beside the set that has it.
            corpus = folder.name.partition("_")[0]
            found = list(folder.glob("scripts/config/ontology_*.json"))
            found = found or sorted(folder.parent.glob(f"*/scripts/config/ontology_{corpus}.json"))[:1]
            if len(found) == 1:
                _log.info("These are DSTC calls and no --domain was given, so it is %s", found[0])
                return found[0]
            break
    raise unnamed_domain(call)


def unnamed_domain(call: Dialogue) -> DialogManagerError:
    return DialogManagerError(
        f"{call.place} is a DSTC call: give its ontology with --domain, such as ontology_dstc2.json"
    )
