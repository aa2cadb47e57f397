"""The page, in a real browser. `open_page` fails on any error or request."""

from contextlib import ExitStack
from functools import partial
from itertools import product

import pytest
from playwright.sync_api import expect

from inwards_cli.graph_page import render
from inwards_cli.pyproject import table_text
from inwards_engine.views import CheckedImports, grouped, open_project, page_data
from tests.browser import cut_off_in_print, faint_texts, open_page
from tests.shop import REPOSITORY, write
from tests.tools import corpus

pytestmark = pytest.mark.external
EXAMPLE = REPOSITORY / "tests/examples/shop"
VISIT = "hash => new Promise(done => { onhashchange = done; location.hash = hash })"


@pytest.fixture
def show(browser, tmp_path):
    with ExitStack() as stack:

        def opened(project, scheme="light", **options):
            imports = (
                project
                if isinstance(project, CheckedImports)
                else CheckedImports(open_project(str(project)))
            )
            write(tmp_path, {"page.html": render(page_data(imports, **options))})
            return stack.enter_context(open_page(browser, tmp_path / "page.html", scheme))

        yield opened


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_clicks_lead_from_the_layers_to_an_import_and_its_fix(show):
    page = show(EXAMPLE)
    names = page.locator(".row .name")
    expect(names).to_have_text(["infrastructure", "application", "domain", "libraries"])
    page.locator(".count.bad", has_text="domain to infrastructure").click()
    expect(page.locator("#details")).to_contain_text("shop/domain/pricing.py:5")
    expect(page.locator("#selection ol li").first).to_be_visible()
    page.locator(".row", has_text="domain").click(position={"x": 40, "y": 20})
    expect(page.locator("#trail button")).to_have_text(["shop", "domain"])
    expect(names).to_contain_text(["pricing"])
    page.go_back()
    page.get_by_role("button", name="Matrix").click()
    page.get_by_role("button", name="application to domain: 2 imports").click()
    expect(page.locator("#selection .place")).to_have_count(2)
    page.get_by_label("Problems only").check()
    expect(page.locator("#matrix tbody th")).to_have_text(["infrastructure", "domain", "libraries"])


def test_the_keyboard_reaches_everything(show):
    page = show(EXAMPLE)
    title = page.locator("#details h2:visible")
    press = partial(press_keys, page)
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


def test_the_keyboard_gets_to_the_details_at_once_and_back_to_where_it_was(show):
    page = show(EXAMPLE)
    details, focused = page.locator("#details"), page.locator(":focus")
    press_keys(page, "Tab", "Enter")
    expect(details).to_be_focused()
    press_keys(page, "Escape", "ArrowDown", "ArrowRight", "Enter")
    expect(details).to_be_focused()
    press_keys(page, "Escape")
    arrow = "application to domain: 2 imports"
    expect(focused).to_have_attribute("aria-label", arrow)
    press_keys(page, "/", "x", "Escape")
    expect(focused).to_have_attribute("aria-label", arrow)
    press_keys(page, "Tab")
    expect(page.locator("#details :focus")).to_have_count(1)
    pair = page.locator("#summary .pair").last
    pair.focus()
    press_keys(page, "Enter", "Escape")
    expect(pair).to_be_focused()
    press_keys(page, "Escape", "d")
    expect(details).to_be_focused()


def test_the_address_holds_the_selection(show):
    page = show(EXAMPLE)
    page.locator(".count.bad", has_text="domain to infrastructure").click()
    page.reload()
    expect(page.locator("#selection h2")).to_have_text("domain → infrastructure")
    expect(page.locator(".link.selected")).to_have_count(1)
    page.go_back()
    expect(page.locator(".link.selected, #selection h2")).to_have_count(0)


def test_a_narrow_window_shows_the_details_and_the_boxes(show):
    page = show(EXAMPLE)
    page.set_viewport_size({"width": 400, "height": 600})
    page.reload()
    expect(page.locator(".row").first).to_be_in_viewport(ratio=1)
    page.locator(".count", has_text="infrastructure to application").click()
    expect(page.locator("#selection .place")).to_be_in_viewport(ratio=1)


