"""Open a generated page in headless Chromium. Tests that do are marked `external`."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


@contextmanager
def chromium():
    """Start the Chromium on PATH. That takes a while, so share one within a module."""
    program = next(filter(None, map(shutil.which, NAMES)), None)
    assert program, f"None of {', '.join(NAMES)} is on PATH."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as it:
        yield it


@contextmanager
def open_page(browser, path, color_scheme="light", width=1280, height=800):
    """Yield a playwright page; fail at the end on any error, dialog or request that it made."""
    address = Path(path).resolve().as_uri()
    problems = []

    def on_request(route):
        if route.request.url == address:
            route.continue_()
        else:
            problems.append(f"request: {route.request.url}")
            route.abort()

    def on_console(message):
        if message.type == "error":
            problems.append(f"console: {message.text}")

    def on_dialog(dialog):
        problems.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    viewport = {"width": width, "height": height}
    with browser.new_context(color_scheme=color_scheme, viewport=viewport, offline=True) as context:
        context.route("**/*", on_request)
        page = context.new_page()
        page.on("console", on_console)
        page.on("dialog", on_dialog)
        page.on("pageerror", lambda error: problems.append(f"script: {error}"))
        page.goto(address)
        yield page
    assert not problems, "\n".join(problems)
