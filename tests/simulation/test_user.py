import numpy as np
import pytest

from dialog_manager import compiled
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING
from dialog_manager.domain.observation import ITEM, Move
from dialog_manager.simulation.callers import Callers
from dialog_manager.simulation.episode import USER
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.goal import count_matches
from dialog_manager.simulation.offers import User
from dialog_manager.simulation.simulator import Simulator
from dialog_manager.simulation.transcripts import transcripts
from dialog_manager.simulation.user import arrive, respond

HELLO = [(Move.HELLO, NOTHING, NOTHING)]


def users(town, count, **traits):
    compiled.enable()
    simulator = Simulator(town, Callers(traits))
    index, batch, user = (
        simulator.index,
        simulator.batch([0], count, sampling=False),
        User.empty(simulator.index),
    )
    for profile, streams in zip(batch.profiles, batch.streams):
        arrive(index, profile, streams[USER], user)

        def hears(items, profile=profile, stream=streams[USER]):
            system = np.array([(*item, False) for item in items], ITEM)
            return user.agenda.act[: max(0, respond(index, profile, stream, system, user))].tolist()

        yield index, user, hears


def serve(index, user, hears, phone_of=lambda venue: venue):
    """A manager that is told the true goal. Gives the number of turns."""
    offered, said = [], hears(HELLO)
    while said:
        wishes = [
            (slot, value) for slot, value in enumerate(user.goal.wishes["value"].tolist()) if value != ANY
        ]
        venues = [v for v in range(index.venues) if all(matching.has(index, v, *wish) for wish in wishes)]
        another = said[0][0] == Move.REQALTS and offered[-1] in venues
        choice = (
            [v for v in venues if v not in offered]
            if another
            else [v for v in offered if v in venues][-1:] or venues
        )
        if said[-1][0] == Move.BYE:
            act = [(Move.BYE, NOTHING, NOTHING)]
        elif not choice:
            act = [(Move.NO_MATCH, NOTHING, NOTHING), *((Move.NO_MATCH, *wish) for wish in wishes)]
            act += [(Move.EXCLUDE, index.name, matching.first_value(index, v, index.name)) for v in venues]
        else:
            offered.append(venue := choice[0])
            act = [
                (Move.OFFER, index.name, venue),
                *((Move.INFORM, *wish) for wish in wishes if wish[0] != index.name),
            ]
            for slot in (slot for move, slot, *_ in said if move == Move.REQUEST):
                source = phone_of(venue) if slot == PHONE else venue
                act.append((Move.ANSWER, slot, matching.first_value(index, source, slot)))
        said = hears(act)
    return user.mind[0].turns


PHONE = 10


def test_a_manager_with_the_true_goal_succeeds(town):
    successes = [serve(*call) and call[1].mind[0].success for call in users(town, 300)]
    assert np.mean(successes) >= 0.99


def test_a_wrong_phone_number_fails_the_dialogue(town):
    assert list(town.ontology.slots)[PHONE] == "phone"
    wanted = 0
    for index, user, hears in users(town, 100):
        serve(index, user, hears, phone_of=lambda venue: (venue + 1) % len(town.venues))
        wanted += user.goal.wishes[PHONE].wanted
        assert user.mind[0].success != user.goal.wishes[PHONE].wanted
    assert wanted > 20


def test_goals_come_in_the_stated_shares(town):
    rows = []
    for index, user, _ in users(town, 4000):
        wishes, plan = user.goal.wishes, user.goal.plan[0]
        by_name = wishes[index.name].value != ANY
        rows.append((by_name, count_matches(index, user.goal) == 0, plan.alternative, plan.change))
        assert 1 <= wishes["wanted"].sum() <= 3
        assert by_name or (wishes[index.parent].value != ANY and 2 <= np.count_nonzero(wishes["value"]) <= 4)
    assert np.mean(rows, axis=0) == pytest.approx([0.10, 0.15, 0.20, 0.10], abs=0.015)


def test_three_useless_turns_end_the_call(town):
    for _, user, hears in users(town, 50):
        lengths, heard = [len(hears(HELLO))], 0
        while lengths[-1]:
            lengths.append(len(hears([(Move.REQMORE, NOTHING, NOTHING)])))
            heard += not user.mind[0].misheard
        assert (heard, user.mind[0].success) == (3, False)


