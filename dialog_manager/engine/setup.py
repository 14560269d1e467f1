"""The parts that a dialogue runs on. They are read-only, and shared between dialogues."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from dialog_manager.belief.state import Tracker
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import Plugin, Source, find_policy, find_tracker
from dialog_manager.policy.situation import Policy

if TYPE_CHECKING:
    from dialog_manager.language.generation import Generation
    from dialog_manager.language.hints import Hints
    from dialog_manager.language.understanding import Understanding


class Language:
    """Understanding and generation for one snapshot of a domain. Each is built when first needed."""

    def __init__(self, domain: Domain, lineage: "list[Language] | None" = None) -> None:
        self.domain = domain
        self._newest = [self] if lineage is None else lineage

    @cached_property
    def understanding(self) -> "Understanding":
        from dialog_manager.language.understanding import Understanding

        return Understanding(self.domain)

    @cached_property
    def generation(self) -> "Generation":
        from dialog_manager.language.generation import Generation

        return Generation(self.domain)

    @cached_property
    def hints(self) -> "Hints":
        from dialog_manager.language.hints import Hints

        return Hints(self.domain)

    def refreshed(self) -> "Language":
        """That of the table as it stands now, built once for all the dialogues that will use it."""
        with _refreshing:
            if (domain := self.domain.refreshed()) is not self._newest[0].domain:
                self._newest[0] = Language(domain, self._newest)
            return self._newest[0]


_refreshing = threading.Lock()


@dataclass(frozen=True)
class Setup:
    language: Language
    policy: Plugin[Policy]
    tracker: Plugin[Tracker]
    chosen_tracker: Source | None
    """None if the tracker is the policy's own."""

    @classmethod
    def of(cls, language: Language, policy: Source | None, tracker: Source | None) -> "Setup":
        found = find_policy(language.domain, policy)
        return cls(language, found, find_tracker(language.domain, tracker, found), tracker)

    @property
    def domain(self) -> Domain:
        return self.language.domain

    def switched(self, policy: Source | None, tracker: Source | None) -> "Setup":
        found = self.policy if policy is None else find_policy(self.domain, policy)
        tracker = tracker or self.chosen_tracker
        return Setup(self.language, found, find_tracker(self.domain, tracker, found), tracker)

    def refreshed(self) -> "Setup":
        """With the table as it stands now."""
        language = self.language.refreshed()
        return self if language is self.language else replace(self, language=language)
