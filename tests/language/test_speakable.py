import pytest

from dialog_manager import DialogManager
from dialog_manager.acts import Act, Item, parse_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.english import tokenise
from dialog_manager.language.hints import MAX_HINTS
from dialog_manager.language.slots import SlotProfile
from dialog_manager.language.speakable import speakable, spoken_words
from dialog_manager.logs.protocol import parse_request


@pytest.fixture(scope="module")
def manager(town):
    return DialogManager(town)


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shops")
    rows = [f'Shop {n},street {min(n, 900)},5550{n:03},"C.B 2, 1 U.J"' for n in range(1000)]
    (folder / "shops.csv").write_text("\n".join(["name,area,phone,postcode", *rows]))
    (folder / "ontology.toml").write_text(
        'database = "shops.csv"\n[slots]\nname.role = "search"\narea.role = "ask"\n'
        'phone.role = "detail"\npostcode.role = "detail"'
    )
    return DialogManager(Domain.load(folder))


def test_a_phone_number_is_said_digit_by_digit_also_when_repeated(manager):
    session = manager.session()
    for reply in (session.say("what is the phone number of Sprout"), session.say("say that again")):
        assert "01632 960135" in reply.text
        assert "zero one six three two, nine six zero, one three five" in reply.speech


def test_a_column_makes_a_phone_number_or_a_postcode_of_any_shape(shops):
    reply = shops.session().act('inform(name="Shop 12")|request(phone,postcode)')
    assert "five five five, zero zero one two" in reply.speech
    assert "C B, two, one, U J" in reply.speech and "Shop 12" in reply.speech


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("It is £12.50, or $1.", "It is 12 pounds 50, or 1 dollar."),
        ("From €1,200 to £2.5m.", "From 1,200 euros to 2.5 million pounds."),
        (
            "Ring +44 20 7946 0958.",
            "Ring plus four four, two zero, seven nine four six, zero nine five eight.",
        ),
        ("See https://www.a-b.org/menu.", "See www dot a dash b dot org slash menu."),
        ('Say "B&B".', "Say B and B."),
        ("It costs 1250000 from 01-02-2024, at 61 Market Street.", None),
    ],
)
def test_signs_are_put_into_words_and_plain_numbers_are_left(text, said):
    assert speakable(text, parse_acts("hello()"), {}) == (said or text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "It leaves at 06:05 and arrives at 19:30.",
            "It leaves at six oh five AM and arrives at seven thirty PM.",
        ),
        ("From 12:00 to 00:00, or at 7.15pm.", "From noon to midnight, or at seven fifteen PM."),
        ("Come at 7:30, or 8 a.m. Then go.", "Come at seven thirty, or eight AM. Then go."),
        ("On 2027-03-13.", "On the thirteenth of March twenty twenty seven."),
        (
            "On 21 Sept or Jan 2, 2005.",
            "On the twenty first of September or January second, two thousand five.",
        ),
        ("On 3/25/1999.", "On the twenty fifth of March nineteen ninety nine."),
        ("Dr. Lee is at St John's, 4 Elm Dr.", "Doctor Lee is at Saint John's, 4 Elm Drive."),
        ("It is approx. 1 km from CB1 2AB.", "It is approximately 1 kilometre from C B one, two A B."),
        ("The Sun is at 12 May Street, rated 4.50 for ages 3-5, in 16:9.", None),
    ],
)
def test_dates_times_and_abbreviations_are_said_in_any_text(text, said):
    assert speakable(text, (), {}) == (said or text)


@pytest.mark.parametrize(
    ("slot", "cell", "said"),
    [
        ("hours", "9:00-17:00", "nine AM to five PM"),
        ("hours", "Mon-Fri 8am-6pm", "Monday to Friday eight AM to six PM"),
        ("hours", "Tue-Sun 10.30-16.00", "Tuesday to Sunday ten thirty AM to four PM"),
        ("hours", "Sun., Closed; Mon. & Wed., Noon-8", "Sunday, Closed; Monday and Wednesday, Noon to 8"),
        ("hours", "24/7", "twenty-four seven"),
        ("address", "12 St. John's St.", "12 Saint John's Street"),
        ("address", "2505 E. 73rd St.", "twenty five oh five East 73rd Street"),
        ("address", "Flat 2, 10-12 Mill Rd, N1 9GU", "Flat 2, 10 to 12 Mill Road, N one, nine G U"),
        ("address", "8 Oak Ct, Avon, CT 06001", "8 Oak Court, Avon, CT zero six zero zero one"),
        ("phone", "555 0103 ext. 12", "five five five, zero one zero three, extension, one two"),
    ],
)
def test_a_cell_is_said_as_its_column_calls_for(slot, cell, said):
    profile = SlotProfile(slot, Slot(role="detail"), slot, slot, slot)
    acts = (Act("inform", (Item(slot, cell),)),)
    assert (
        speakable(f"It is {cell.removesuffix('.')}. More?", acts, {slot: profile}) == f"It is {said}. More?"
    )


def test_numbers_in_words_are_read_back_by_understanding():
    for number in (*range(130), 999, 1000, 1001, 20_500, 310_042, 7_000_019):
        assert tokenise(" ".join(spoken_words(f"{number:,}"))) == [str(number)]


def test_hints_begin_with_the_answers_to_the_question_that_stands(manager, town):
    session = manager.session()
    asked = session.say("a restaurant")
    (slot,) = (item.slot for item in asked.acts[-1].items if item.value is None)
    values = set(town.values(slot))
    assert values <= set(asked.hints[: len(values) + 2])
    assert "phone number" in session.say("tell me about Sprout").hints[:15]
    assert "phone number" in session.hear([]).hints[:15]


def test_hints_are_few_on_a_large_table_and_the_commonest_value_leads(shops):
    hints = shops.session().start().hints
    assert len(hints) == MAX_HINTS and hints[0] == "street 900"


def test_listening_stops_at_goodbye_and_after_three_silences(manager):
    session = manager.session("a")
    replies = [session.hear([]), session.say(""), session.hear([]), session.say("a bar"), session.say("bye")]
    assert [reply.listen for reply in replies] == [True, True, False, True, False]
    retried = session.handle(parse_request({"session": "a", "asr": [], "turn": 3}))
    assert (retried.listen, retried.hints) == (False, replies[2].hints)
