"""The page, in a real browser. `open_page` fails on any error or request."""

from contextlib import ExitStack
from itertools import product

import pytest
from playwright.sync_api import expect

from inwards_cli.graph_page import render
from inwards_cli.pyproject import table_text
from inwards_engine.views import Atlas, grouped, open_project, page_data
from tests.browser import chromium, open_page
from tests.shop import REPOSITORY, write
from tests.tools import corpus

pytestmark = pytest.mark.external
EXAMPLE = REPOSITORY / "tests/examples/shop"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    with ExitStack() as stack:

        def opened(project, scheme="light", **options):
            atlas = project if isinstance(project, Atlas) else Atlas(open_project(str(project)))
            write(tmp_path, {"page.html": render(page_data(atlas, **options))})
            return stack.enter_context(open_page(browser, tmp_path / "page.html", scheme))

        yield opened


def test_clicks_lead_from_the_layers_to_an_import_and_its_fix(show):
    page = show(EXAMPLE)
    names = page.locator(".row .name")
    expect(names).to_have_text(["infrastructure", "application", "domain", "libraries"])
    page.locator(".count.bad", has_text="domain to infrastructure").click()
    expect(page.locator("#details")).to_contain_text("shop/domain/pricing.py:5")
    expect(page.locator("#details ol li").first).to_be_visible()
    page.locator(".row", has_text="domain").click(position={"x": 40, "y": 20})
    expect(page.locator("#trail button")).to_have_text(["shop", "domain"])
    expect(names).to_contain_text(["pricing"])
    page.go_back()
    page.get_by_role("button", name="Matrix").click()
    page.get_by_role("button", name="application to domain: 2 imports").click()
    expect(page.locator("#details .place")).to_have_count(2)
    page.get_by_label("Problems only").check()
    expect(page.locator("#matrix tbody th")).to_have_text(["infrastructure", "domain", "libraries"])


def test_the_keyboard_reaches_everything(show):
    page = show(EXAMPLE)
    title = page.locator("#details h2")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("ArrowDown", "ArrowDown", "ArrowRight", "Enter")
    expect(title).to_have_text("application → domain")
    press("Escape", "ArrowDown", "Enter")
    expect(title).to_have_text("domain")
    press("/", *"pric", "Enter")
    expect(title).to_have_text("shop.domain.pricing")
    press("Escape")
    expect(title).to_have_text("domain")
    press("m")
    expect(page.locator("#matrix th button:focus")).to_be_visible()
    press("ArrowRight", "Enter")
    expect(title).to_contain_text("→")


def test_the_theme_follows_the_system_until_it_is_switched(show):
    page = show(EXAMPLE, "dark", focus="shop.domain")
    expect(page.locator("#details h2")).to_have_text("shop.domain")
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 17, 22)")
    page.locator("#theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")


def test_names_stay_text(show, tmp_path):
    name = "</script><img src=x onerror=alert(1)><!--"
    layers = [{"name": name, "modules": ["a"]}, {"name": "__proto__", "modules": ["b"]}]
    config = f'[project]\nname = "</title><b>"\n{table_text({"layers": layers})}'
    write(tmp_path / "p", {"pyproject.toml": config, "a/<i>&#.py": "import b", "b.py": ""})
    page = show(tmp_path / "p")
    expect(page.locator("h1")).to_have_text("</title><b>")
    expect(page.locator("#details")).to_contain_text(f'Layer "{name}"')
    page.locator(".chip", has_text="<i>&#").click()
    expect(page.locator("#details h2")).to_have_text("a.<i>&#")
    expect(page.locator("img")).to_have_count(0)


def test_every_view_of_every_part_draws(show, tmp_path):
    files = {f"p/m{n}/a.py": f"import p.m{n // 2}.a, p.gone, os, flask" for n in range(40)}
    layers = [{"name": "none", "modules": []}, {"name": "few", "modules": ["p.m9"]}]
    table = {"layers": layers, "contexts": [{"name": "c", "modules": ["p.m3"]}]}
    write(tmp_path / "p", files | {"pyproject.toml": table_text(table), "alone.py": ""})
    page = show(tmp_path / "p")
    places = ["", "layer:none", "layer:few", "context:c", "/p.m1.a", "/p.gone", "/alone", "/no"]
    places += ["libraries:libraries", "libraries:libraries/os", "rest:in no layer"]
    options = ["", "&problems=1", "&libraries=1&page=7", "&view=matrix&problems=1"]
    visit = "hash => new Promise(done => { onhashchange = done; location.hash = hash })"
    for by, at, rest in product(["layer", "context", "package"], places, options):
        page.evaluate(visit, f"by={by}&at={at}{rest}")
    expect(page.locator("#matrix")).to_be_visible()


def test_a_large_project_stays_small_on_screen_and_agrees_with_the_json(show):
    atlas = Atlas(open_project(str(corpus("homeassistant"))))
    page = show(atlas)
    page.keyboard.press("m")
    for edge in grouped(atlas)["edges"]:
        if edge["imports"] > 1000:
            said = f"{edge['from']} to {edge['to']}: {edge['imports']:,} imports"
            expect(page.locator(f'.cell[aria-label^="{said}"]')).to_have_count(1)
    page.locator("#matrix th button", has_text="components").click()
    expect(page.locator("#details h2")).to_have_text("homeassistant.components")
    page.keyboard.press("m")
    expect(page.locator("#caption")).to_contain_text("left out")
    first = page.locator(".row .name").all_text_contents()
    assert len(first) < 25
    page.locator(".row.rest", has_text="show next").click()
    expect(page.locator(".row .name")).not_to_have_text(first)
    page.locator("#details .pair").first.click()
    assert page.locator("*").count() < 5000
