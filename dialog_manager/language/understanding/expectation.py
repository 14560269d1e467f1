"""What the system's last act makes likely in the user's turn."""

from dataclasses import dataclass

from dialog_manager.acts import NAME, NONE, THIS, Acts, Item


@dataclass(frozen=True, slots=True)
class Expectation:
    requested: tuple[str, ...]
    """The slots of an open question."""
    asked: tuple[str, ...]
    """Those, and the slots that it checked."""
    proposed: tuple[Item, ...]
    """The values that it asked the user to confirm or choose from."""
    opening: bool
    """It has only greeted."""
    offered: bool
    stated: tuple[Item, ...]
    """What it has just told of a venue."""

    @property
    def unnamed(self) -> tuple[str, ...]:
        """The slots of a don't-care that names none."""
        return self.requested if len(self.requested) > 1 else (THIS,)

    @property
    def listing(self) -> bool:
        """It has just named some venues."""
        return self.requested == (NAME,)

    @property
    def may_have_offered(self) -> bool:
        return not (self.opening or self.asked)

    @classmethod
    def of(cls, system: Acts) -> "Expectation":
        items = [
            item
            for act in system
            if act.type in ("request", "confirm", "select", "confreq")
            for item in act.items
        ]
        told = tuple(item for act in system if act.type == "inform" for item in act.items)
        requested = tuple(item.slot for item in items if item.value is None)
        return cls(
            requested=requested,
            asked=requested or tuple(dict.fromkeys(item.slot for item in items)),
            proposed=tuple(item for item in items if item.value is not None),
            stated=() if Item(NAME, NONE) in told else told,
            opening=any(act.type == "hello" for act in system),
            offered=any(
                i.slot == NAME and i.op == "=" and i.value != NONE for act in system for i in act.items
            ),
        )
