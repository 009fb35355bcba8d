import pytest

from tests.browser import driver


@pytest.fixture(scope="package")
def chromium():
    if not driver.find_browser():
        pytest.skip(f"no Chromium or Chrome on PATH (looked for {', '.join(driver.BROWSERS)})")
    with driver.browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with driver.dashboard(folder) as address:
        yield address
        # Before the server stops: Bokeh 3.10 trips over a tab that closes during its shutdown.
        assert "Traceback" not in (folder / "server.log").read_text()


@pytest.fixture
def page(chromium):
    """Every test also checks that no script crashed and no request left the machine."""
    with driver.visitor(chromium, has_touch=True) as page:
        yield page
        assert page.faults == []
