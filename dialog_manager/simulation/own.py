"""Users and recognisers of one's own, which speak in acts by name."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from dialog_manager.acts import Acts, NBest
from dialog_manager.compiled import Ints, Records
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec, Coded
from dialog_manager.domain.index import Index, is_set
from dialog_manager.domain.observation import ITEM
from dialog_manager.errors import ParameterError
from dialog_manager.moves import moves_in
from dialog_manager.simulation.episode import CHANNEL, USER, Call, Standard
from dialog_manager.simulation.user import HUNG_UP


class User(Protocol):
    """It is made by calling its class, or another factory, with the Domain, and plays caller after caller."""

    success: bool
    """Whether the caller has what they came for. It is read once they have hung up."""

    def begin(self, generator: np.random.Generator) -> None:
        """A new caller. Draw from this generator alone, so that every policy meets the same callers."""

    def respond(self, system: Acts) -> Acts | None:
        """The answer to the system's acts, or None to hang up. The first are `hello()`."""


class Recogniser(Protocol):
    """It is made in the same way."""

    def recognise(self, said: Acts, system: Acts, error_rate: float, generator: np.random.Generator) -> NBest:
        """The N-best list for what the user said. Its scores add up to 1 at most."""


class Own:
    """Stands in for the built-in user, recogniser or both."""

    def __init__(
        self,
        domain: Domain,
        user: Callable[[Domain], User] | None,
        recogniser: Callable[[Domain], Recogniser] | None,
    ) -> None:
        self._codec, self._standard = Codec(domain), Standard(False)
        self._user, self._recogniser = user and user(domain), recogniser and recogniser(domain)

    def arrives(self, index: Index, call: Call, profile: np.record, streams: Ints) -> None:
        self._standard.arrives(index, call, profile, streams)
        self._generator = np.random.default_rng(streams[CHANNEL])
        if self._user:
            self._user.begin(np.random.default_rng(streams[USER]))

    def answers(self, index: Index, call: Call, profile: np.record, streams: Ints) -> bool:
        if not self._user:
            return self._standard.answers(index, call, profile, streams)
        lengths, mind = call.lengths[0], call.user.mind[0]
        said = self._user.respond(moves_in(self._codec.system_acts(call.reply[: lengths.reply])))
        if said is None or mind.turns >= profile.most_turns:
            lengths.act, mind.success = HUNG_UP, bool(self._user.success)
            return False
        mind.turns += 1
        lengths.act = _write(self._coded(said), call.user.agenda.act, 0)
        return True

    def is_heard(self, index: Index, call: Call, profile: np.record, streams: Ints) -> None:
        if not self._recogniser:
            return self._standard.is_heard(index, call, profile, streams)
        lengths, channel = call.lengths[0], call.channel
        said = self._codec.user_acts(call.user.agenda.act[: lengths.act])
        system = self._codec.system_acts(call.system[: lengths.system])
        heard = self._recogniser.recognise(said, system, float(profile.error_rate), self._generator)
        if not 0 <= sum(each.score for each in heard) <= 1 + 1e-6:
            raise ParameterError(
                "a recogniser's scores should add up to 1 at most; `acts.nbest` sees to that"
            )
        lengths.items, lengths.hypotheses = 0, min(len(heard), len(channel.hypotheses))
        for hypothesis, each in zip(channel.hypotheses, heard):
            hypothesis.start, hypothesis.score = lengths.items, each.score
            hypothesis.stop = lengths.items = _write(self._coded(each.acts), channel.items, lengths.items)

    def _coded(self, acts: Acts) -> list[Coded]:
        coded = self._codec.user_items(acts)
        if any(slot >= 0 and is_set(self._codec.index, slot, value) for _, slot, value, _ in coded):
            raise ParameterError(
                f"in simulation a wish is one value that the table has, which {acts[0]} is not"
            )
        return coded


def _write(coded: list[Coded], items: Records, at: int) -> int:
    if at + len(coded) > len(items):
        raise ParameterError(f"a simulated turn may hold {len(items)} items")
    items[at : at + len(coded)] = np.array(coded, ITEM)
    return at + len(coded)
