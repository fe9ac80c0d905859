"""Each module shares one Chromium. Each test has a session and a site of its own."""

import pytest

from tests.browser.driver import Agent, open_client
from tests.support.site import serve


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("browser")


@pytest.fixture(scope="module")
def options():
    """The module's `[browser]` table."""
    return {}


@pytest.fixture(scope="module")
def client(folder, options):
    with open_client(folder, **options) as client:
        yield client


@pytest.fixture
def site():
    with serve() as site:
        yield site


@pytest.fixture
def agent(client, site):
    with client.open_browser() as session:
        yield Agent(session, site)