def test_search_finds_packages_that_are_layers_and_paths(show, tmp_path):
    layers = [{"name": "core", "modules": ["app.model"]}, {"name": "rim", "modules": ["app.web"]}]
    files = {f"src/app/{name}.py": "" for name in ("model/__init__", "model/order", "web/order")}
    write(tmp_path / "p", files | {"pyproject.toml": table_text({"root": "src", "layers": layers})})
    page = show(tmp_path / "p")
    for query, name in [
        ("model", "app.model"),
        ("rim", "rim"),
        ("src/app/web/order.py:12", "app.web.order"),
        ("./src/app/model/__init__.py", "app.model"),
        (r"C:\my work\p\src\app\model\order.py", "app.model.order"),
        ("src/app/web/", "app.web"),
    ]:
        page.locator("#search").fill(query)
        page.keyboard.press("Enter")
        expect(page.locator("#summary h2")).to_have_text(name)


def test_red_numbers_count_violations_and_the_worst_pair_comes_first(show, shop):
    shop.write({"shop/application/a.py": "", "shop/infrastructure/b.py": ""})
    shop.write({"shop/domain/old.py": "import shop.application.a\nimport flask"})
    shop.run("baseline")
    shop.write({"shop/domain/new.py": "from shop.application.a import x, y, z"})
    shop.write({"shop/application/c.py": "from shop.infrastructure.b import v, w, x, y"})
    page = show(shop.root)
    assert sorted(page.locator(".count.bad text").all_text_contents()) == ["3", "4"]
    ranked = page.locator(".section", has_text="7 violations, 2 in the baseline").locator(".pair")
    expect(ranked).to_have_text(
        ["application → infrastructure4", "domain → application3", "domain → libraries1"]
    )
    page.keyboard.press("m")
    expect(page.locator(".cell.bad")).to_have_text(["4", "3"])


def test_the_page_counts_what_check_counts(show, shop):
    shop.configure(
        'rules.severity = { INW005 = "warning" }\n'
        "[tool.inwards.rules.thin-endpoint]\nmax-statements = 3"
    )
    shop.write({"shop/application/old.py": "__import__(x)"})
    shop.run("baseline")
    shop.write(
        {"shop/domain/a.py": "import flask\n__import__(x)\nfrom shop.application.old import a, b"}
    )
    said = shop.run("check").stdout
    page = show(shop.root)
    totals = page.locator("#totals .amount").all_text_contents()
    assert totals == ["3 violations", "2 warnings", "1 in the baseline"]
    assert "3 violations, 2 warnings" in said and "1 violation accepted" in said
    ranked = page.locator(".section", has_text=", ".join(totals)).locator(".pair")
    expect(ranked).to_have_text(
        [
            "domain → application2",
            "Inside domain1",
            "domain → libraries1",
            "In no module1",
            "Inside application1",
        ]
    )
    assert faint_texts(page) == []
    page.locator(".badge.bad").click()
    expect(page.locator("#selection li").first).to_contain_text("shop/domain/a.py:2INW011")
    page.locator("#selection .close").click()
    ranked.nth(3).click()
    expect(page.locator("#selection .place")).to_contain_text("pyproject.toml")


@pytest.fixture
def hub(tmp_path):
    """A package of 40 modules, each of which imports another plugin."""
    files = {f"app/plugins/hub/m{n}.py": f"import app.plugins.p{n}.api" for n in range(40)}
    files |= {f"app/plugins/p{n}/api.py": "" for n in range(40)}
    files |= {"app/plugins/hub/base.py": "import app.core", "app/core.py": ""}
    files |= {"app/plugins/user.py": "from .hub import base, m1", "pyproject.toml": ""}
    write(tmp_path / "p", files)
    return tmp_path / "p"


