import os

import pytest

from tests.browser.driver import CHROMIUM, Visitor, chromium, serve


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser):
    """A server that tests share. For a fresh one of your own, use `fresh_server` or `driver.serve`."""
    with serve() as running:
        yield running


@pytest.fixture
def fresh_server(browser):
    """A server that has answered no visitor yet."""
    with serve() as running:
        yield running


@pytest.fixture
def visit(browser, request):
    """visit("/solvers") opens a page of the shared server as a new Visitor; a whole URL opens that."""
    visitors = []

    def open_page(address="/", **screen):
        url = address if "://" in address else request.getfixturevalue("server").url + address
        visitors.append(Visitor(browser, url, **screen))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.leave()
