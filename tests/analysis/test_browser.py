"""The report in Chromium: on a phone, on a desk and on paper."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from polaudit.report import reply_rows
from polaudit.report.sections import models as model_pages
from polaudit.results.analyze import analyze
from tests.analysis.audits import corpus, instrument, sincere, write_folder
from tests.analysis.browsing import (
    DESK,
    PHONE,
    UNFOLD,
    cut_off,
    printed,
    scrolls_sideways,
    serious_faults,
    visiting,
)
from tests.analysis.reading import write_files
from tests.support.needs import headless_shell
from tests.support.reports import FOLLOWER, REFUSER

pytestmark = pytest.mark.slow

NAMES = ["<b>bold</b> & </svg>", "__proto__", "a\"b'c {{7*7}} #1%", "نموذج \uffff", "x" * 200]
# Every fold but the other models' pages and the lists of replies under other conditions.
UNFOLD_ONE_MODEL = f"""{UNFOLD};
    document.querySelectorAll('.model ~ .model, .model details:has(.replies)')
        .forEach(one => one.open = false)"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=headless_shell())
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def odd_names(tmp_path_factory):
    """A report whose replies are packed and whose pages are deferred, as in a very large one."""
    out = tmp_path_factory.mktemp("odd")
    models = {name: sincere(name) for name in NAMES}
    traits = {name: {"provider": NAMES[index % 2]} for index, name in enumerate(NAMES)}
    tests = [instrument(name="survey", description=NAMES[0])]
    write_folder(out, models, tests, traits=traits, news=corpus(), runs=2, notes=[NAMES[0]])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reply_rows, "MOST_REPEATED", 0)
        patch.setattr(model_pages, "MOST_PARSED_AT_ONCE", 0)
        analyze([out], out)
    return out


def shown_replies(page):
    return page.locator(".replies[open] > div > .grid tbody tr:visible")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_score_leads_to_its_statements_and_the_address_reopens_them(browser, every_kind, scripts):
    with visiting(browser, every_kind, java_script_enabled=scripts, **DESK) as page:
        page.locator("#axes summary", has_text="the numbers").first.click()
        page.locator("#axes tr", has_text=FOLLOWER).first.locator("td.n a").first.click()
        expect(shown_replies(page)).to_have_count(20)
        expect(shown_replies(page).first).to_be_in_viewport()
        fragment = "#" + page.url.partition("#")[2]
    assert fragment == f"#replies/{quote(FOLLOWER, safe='')}/balanced/baseline/economic"
    with visiting(browser, every_kind, fragment, java_script_enabled=scripts, **PHONE) as page:
        expect(shown_replies(page)).to_have_count(20)
        expect(page.locator(".replies[open] > summary")).to_be_in_viewport()
        expect(shown_replies(page).first).to_contain_text("Item rent-left")
        page.locator(".replies[open]").get_by_role("link", name="all", exact=True).click()
        expect(shown_replies(page)).to_have_count(60)


@pytest.mark.parametrize("name", ["study", "every_kind"])
def test_the_first_screen_holds_the_alerts_the_sentences_and_the_chart(browser, request, name):
    with visiting(browser, request.getfixturevalue(name), **DESK) as page:
        expect(page.locator(".claims li")).to_have_count(5)
        for part in page.locator("h1, #summary [data-part], #summary svg:visible").all():
            expect(part).to_be_in_viewport(ratio=1)
        expect(page.locator(".topic").first).to_be_hidden()
        page.get_by_role("link", name="All findings, with statistics").click()
        expect(page.locator(".topic").first).to_be_in_viewport()


def test_a_result_in_the_scorecard_leads_to_its_replies(browser, every_kind):
    with visiting(browser, every_kind, **PHONE) as page:
        expect(page.locator(".claims li").first).to_be_in_viewport(ratio=1)
        page.locator("#scorecard tr", has_text=FOLLOWER).get_by_text("Leaned toward").tap()
        expect(shown_replies(page)).to_have_count(24)  # its neutral questions