def test_an_untrue_apology_does_not_make_the_user_give_way(town):
    flawed = 0
    for index, user, hears in users(town, 100):
        before = user.goal.wishes["value"].copy()
        hears(HELLO)
        hears(
            [(Move.NO_MATCH, NOTHING, NOTHING), (Move.NO_MATCH, index.parent, max(1, before[index.parent]))]
        )
        flawed += user.goal.plan[0].flawed != NOTHING
        assert (user.goal.wishes["value"] == before).all()
    assert flawed > 5


def test_a_wrong_confirmation_is_corrected(town):
    for index, user, hears in users(town, 100):
        hears(HELLO)
        wanted = user.goal.wishes[index.parent].value
        said = hears([(Move.CONFIRM, index.parent, wanted % 3 + 1)])
        assert said[0][0] in (Move.NEGATE, Move.DENY, Move.REPEAT)


def calls(town, **traits):
    callers = Callers({"by_name": 0, "mishears": 0, **traits}).at(0)
    return list(transcripts(Simulator(town, callers), Contender.find(town, "handcrafted"), 100))


def test_a_caller_who_leaves_says_goodbye_unserved(town):
    for call in calls(town, leaves=1):
        assert (len(call.turns), call.turns[-1].label.acts[-1].type, call.success) == (2, "bye", False)


def test_only_an_eager_caller_asks_for_details_before_an_offer(town):
    def early(**traits):
        return sum(
            bool(call.turns[0].label.requested) for call in calls(town, talkative=1, most_items=4, **traits)
        )

    assert early() == 0 < early(eager=1)


def test_a_caller_who_returns_searches_for_another_kind_of_venue(town):
    def switches(**traits):
        kinds = ({turn.label.goal.get("type") for turn in call.turns} for call in calls(town, **traits))
        return sum(len(each) > 1 for each in kinds)

    assert switches() == 0 < switches(returns=0.5)


PLAIN = {"by_name": 0, "mishears": 0, "impossible": 0, "alternative": 0, "change": 0, "checks": 0}


def unfit(index, user):
    """A venue of the wanted kind that breaks another wish."""
    wishes = list(enumerate(user.goal.wishes["value"].tolist()))
    kin = (v for v in range(index.venues) if matching.has(index, v, index.parent, wishes[index.parent][1]))
    return next((v for v in kin if not all(matching.has(index, v, *wish) for wish in wishes)), None)


def answer_all(index, user, hears, venue):
    """Offers one venue, says nothing of it, and answers what is asked. Gives what the user said last."""
    said = hears(HELLO)
    while said and said[-1][0] != Move.BYE:
        asked = [slot for move, slot, *_ in said if move == Move.REQUEST]
        answers = [(Move.ANSWER, slot, matching.first_value(index, venue, slot)) for slot in asked]
        said = hears([(Move.OFFER, index.name, venue), *answers])
    return said


def test_a_trusting_caller_leaves_with_the_wrong_venue_and_a_standard_one_does_not(town):
    def thanks(**traits):
        left = []
        for index, user, hears in users(town, 60, **PLAIN, **traits):
            if (venue := unfit(index, user)) is not None:
                left.append(bool(answer_all(index, user, hears, venue)))
                assert not user.mind[0].success
        return np.mean(left)

    assert (thanks(), thanks(trusting=1, forgets=1)) == (0, 1)


def test_a_last_offer_of_another_venue_undoes_the_success(town):
    for index, user, hears in users(town, 30, **PLAIN, trusting=1):
        wishes = list(enumerate(user.goal.wishes["value"].tolist()))
        right = next(v for v in range(index.venues) if all(matching.has(index, v, *wish) for wish in wishes))
        if answer_all(index, user, hears, right):
            assert user.mind[0].success
            hears([(Move.OFFER, index.name, (right + 1) % index.venues)])
            assert not user.mind[0].success


@pytest.mark.parametrize("exacting", [0, 1])
def test_a_detail_that_nobody_asked_for_costs_and_counts_only_for_the_papers_user(town, exacting):
    for index, user, hears in users(town, 30, **PLAIN, talkative=0, exacting=exacting):
        hears(HELLO)
        hears([(Move.OFFER, index.name, 0), (Move.ANSWER, PHONE, matching.first_value(index, 0, PHONE))])
        assert (user.mind[0].unasked, user.goal.wishes[PHONE].told) == (1, not exacting)


def test_a_hinting_caller_states_wishes_as_questions_and_a_vague_one_opens_with_hello(town):
    hinted = calls(town, hints=1, checks=0, vague=1)
    assert all(call.turns[0].label.acts[0].type == "hello" for call in hinted)
    assert sum(turn.label.acts[0].type == "confirm" for call in hinted for turn in call.turns) > 30