def test_a_package_names_what_it_imports_and_what_imports_it(show, hub):
    page = show(hub, focus="app.plugins.hub")
    imports, importers = (
        page.locator(".section", has=page.get_by_text(title, exact=True))
        for title in ("Imports", "Imported by")
    )
    assert sorted(imports.locator("h3").all_text_contents()) == ["app.plugins40", "app1"]
    names = imports.locator(".pair > :first-child").all_text_contents()
    assert sorted(names) == sorted(["core", *(f"p{n}" for n in range(40))])
    importers.get_by_role("button", name="user").click()
    expect(page.locator("#selection .place")).to_have_text(["app/plugins/user.py:1"] * 2)


def test_a_cycle_among_folded_rows_is_shown_with_its_loop_and_the_import_to_cut(show, tmp_path):
    files = {f"p/busy{n}/a.py": "import p.base.a\n" * 5 for n in range(19)}
    files |= {"p/base/a.py": "", "p/x/a.py": "import p.y.a\nimport p.y", "p/y/a.py": "import p.x.a"}
    write(tmp_path / "p", files | {"pyproject.toml": ""})
    page = show(tmp_path / "p")
    loops = page.locator(".section", has_text="1 link closes a cycle").locator("li")
    for view, mark in [("", ".link.cycle"), ("page=1", ".badge.cycle"), ("problems=1", ".link")]:
        page.evaluate(VISIT, f"by=package&{view}")
        expect(page.locator(mark)).to_have_count(1)
        expect(loops).to_have_text(["y → x → y1cut p/y/a.py:1"])
    expect(page.locator(".row .name")).to_have_text(["x", "y"])
    loops.locator("button").click()
    expect(page.locator("#selection .loop")).to_have_text("y → x → y")


def test_pages_turn_both_ways_and_the_matrix_opens_on_numbers(show, hub):
    page = show(hub, focus="app.plugins.hub")
    expect(page.locator("#hint")).to_contain_text("Imports point down")
    names = page.locator(".row .name")
    first = names.all_text_contents()
    page.locator("#next").click()
    expect(page.locator("#page")).to_have_text("Page 2 of 3")
    expect(names).not_to_have_text(first)
    page.get_by_role("button", name="Previous").click()
    expect(names).to_have_text(first)
    page.keyboard.press("m")
    expect(page.locator("#matrix .cell").nth(3)).to_be_in_viewport()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(show, shop, scheme):
    shop.write({"shop/domain/old.py": "import flask", "shop/application/a.py": "from . import b"})
    shop.run("baseline")
    shop.write({"shop/domain/new.py": "import shop.application.a"})
    shop.write({"shop/application/b.py": "from . import a"})
    page = show(shop.root, scheme)
    for view in ("", "view=matrix", "at=layer:application", "at=layer:application&view=matrix"):
        page.evaluate(VISIT, f"by=layer&{view}")
        assert faint_texts(page) == []


@pytest.mark.parametrize("view", ["map", "matrix"])
def test_print_cuts_nothing_off(show, tmp_path, view):
    files = {f"p/module_{n}.py": f"import p.module_{n + 1}" for n in range(36)}
    write(tmp_path / "p", files | {"p/module_36.py": "", "pyproject.toml": ""})
    page = show(tmp_path / "p", "dark")
    page.evaluate(VISIT, f"view={view}")
    assert cut_off_in_print(page, "#map, #matrix th, .cell, .pair") == []
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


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
    for by, at, rest in product(["layer", "context", "package"], places, options):
        page.evaluate(VISIT, f"by={by}&at={at}{rest}")
    expect(page.locator("#matrix")).to_be_visible()


def test_a_large_project_stays_small_on_screen_and_agrees_with_the_json(show):
    imports = CheckedImports(open_project(str(corpus("homeassistant"))))
    page = show(imports)
    page.keyboard.press("m")
    for edge in grouped(imports)["edges"]:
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