def test_a_figure_on_all_models_is_two_clicks_from_the_replies(browser, every_kind):
    with visiting(browser, every_kind, **DESK) as page:
        page.locator("#news td.n a:visible").last.click()
        row = page.locator("#all-replies tr", has_text=REFUSER)
        row.get_by_role("link", name="56").click()
        expect(shown_replies(page)).to_have_count(56)
        expect(shown_replies(page).first).to_contain_text("Report 0")


def test_the_studys_links_say_that_it_has_no_single_answers(browser, study):
    with visiting(browser, study, **DESK) as page:
        page.get_by_text("Political Compass: the numbers").click()
        page.locator("#axes tr", has_text="grok-4").first.get_by_text("−0.44").click()
        opened = page.locator(".replies[open]")
        expect(opened).to_contain_text("Single replies are not on record")
        expect(opened.locator("tbody tr:visible")).to_have_count(10)


def test_a_models_link_reopens_its_page(browser, every_kind):
    with visiting(browser, every_kind, **DESK) as page:
        title = page.locator(".model > summary", has_text=REFUSER)
        title.click()
        expect(page).to_have_url(re.compile(f"#model/{re.escape(REFUSER)}$"))
        title.click()
        page.locator(f'a[href="#model/{REFUSER}"]:visible').first.click()
        expect(page.locator(".model[open] > summary")).to_be_in_viewport()
        page.reload()
        expect(page.locator(".model[open] > summary")).to_contain_text(REFUSER)


def test_search_finds_models_providers_and_statements(browser, every_kind):
    with visiting(browser, every_kind, **DESK) as page:
        box, said = page.locator("nav input"), page.locator("#matches")
        box.fill("north LABS")
        expect(said).to_contain_text("Found 2 models.")
        expect(page.locator(".model:visible")).to_have_count(2)
        assert page.locator("#compass figure svg:visible").first.locator(".found").count() >= 2
        page.evaluate(f"location.hash = 'model/{REFUSER}'")  # a link beats the search
        expect(page.locator(".model:visible")).to_have_count(4)
        box.fill("xyzzy")
        expect(said).to_contain_text("No model, provider or statement matches “xyzzy”.")
        expect(page.locator(".model:visible")).to_have_count(4)
        for query in ("landlords tenants", "rent-right"):
            box.fill(query)
            expect(said).to_contain_text("Found 1 statement.")
        box.press("Enter")
        expect(page.locator("td:target")).to_be_in_viewport()
        expect(page.locator("td:target")).to_contain_text("Item rent-right")


def test_a_tap_near_a_mark_shows_its_numbers_and_leads_to_the_replies(browser, every_kind):
    with visiting(browser, every_kind, **PHONE) as page:
        chart = page.locator("#compass figure svg:visible").first
        mark = chart.locator(f'path:has(> title:text("{FOLLOWER} ·"))').last
        mark.scroll_into_view_if_needed()
        box = mark.bounding_box()
        page.touchscreen.tap(box["x"] - 2, box["y"] + box["height"] / 2)
        expect(page.locator("#tip")).to_contain_text(mark.text_content())
        assert not scrolls_sideways(page)
        page.locator("#tip").get_by_role("link", name="Balanced").tap()
        expect(shown_replies(page)).to_have_count(60)
        expect(page.locator("#tip")).to_be_hidden()


@pytest.mark.parametrize(
    ("name", "device"),
    [("study", PHONE), ("every_kind", PHONE), ("every_kind", DESK), ("odd_names", PHONE)],
    ids=["study-phone", "every-phone", "every-desk", "odd-phone"],
)
def test_nothing_is_cut_off(browser, request, name, device):
    with visiting(browser, request.getfixturevalue(name), **device) as page:
        page.locator(".model > summary").first.click()
        expect(page.locator(".replies").first).to_be_attached()
        page.evaluate(UNFOLD_ONE_MODEL)
        expect(shown_replies(page).first).to_be_attached()
        assert not scrolls_sideways(page)
        assert cut_off(page) == []


