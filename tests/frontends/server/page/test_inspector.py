"""What the page shows of the inside of a turn, live, after a reload and from a log."""

import json

import pytest
from playwright.sync_api import expect

from dialog_manager.engine.manager import DialogManager
from dialog_manager.files import DATA
from tests.frontends.server.page.browsing import bars, say


def open_log(page, *records):
    lines = "\n".join(json.dumps({"session": "a", **record}) for record in records)
    file = {"name": "calls.jsonl", "mimeType": "application/jsonl", "buffer": lines.encode()}
    page.locator("#file").set_input_files(file)
    expect(page.locator("#stepper")).to_be_visible()


def ruled_out(page):
    return page.locator(".group", has_text="rules out").locator(".label")


def test_what_was_ruled_out_is_still_so_after_a_reload_and_in_the_saved_log(visit, client):
    page = visit(client)
    say(page, "a chinese restaurant")
    say(page, "no, not chinese")
    expect(ruled_out(page)).to_have_text(["food: chinese"])
    live = bars(page, "belief")
    page.reload()
    expect(ruled_out(page)).to_have_text(["food: chinese"])
    assert bars(page, "belief") == pytest.approx(live)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the log").click()
    page.locator("#file").set_input_files(download.value.path())
    expect(ruled_out(page)).to_have_count(0)
    page.get_by_label("Next turn").click()
    expect(ruled_out(page)).to_have_text(["food: chinese"])
    assert bars(page, "belief") == pytest.approx(live)
    expect(page.get_by_role("alert")).to_be_empty()


def test_every_value_that_is_ruled_out_is_shown_with_its_slot(visit, client, town):
    unwanted = [*(("food", food) for food in town.values("food")[:8]), ("area", "north")]
    items = ",".join(f"{slot}!={value}" for slot, value in unwanted)
    page = visit(client)
    open_log(page, {"acts": f"inform(type=restaurant,{items})"})
    assert sorted(ruled_out(page).all_text_contents()) == sorted(f"{s}: {v}" for s, v in unwanted)


def test_values_past_the_sixth_are_not_counted_as_none_of_these(visit, client, town):
    items = ",".join(f"food={food}" for food in town.values("food")[:8])
    page = visit(client)
    open_log(page, {"acts": f"inform({items})"})
    assert bars(page, "belief")["2 more"] == pytest.approx(2 / 8, abs=0.02)


@pytest.mark.parametrize(
    ("record", "notice"),
    [
        ({"acts": "inform(genre=crime)"}, "does not have: genre"),
        ({"acts": "inform(type=tandem,area=north)"}, "does not have: type=tandem."),
        ({"text": "any", "heard": "inform(=dontcare)", "act": 'inform(name="Emma")'}, "have: name=Emma"),
        ({"text": "a paperback about whales"}, "No turn holds a wish"),
    ],
)
def test_a_log_of_another_domain_gets_a_notice_each_time(visit, client, record, notice):
    page = visit(client)
    for _ in range(2):
        open_log(page, record)
        expect(page.get_by_role("alert")).to_contain_text(notice)
        page.get_by_role("button", name="Close the log").click()


def test_each_turn_names_its_own_policy_and_tracker_and_no_path(visit, site, town):
    file = min((DATA / "policies").glob("**/shared*.json"))
    page = visit(site(DialogManager(town, file, "focus")))
    say(page, "a restaurant")
    page.get_by_label("Policy").select_option("handcrafted")
    say(page, "thai food")
    for _ in range(2):
        expect(page.locator("#parts")).to_have_text("Policy: handcrafted · Tracker: focus")
        page.locator(".turn").nth(1).click()
        expect(page.locator("#parts")).to_have_text(f"Policy: {file.name} · Tracker: focus")
        page.reload()
