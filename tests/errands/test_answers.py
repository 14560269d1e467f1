"""The owner's own answers. The suite runs without the encoder unless a test asks for it."""

from datetime import datetime

import pytest

from dialog_manager import DialogManager
from dialog_manager.acts import parse_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import AnswerSection
from dialog_manager.engine.effects import Performers
from dialog_manager.errors import DomainError
from dialog_manager.importing.folder import make_domain
from dialog_manager.language.errands.answers import Answers
from dialog_manager.logs.protocol import Request

ANSWERS = {
    "lost": AnswerSection(
        examples=("I have lost my wallet", "where is the lost property office", "I left my bag on the bus"),
        text="Lost property is at the town hall",
    ),
    "permit": AnswerSection(
        examples=("how do I get a fishing permit", "do I need a licence to fish", "angling permits"),
        text="Permits are sold at the quay.",
    ),
}
LOST = "Lost property is at the town hall."
NOW = datetime.fromisoformat("2027-03-10T10:00:00+00:00")


@pytest.fixture(scope="module")
def manager(town):
    domain = Domain(town.ontology.model_copy(update={"answers": ANSWERS}), town.venues)
    return DialogManager(domain, performers=Performers(domain.actions, {"book": lambda _: None}))


def talk(manager, *texts):
    session = manager.session()
    replies = [session.handle(Request(session.id, text, now=NOW)) for text in texts]
    assert manager.session(session.id, session.turns).belief == session.belief
    return replies


def test_a_question_is_answered_and_the_standing_one_is_put_again(manager):
    session = manager.session()
    session.say("a restaurant")
    reply = session.say("I think I lost my wallet", system="request(area)")
    assert reply.act == "answer(lost)" and reply.text.startswith(LOST) and reply.text.endswith("?")
    assert session.say("I don't mind").belief.goal["area"]["dontcare"] > 0.5


def test_the_venue_stays_on_offer(manager):
    texts = "an indian restaurant", "where is lost property?", "say that again", "phone number"
    offer, answer, again, phone = talk(manager, *texts)
    assert answer.text == again.text == LOST and answer.venue == offer.venue
    assert offer.venue["phone"] in phone.text


def test_a_booking_goes_on_and_is_not_agreed_by_a_question(manager):
    asking = ["can I get a fishing permit"] * 3
    *_, asked, done = talk(
        manager, "an indian restaurant", "book it for 4 tomorrow at 7pm", "Ada Okafor", *asking, "yes"
    )
    assert asked.act.startswith("answer(permit)|confirm(") and asked.action is None
    assert done.action["status"] == "done"


def test_a_question_and_a_wish_may_share_a_turn(manager):
    (reply,) = talk(manager, "I have lost my wallet. And I want an indian restaurant")
    assert reply.text.startswith(LOST) and reply.venue["food"].lower() == "indian"


@pytest.mark.parametrize(
    "text",
    ["a fish restaurant", "where is the post office", "do I need to bring a coat", "how do I get there", ""],
)
def test_other_words_get_no_answer(manager, text):
    assert "answer" not in talk(manager, text)[0].act


def test_the_encoder_finds_a_question_in_other_words(encoder):
    text = "somebody may have handed in a purse that went missing"
    assert Answers(ANSWERS, encoder.phrases).asked_for(text, ()) == "lost"
    assert Answers(ANSWERS, None).asked_for(text, ()) is None
    assert Answers(ANSWERS, encoder.phrases).asked_for("who won the rugby", ()) is None


def test_answers_are_read_from_the_ontology_and_need_examples(tmp_path):
    (tmp_path / "teas.csv").write_text("name,colour\nAssam,black\nSencha,green\nCeylon,black\nMatcha,green\n")
    make_domain(tmp_path / "teas.csv", tmp_path / "teas")
    (tmp_path / "shop.toml").write_text('[tasks]\ntea = "teas"\ngift = "teas"\n')
    for path in (tmp_path / "shop.toml", tmp_path / "teas/ontology.toml"):
        before = path.read_text()
        path.write_text(
            before + '\n[answers.post]\nexamples = ["do you deliver abroad"]\ntext = "{We} do."\n'
        )
        (reply,) = talk(DialogManager.load(path), "can you deliver abroad?")
        assert reply.act.startswith("answer(post)") and reply.text.startswith("{We} do. ")
        assert "Sorry" not in reply.text
    path.write_text(before + '\n[answers.post]\nexamples = []\ntext = "We do."\n')
    with pytest.raises(DomainError, match=r"answers\.post\.examples"):
        Domain.load(path)


def test_words_that_hold_a_wish_are_a_question_only_if_the_rest_asks_it(encoder):
    classes = AnswerSection(examples=("do you run indian cookery classes", "learning to cook"), text="Yes.")
    answers = Answers(ANSWERS | {"classes": classes}, encoder.phrases)
    reading = parse_acts("inform(food=indian,type=restaurant)")
    assert answers.asked_for("I lost my wallet in an indian restaurant", reading) == "lost"
    assert answers.asked_for("somewhere that does indian food", ()) == "classes"
    assert answers.asked_for("somewhere that does indian food", reading) is None


def test_a_yes_is_the_errands_once_anything_has_been_asked(town):
    answers = {"agree": AnswerSection(examples=("yes", "yes please", "that is right"), text="Good.")}
    manager = DialogManager(Domain(town.ontology.model_copy(update={"answers": answers}), town.venues))
    assert talk(manager, "yes")[0].act.startswith("answer(agree)")
    assert "answer" not in talk(manager, "thai food in the north", "yes")[1].act
