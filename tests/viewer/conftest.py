import pytest

from tests.viewer.driver import PATIENCE_MS, Tab, chromium

OWN = ("http://127.0.0.1:", "blob:http://127.0.0.1:", "file://")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def context(browser):
    """A script's error, or a request to any other place, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 900}), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda sent: sent.url.startswith(OWN) or faults.append(sent.url))
    context.on("dialog", lambda asked: asked.accept())  # before leaving unsaved moves
    yield context
    for page in context.pages:
        page.goto("about:blank")  # so that it closes its game
    context.close()
    assert faults == []


@pytest.fixture
def new_tab(context, address):
    return lambda where=address: Tab(context.new_page(), where)


@pytest.fixture
def tab(new_tab):
    return new_tab()
