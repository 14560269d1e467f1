from dialog_manager.logs.protocol import parse_request
from dialog_manager.logs.turn_log import Turn

NOW = "2027-03-13T10:00:00+00:00"  # a Saturday
VALUES = {"name": "Sprout", "people": "2", "date": "2027-03-14", "time": "20:30", "caller": "Ada Okafor"}
ALL_AT_ONCE = 'inform(name=Sprout,people=2,date=2027-03-14,time=20:30,caller="Ada Okafor")'


def request(turn, session="a", **fields):
    """A text, or a request's fields."""
    return parse_request(
        {"session": session, "now": NOW, **fields, **({"text": turn} if isinstance(turn, str) else turn)}
    )


class Call:
    """After each turn it checks that the log alone gives the same belief."""

    def __init__(self, manager, *turns, **fields):
        self.manager, self.session, self._fields = manager, manager.session("a"), fields
        self.say(*turns)

    def say(self, *turns):
        for turn in turns:
            self.reply = self.session.handle(request(turn, **self._fields))
            assert self.resumed().belief == self.reply.belief
        return self.reply if turns else None

    def resumed(self):
        return self.manager.session("a", [Turn.from_json(turn.to_json()) for turn in self.session.turns])

    @property
    def goal(self):
        return {slot: next(iter(values)) for slot, values in self.reply.belief.goal.items()}
