"""The way in: a domain, a policy and a tracker, and any number of dialogues with them."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from dialog_manager import compiled
from dialog_manager.domain.domain import DEFAULT_DOMAIN, Domain
from dialog_manager.engine.plugins import Source
from dialog_manager.engine.session import Session
from dialog_manager.engine.setup import Language, Setup
from dialog_manager.logs.turn_log import Turn


class DialogManager:
    """Safe to share between threads. Its sessions share nothing that changes."""

    def __init__(
        self,
        domain: Domain,
        policy: Source | None = None,
        tracker: Source | None = None,
        understander: Source | None = None,
    ) -> None:
        self._setup = Setup.of(Language(domain, understander), policy, tracker)
        if understander is not None:
            _ = self._setup.language.understander  # a wrong name is refused now, and not in the first turn
        compiled.enable_when_ready()

    @classmethod
    def load(
        cls,
        domain: str | Path = DEFAULT_DOMAIN,
        database: str | Path | None = None,
        policy: Source | None = None,
        tracker: Source | None = None,
        understander: Source | None = None,
    ) -> "DialogManager":
        """The arguments take what the command's options of the same names take."""
        return cls(Domain.load(domain, database), policy, tracker, understander)

    @property
    def setup(self) -> Setup:
        """The domain as its table stands now, with the policy and tracker."""
        self._setup = self._setup.refreshed()
        return self._setup

    def session(self, session_id: str | None = None, turns: Sequence[Turn] = ()) -> Session:
        """A new dialogue, with the greeting taken as said; or the one whose log is `turns`, resumed."""
        return Session(self.setup, session_id or (turns[0].session if turns else uuid.uuid4().hex), turns)
