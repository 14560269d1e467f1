"""A recogniser's hints where a domain has several tasks."""

from collections.abc import Mapping
from itertools import chain, zip_longest

from dialog_manager.acts import Acts
from dialog_manager.domain.domain import Domain
from dialog_manager.language.errands.senses import noun_of
from dialog_manager.language.hints import MAX_HINTS, Hints
from dialog_manager.moves import unqualified


class TaskHints(Hints):
    def __init__(self, domain: Domain, tasks: Mapping[str, Hints]) -> None:
        self._tasks, self._nouns = tasks, [noun_of(*task) for task in domain.parts.items()]
        self.profiles = {
            f"{task}.{slot}": profile for task, own in tasks.items() for slot, profile in own.profiles.items()
        }

    def after(self, acts: Acts) -> tuple[str, ...]:
        """The names of the tasks, then the hints of the one spoken of, or of each in turn."""
        named = {item.slot.partition(".")[0] for act in acts for item in act.items} & self._tasks.keys()
        lists = [
            own.after(unqualified(acts, task))
            for task, own in self._tasks.items()
            if task in named or not named
        ]
        return tuple(dict.fromkeys(filter(None, chain(self._nouns, *zip_longest(*lists)))))[:MAX_HINTS]
