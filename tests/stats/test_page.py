"""`--format html`."""

import pytest

from tests.browser import cut_off_in_print, faint_texts, open_page
from tests.shop import write
from tests.stats.logs import edit, encoded, lifelike_log, moment, stop, write_log

MARKUP = '<img src=x onerror="alert(1)">żółć{{ 1 }}'
DAY = 24 * 3600


@pytest.mark.parametrize(
    ("span", "unit"), [(0, "hour"), (3 * DAY, "day"), (90 * DAY, "week"), (900 * DAY, "4 weeks")]
)
def test_the_trend_picks_its_step(tmp_path, stats, span, unit):
    write_log(tmp_path, [edit("x"), edit(at=moment(span))])
    assert f"Per {unit}." in stats(".", "--format", "html")


def test_the_page_is_ascii_and_text_stays_text(tmp_path, stats):
    write_log(tmp_path, [edit("x", MARKUP, codes=[MARKUP])] * 2)
    page = stats(".", "--format", "html")
    assert page.startswith("<!DOCTYPE html>") and page.isascii()
    assert "<img" not in page and page.count("&lt;img") == 3


@pytest.fixture
def show(browser, tmp_path, stats):
    def opened(*arguments, **options):
        write(tmp_path, {"report.html": stats(*arguments, "--format", "html")})
        return open_page(browser, tmp_path / "report.html", **options)

    return opened


def cells(page, rows):
    texts = [row.locator("th, td").all_inner_texts() for row in page.locator(rows).all()]
    return [[" ".join(text.split()) for text in row] for row in texts]


@pytest.mark.external
def test_the_page_shows_the_figures(tmp_path, show):
    lines = [edit("x"), edit(), edit("y", MARKUP), edit("y", MARKUP), edit("y", MARKUP)]
    later = [edit("z", "b.py", durationMs=100, at=moment(2 * DAY)), stop("z", at=moment(2 * DAY))]
    write_log(tmp_path, lines + later)
    with show(".") as page:
        assert page.locator(".headline strong").all_inner_texts() == ["33%", "50", "20 ms"]
        assert page.locator(".verdict").all_inner_texts() == ["Not met", "Met", "Met"]
        assert page.locator("#fixed circle").all_text_contents() == [
            "Sep 01, 2026: 50% (9% to 91%)",
            "Sep 03, 2026: 0% (0% to 79%)",
        ]
        rule = "INW001 layer-dependency"
        assert cells(page, "#rules tbody tr")[0][:3] == [rule, "1 of 3", "33% (6% to 79%)"]
        assert page.locator(".histogram .count").all_text_contents() == ["5", "1"]
        assert page.locator(".histogram .slow").count() == 1
        assert cells(page, "#stuck tbody tr") == [
            [MARKUP, rule, "1 of 1", "2", "2"],
            ["b.py", rule, "1 of 1", "0", "0"],
        ]


@pytest.mark.external
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_partners_in_light_and_dark_wide_and_narrow(tmp_path, show, scheme, width):
    write(tmp_path, {f"{name}.jsonl": encoded(lifelike_log(300, name)) for name in "ab"})
    with show("--from", "a.jsonl", "b.jsonl", color_scheme=scheme, width=width) as page:
        assert [row[0] for row in cells(page, "#partners tr")] == ["Partner", "a", "b", "Pooled"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        red = page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (red < 128) == (scheme == "dark")


@pytest.mark.external
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_partner_that_misses_a_target_is_marked_though_the_pool_meets_it(tmp_path, show, scheme):
    good = [edit(found, f"{name}.py") for name in "abcdefghi" for found in (name, "")]
    poor = [edit("x", durationMs=300)] * 2
    write(tmp_path, {"good.jsonl": encoded(good), "poor.jsonl": encoded(poor)})
    with show("--from", "good.jsonl", "poor.jsonl", color_scheme=scheme) as page:
        assert page.locator(".verdict").all_inner_texts() == ["Met"] * 3
        for card, count in {"#fixed": 1, "#violations": 0, "#latency": 1}.items():
            assert page.inner_text(card).count('Not met by 1 of 2 partners: "poor"') == count
        marked = [[c for c in row if "Not met" in c] for row in cells(page, "#partners tbody tr")]
        assert marked == [[], ["0% (0% to 79%) Not met", "300 ms Not met"]]
        assert faint_texts(page) == []


@pytest.mark.external
def test_print_cuts_no_table(tmp_path, show):
    logs = {f"{name * 12}.jsonl": encoded(lifelike_log(900, name)) for name in ("acme", "b")}
    write(tmp_path, logs)
    with show("--from", *logs) as page:
        assert cut_off_in_print(page, "th, td, .verdict") == []


@pytest.mark.external
@pytest.mark.parametrize("options", [[], ["--until", "2020-01-01"]])
def test_an_empty_log_is_no_good_news(tmp_path, show, options):
    write_log(tmp_path, [edit("x"), edit()] if options else [])
    with show(".", *options) as page:
        assert page.locator(".verdict").all_inner_texts() == ["No data"] * 3
        assert page.locator("#rules p, #stuck p").all_inner_texts() == ["No data."] * 2
        assert "nothing to judge" in page.inner_text("header")
        assert ("run-log = true" in page.inner_text("header")) == (not options)


@pytest.mark.external
def test_the_browser_helper_notices_faint_and_cut_text(tmp_path, browser):
    text = '<p style="color:#777">faint</p><p style="color:#767676;width:900px">wide</p>'
    write(tmp_path, {"page.html": text})
    with open_page(browser, tmp_path / "page.html") as page:
        assert faint_texts(page) == ["faint: 4.48"]
        assert cut_off_in_print(page, "p") == ["wide"]


@pytest.mark.external
@pytest.mark.parametrize("fault", ['<img src="other.png">', "<script>missing()</script>"])
def test_the_browser_helper_notices_faults(tmp_path, browser, fault):
    write(tmp_path, {"page.html": fault})
    with pytest.raises(AssertionError), open_page(browser, tmp_path / "page.html"):
        pass
