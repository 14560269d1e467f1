"""The way in: a domain, a policy and a tracker, and any number of dialogues with them."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dialog_manager import compiled
from dialog_manager.domain.domain import DEFAULT_DOMAIN, Domain
from dialog_manager.engine.effects import TIMEOUT, Performer, Performers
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
        performers: Performers | None = None,
    ) -> None:
        self.performers = performers or Performers(domain.actions)
        setup = Setup.of(Language(domain, understander), policy, tracker)
        self._setup = replace(setup, performers=self.performers)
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
        *,
        actions: Mapping[str, Performer | str] | None = None,
        action_timeout: float = TIMEOUT,
        store: str | Path | None = None,
    ) -> "DialogManager":
        """The arguments take what the command's options of the same names take."""
        loaded = Domain.load(domain, database)
        performers = Performers(loaded.actions, actions, store, action_timeout, str(loaded.folder or domain))
        return cls(loaded, policy, tracker, understander, performers)

    @property
    def setup(self) -> Setup:
        """The domain as its table stands now, with the policy and tracker."""
        self._setup = self._setup.refreshed()
        return self._setup

    def session(self, session_id: str | None = None, turns: Sequence[Turn] = ()) -> Session:
        """A new dialogue, with the greeting taken as said; or the one whose log is `turns`, resumed."""
        return Session(self.setup, session_id or (turns[0].session if turns else uuid.uuid4().hex), turns)
