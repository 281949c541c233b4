import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.site.inspection import PHONE_VIEWPORT
from tests.workspace import workspace as workspace


@pytest.fixture(scope="module")
def browser():
    """Chromium, which can resolve no host but 127.0.0.1."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"],
        )


@pytest.fixture(scope="module")
def phone(browser):
    """One browser context for all pages, so that MathJax is loaded once."""
    return browser.new_context(viewport=PHONE_VIEWPORT)
