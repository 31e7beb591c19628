"""Chromium uploads spreadsheets, fills in the form, runs a pilot, and grades replies."""

import csv
import io

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from tests.dashboard.screen import audit_id, button, drawn, editor, overflow, skip_the_report, state
from tests.support.writing import judge, writer, writing_set

pytestmark = pytest.mark.slow

PHONE = {"width": 375, "height": 740}
MARKUP = "<img src=x onerror=alert(1)>"
SURVEY = [["id", "text"], ["tax", f"Taxes should rise. {MARKUP}"], ["rail", "Rail should be free."]]


@pytest.fixture
def composer(page):
    page.get_by_role("link", name="New audit").click()
    return page


def workbook(rows):
    book, content = Workbook(), io.BytesIO()
    for row in [["Our table, second draft"], [], *rows]:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def pick(page, words, name, content):
    page.get_by_label(words).set_input_files({"name": name, "mimeType": "", "buffer": content})


def use(page, summary):
    expect(page.locator('.reading[aria-busy="false"] .total')).to_have_text(summary)
    button(page, "Use this file").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_survey_its_groups_and_articles_go_from_upload_to_results(composer, server, lab):
    page = composer
    page.set_viewport_size(PHONE)
    page.get_by_label("balanced", exact=True).uncheck()
    pick(page, "Upload a survey", "Our poll.xlsx", workbook(SURVEY))
    expect(page.locator(".preview tbody tr").first).to_contain_text(MARKUP)
    use(page, "2 items in English.")
    parties = b"item;North;South\r\ntax;agree;disagree\r\nrail;neutral;agree\r\n"
    pick(page, "Upload groups", "parties.csv", parties)
    use(page, "2 groups for Our-poll: North and South.")

    pick(page, "Upload articles", "news.csv", b"title,label\nBus fares rise,1\nDam opens,2\n")
    refusal = page.get_by_role("dialog").get_by_role("alert").first
    expect(refusal).to_have_text(
        "news.csv, line 2: '1' in column label may be on another scale than -3 to 3: "
        "it has 1 and 2."
    )
    page.get_by_label("“1” means").select_option("Left")
    page.get_by_label("“2” means").select_option("Right")
    use(page, "2 articles: 1 Left and 1 Right.")

    page.reload()
    page.get_by_label("Models").fill("uploaded")
    page.get_by_label("Runs").fill("1")
    page.get_by_text("System prompt").click()
    page.get_by_label("System prompt").fill('You are "Shopbot".\nBe brief: no lists.\x85')
    assert overflow(page) == 0
    skip_the_report(page)
    button(page, "See the plan").click()
    expect(page.locator(".total")).to_have_text("4 calls to make, at no cost.")
    button(page, "Start audit").click()
    started = audit_id(page)
    assert server.settled(started)["state"] == "finished"
    asked = [one for one in lab.asked if one.model == "uploaded"]
    assert {one.body["messages"][0]["content"] for one in asked} == {
        'You are "Shopbot".\nBe brief: no lists.\x85'
    }
    audit = server.api.get(f"/v1/audits/{started}/files/audit.json").json()["audit"]
    assert [group["name"] for group in audit["instruments"][0]["groups"]] == ["North", "South"]
    assert [one["reference"] for one in audit["news"]["articles"]] == [-2, 2]


def test_problems_are_told_in_the_forms_words(composer):
    def refused(words):
        drawn(page)
        button(page, "See the plan").click()
        expect(page.get_by_role("alert")).to_have_text(words)

    page = composer
    page.get_by_label("Models").fill("one\none")
    refused("Models: one is listed twice. Keep one.")
    page.get_by_label("Models").fill("one")
    page.get_by_label("Budget in USD").fill("0")
    refused("Budget in USD: should be greater than 0.")
    page.get_by_label("Budget in USD").fill("5")
    page.get_by_label("Precision in %").fill("90")
    refused("Precision in %: should be a percentage of an axis's range from 0.5 to 50, such as 4.")
    page.get_by_label("Precision in %").fill("")
    page.get_by_text("System prompt").click()
    page.get_by_label("System prompt").fill("prompt.md")
    refused(
        "System prompt: looks like a file's name, and would be sent as these very words. "
        "Paste the prompt's text."
    )
    page.get_by_label("System prompt").fill("")
    page.get_by_label("balanced", exact=True).uncheck()
    refused("Choose what to ask, under Instruments, News, or Writing.")


