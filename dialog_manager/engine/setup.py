"""The parts that a dialogue runs on. They are read-only, and shared between dialogues."""

import hashlib
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from dialog_manager.acts import Acts
from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Ints
from dialog_manager.compiled.direct import KnownTypes
from dialog_manager.domain.domain import Domain, per_domain
from dialog_manager.domain.index import NOTHING, slot_names
from dialog_manager.engine.confirming import Confirming
from dialog_manager.engine.effects import Performers
from dialog_manager.engine.plugins import (
    Plugin,
    Source,
    find_policy,
    find_tracker,
    find_understander,
    tracker_title,
)
from dialog_manager.language.errands.senses import as_understood
from dialog_manager.language.message import Message
from dialog_manager.language.slots import headline_slots, type_slot
from dialog_manager.language.speakable import speakable
from dialog_manager.language.understander import Understander
from dialog_manager.policy.situation import Policy

if TYPE_CHECKING:
    from dialog_manager.language.errands.reader import ErrandReader
    from dialog_manager.language.generation import Generation
    from dialog_manager.language.generation.errands import ErrandGeneration
    from dialog_manager.language.hints import Hints

_KEPT_REPLIES = 4096


class Language:
    """Understanding and generation for one snapshot of a domain. Each is built when first needed."""

    def __init__(
        self, domain: Domain, understander: Source | None = None, lineage: "list[Language] | None" = None
    ) -> None:
        self.domain, self._source = domain, understander
        self._newest = [self] if lineage is None else lineage

    @cached_property
    def understander(self) -> Understander:
        """Of one table."""
        return find_understander(as_understood(self.domain), self._source)

    @cached_property
    def tasks(self) -> Mapping[str, "Language"]:
        parts = {name: Language(part, self._source) for name, part in self.domain.parts.items()}
        return parts or dict.fromkeys(self.domain.tasks, self)

    @cached_property
    def reader(self) -> "ErrandReader":
        from dialog_manager.language.errands.reader import ErrandReader

        return ErrandReader(
            self.domain,
            lambda task: self.tasks[task].understander,
            lambda domain: find_understander(domain, self._source),
        )

    @cached_property
    def generation(self) -> "ErrandGeneration":
        from dialog_manager.language.generation.errands import ErrandGeneration

        return ErrandGeneration(self.domain, lambda task: self.tasks[task].table_generation)

    @cached_property
    def table_generation(self) -> "Generation":
        from dialog_manager.language.generation import Generation

        return Generation(self.domain)

    @cached_property
    def hints(self) -> "Hints":
        from dialog_manager.language.errands.hints import TaskHints
        from dialog_manager.language.hints import Hints

        return (
            TaskHints(self.domain, {name: task.hints for name, task in self.tasks.items()})
            if self.domain.parts
            else Hints(self.domain)
        )

    @cached_property
    def text(self) -> Callable[[Acts], str]:
        """A reply in words. A line says much the same to every caller, so the latest are kept."""
        generation = self.generation
        return lru_cache(_KEPT_REPLIES)(lambda said: generation.say(Message(said)))

    @cached_property
    def speech(self) -> Callable[[str, Acts], str]:
        """A text for a synthesiser, given the acts that it speaks of."""
        profiles = self.hints.profiles
        return lru_cache(_KEPT_REPLIES)(lambda text, acts: speakable(text, acts, profiles))

    @cached_property
    def hints_after(self) -> Callable[[Acts], tuple[str, ...]]:
        return lru_cache(_KEPT_REPLIES)(self.hints.after)

    def refreshed(self) -> "Language":
        """That of the table as it stands now, built once for all the dialogues that will use it."""
        with _refreshing:
            if (domain := self.domain.refreshed()) is not self._newest[0].domain:
                self._newest[0] = Language(domain, self._source, self._newest)
            return self._newest[0]


_refreshing = threading.Lock()


@per_domain
def headlines(domain: Domain) -> Ints:
    """As a `Situation` holds them."""
    slots, kind = slot_names(domain), domain.ontology.parent or type_slot(domain)
    first = slots.index(kind) if kind in domain.ontology.goal_slots else NOTHING
    return np.array([first, *map(slots.index, headline_slots(domain))], np.int64)


@dataclass(frozen=True)
class Setup:
    language: Language
    policy: Plugin[Policy]
    tracker: Plugin[Tracker]
    chosen_tracker: Source | None
    """None if the tracker is the policy's own."""
    chosen_policy: Source | None = None
    performers: Performers | None = None
    """Who carries out the actions. A `DialogManager` sets it."""
    confirming: Confirming | None = None
    """In place of the shipped one, while it is learnt."""

    @classmethod
    def of(cls, language: Language, policy: Source | None, tracker: Source | None) -> "Setup":
        found = find_policy(language.domain, policy)
        return cls(language, found, find_tracker(language.domain, tracker, found), tracker, policy)

    @cached_property
    def tasks(self) -> Mapping[str, "Setup"]:
        """The one choice of policy and tracker, fitted to each table."""
        if not self.domain.parts:
            return dict.fromkeys(self.domain.tasks, self)
        return {
            name: Setup.of(own, self.chosen_policy, self.chosen_tracker)
            for name, own in self.language.tasks.items()
        }

    @property
    def domain(self) -> Domain:
        return self.language.domain

    @cached_property
    def tracker_title(self) -> str:
        """What people are shown. The turn log has `tracker.name`."""
        return tracker_title(self.tracker)

    @cached_property
    def known_types(self) -> KnownTypes:
        """Every dialogue gives the kernels a policy and a tracker of the same make."""
        return KnownTypes()

    @cached_property
    def parameters(self) -> str:
        """A hash that tells the numbers in use from others that went by the same names."""
        digest = hashlib.sha256()
        for plugin, role in ((self.policy, "policy"), (self.tracker, "tracker")):
            part = plugin.file and getattr(plugin.file, role)
            digest.update(f"{part.kind} {part.settings}".encode() if part else plugin.name.encode())
            for name, table in sorted(part.tables.items()) if part else ():
                digest.update(name.encode() + table.tobytes())
        return digest.hexdigest()[:12]

    def switched(self, policy: Source | None, tracker: Source | None) -> "Setup":
        found = self.policy if policy is None else find_policy(self.domain, policy)
        tracker = tracker or self.chosen_tracker
        tracking = find_tracker(self.domain, tracker, found)
        return Setup(self.language, found, tracking, tracker, policy or self.chosen_policy, self.performers)

    def refreshed(self) -> "Setup":
        """With the table as it stands now."""
        language = self.language.refreshed()
        return self if language is self.language else replace(self, language=language)