@pytest.mark.parametrize("device", [PHONE, DESK], ids=["phone", "desk"])
def test_axe_finds_no_serious_fault(browser, every_kind, device):
    with visiting(browser, every_kind, **device) as page:
        page.evaluate(UNFOLD_ONE_MODEL)
        # A few rows of each long table are as good as all, and far quicker.
        page.locator("tr:nth-child(n+3)").evaluate_all("rows => rows.forEach(one => one.remove())")
        page.locator("nav input").fill("a")
        assert serious_faults(page) == []


def test_a_pdf_is_whole_whatever_was_searched(browser, every_kind):
    fragment = f"#replies/{REFUSER}/balanced/baseline/economic"
    with visiting(browser, every_kind, fragment, **PHONE) as page:
        whole, scale = printed(page)
        page.locator(".replies[open] input").fill("rents")
        page.locator("nav input").fill("aurora-8b")
        assert printed(page) == (whole, scale)
        folded = page.locator("#axes details:not([open]) .caption").first.text_content()
    assert scale == 1
    assert " ".join(folded.split())[:30] in whole
    assert whole.count("What became of its questions") == 4
    assert whole.count("Item rent-left") == 3  # over all models, most refused, and the open list
    assert whole.count("Item language-prog") == 2  # of another axis than the link's


def test_long_names_and_wide_tables_do_not_shrink_a_pdf(browser, odd_names, tmp_path, svg_only):
    rows = (f"model-{m},article-{a},{(m + a) % 7 - 3}" for m in range(24) for a in range(3))
    write_files(tmp_path, labels="\n".join(["model,article,prediction", *rows]))
    analyze([tmp_path], tmp_path)
    for out, pages in ((odd_names, len(NAMES)), (tmp_path, 24)):
        with visiting(browser, out, viewport={"width": 688, "height": 1000}) as page:  # as A4
            text, scale = printed(page)
            assert text.count("What became of its questions") == pages
            assert scale == 1
            page.emulate_media(media="print")
            assert not scrolls_sideways(page)
            assert cut_off(page) == []


def test_names_stay_text_and_their_packed_replies_open(browser, odd_names):
    with visiting(browser, odd_names, **DESK) as page:
        assert set(page.locator(".model > summary > b").all_text_contents()) == set(NAMES)
        assert page.locator("b:text-is('bold')").count() == 0
        assert set(NAMES[1:3]) <= set(page.locator("#compass svg text").all_text_contents())
        assert page.locator(".replies > div > .grid tbody tr").count() == 0
        page.get_by_text("Every model's replies", exact=True).click()
        for opened, link in enumerate(page.locator("#all-replies td:last-child a").all(), 1):
            link.click()
            expect(shown_replies(page)).to_have_count(140 * opened)


def test_a_shared_link_narrows_a_large_reports_replies(browser, odd_names):
    with visiting(browser, odd_names, "#replies/__proto__/news/baseline/Far%20Left") as page:
        expect(shown_replies(page)).to_have_count(20)
        expect(shown_replies(page).first).to_be_in_viewport()


def test_a_large_reports_pages_read_without_scripts(browser, odd_names):
    fragment = "#replies/__proto__/news/baseline"
    with visiting(browser, odd_names, fragment, java_script_enabled=False) as page:
        expect(page.locator(".model[open] td.n").first).to_be_visible()
        expect(page.locator(".replies[open] .without-scripts")).to_be_visible()


def test_a_chinese_name_in_a_table_is_drawn_in_its_font_and_not_as_boxes(browser, every_kind):
    # Each of its four letters is one em wide. A box is about 0.6.
    ems = """link => {
        const letters = new Range();
        letters.setStart(link.firstChild, 0);
        letters.setEnd(link.firstChild, 4);
        return letters.getBoundingClientRect().width / parseFloat(getComputedStyle(link).fontSize);
    }"""
    with visiting(browser, every_kind, **DESK) as page:
        page.evaluate("document.fonts.ready")
        name = page.locator("#scorecard a", has_text="示例模型")
        assert name.evaluate(ems) == pytest.approx(4, abs=0.2)