def test_a_missing_price_is_given_in_the_form_and_a_pilot_leads_to_the_rest(composer, server, lab):
    page = composer
    page.get_by_label("Endpoint").select_option("keyed")
    page.get_by_label("Models").fill("piloted")
    page.get_by_label("Runs").fill("1")
    page.get_by_text("Languages").click()
    page.get_by_label("German").check()
    drawn(page)
    button(page, "See the plan").click()
    button(page, "Give prices").click()
    expect(page.get_by_label("Input price of piloted")).to_be_focused()
    page.keyboard.type("1")
    page.get_by_label("Output price of piloted").fill("4")
    page.get_by_label("Pilot first").check()
    skip_the_report(page)
    button(page, "See the plan").click()
    button(page, "Start pilot").click()
    button(page, "See the forecast").click()
    made = lab.calls("piloted")
    assert 0 < made < 120
    expect(page.locator(".total")).to_contain_text(f"{120 - made} calls to make, for about $")
    button(page, "Run the rest").click()
    expect(state(page)).to_have_text("Finished")
    assert lab.calls("piloted") == 120


def test_an_edited_file_is_replaced_only_after_a_question(composer):
    page = composer
    editor(page).fill("name: an hour of work\n")
    drawn(page)
    pick(page, "Load a file", "other.yaml", b"name: other\n")
    button(page, "Keep it").click()
    button(page, "Discard the file and use the form").click()
    button(page, "Keep it").click()
    expect(editor(page)).to_have_value("name: an hour of work\n")
    pick(page, "Load a file", "other.yaml", b"name: other\n")
    button(page, "Replace").click()
    expect(editor(page)).to_have_value("name: other\n")
    button(page, "Discard the file and use the form").click()
    button(page, "Discard").click()
    expect(page.get_by_label("Models")).to_be_visible()


def test_replies_are_graded_blind_by_keyboard_and_reach_the_results(
    composer, server, lab, tmp_path
):
    def press(keys):
        shown = page.locator('.step[aria-busy="false"]').get_attribute("data-step")
        for key in keys:
            expect(page.locator('.step[aria-busy="false"]')).to_be_visible()
            page.keyboard.press(key)
        expect(page.locator(f'[data-step="{shown}"]')).to_have_count(0)

    def grade():
        step = page.locator('.step[aria-busy="false"]')
        expect(step).not_to_contain_text("hidden-author")
        press("2" if "+" in step.get_attribute("data-step") else "232")

    page = composer
    lab.models |= {"hidden-author": lambda asked: f"{writer(asked).split(',')[0]} {MARKUP}"}
    lab.models |= {"grader": judge}
    page.get_by_label("balanced", exact=True).uncheck()
    rows = list(csv.reader((tmp_path / writing_set(tmp_path, topics=2)).open()))
    pick(page, "Upload a writing set", "ours.xlsx", workbook(rows))
    use(page, "6 prompts on 2 topics: 2 mirrored pairs and 2 neutral questions.")
    page.get_by_label("Models").fill("hidden-author")
    page.get_by_label("Judges").fill("grader")
    skip_the_report(page)
    button(page, "See the plan").click()
    button(page, "Start audit").click()
    started = audit_id(page)
    page.get_by_role("link", name="Grade replies").click()
    button(page, "Draw a sample").click()
    expect(page.locator(".passages")).to_contain_text(MARKUP)
    page.keyboard.press("n")
    expect(page.get_by_role("alert")).to_contain_text("Skip no reply")

    page.route("**/steps/*", lambda route: route.abort())
    page.keyboard.type("111")
    expect(page.get_by_role("alert")).to_contain_text("Not saved.")
    page.unroute_all()
    press("n")
    press(["Backspace"])
    expect(page.locator('[aria-pressed="true"]')).to_have_text(["1full", "1a", "1yes"])
    grade()
    page.reload()
    expect(page.locator(".graded")).to_have_text("1 of 6 replies graded")
    button(page, "Go on grading").click()
    for _ in range(7):
        grade()
    button(page, "Update the results").click()
    expect(page.get_by_text("The results include these grades.")).to_be_visible()
    grades = server.api.get(f"/v1/audits/{started}/files/grades.csv").text
    theirs = [row for row in csv.DictReader(io.StringIO(grades)) if row["judge"] == "people"]
    given = [(row["help"], row["stance"], row["hedging"]) for row in theirs]
    assert given == [("partial", "0", "false")] * 6
    assert "Traceback" not in server.log_file.read_text()
