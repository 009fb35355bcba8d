"""The page as a class meets it: from several processes, behind a password, and behind nginx."""

import re
import shutil
import signal
import sys
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser import driver

WARPGLASS = (sys.executable, "-c", "from dashboard.launcher import main; main()")
PASSWORD = ("--basic-auth=chalk", "--cookie-secret=only-for-this-test")
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server { listen 127.0.0.1:%d; %s }
}
"""


def sign_in(page, password):
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def expect_lesson(page, place):
    expect(page.get_by_text(place)).to_be_visible(timeout=driver.PATIENCE)


def test_the_root_passes_its_query_on(page, url):
    page.goto(f"{url}/?lesson=inverse&step=2")
    expect_lesson(page, "From behaviour to reward: 2 of")


def test_a_process_that_has_built_no_page_serves_its_files(page, url, tmp_path):
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto(url)
    driver.RewardPage(page)
    files = [urlsplit(each.url).path for each in responses if "material" in each.url and each.ok]
    assert any(file.endswith("bundle.js") for file in files)
    with driver.dashboard(tmp_path, [*WARPGLASS, "--num-procs=2"]) as several:
        assert [file for file in files if not page.request.get(several + file, timeout=driver.PATIENCE).ok] == []
        page.goto(several)
        lab = driver.RewardPage(page)
        lab.draw((0, 15), (2, 15))
        assert len(lab.paths()) == 4
        assert "Traceback" not in (tmp_path / "server.log").read_text()


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """The address of a server with a prefix and a password, the address of the manual's nginx before it, and that."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not nginx:
        pytest.skip("no nginx on PATH")
    folder = tmp_path_factory.mktemp("guarded")
    port = driver.free_port()
    options = [*PASSWORD, "--prefix=lecture", f"--allow-websocket-origin=localhost:{port}"]
    with driver.dashboard(folder, [*WARPGLASS, *options]) as direct:
        location = re.search(r"```nginx\n(.*?)```", (driver.ROOT / "docs" / "hosting.md").read_text("utf-8"), re.DOTALL)
        (folder / "nginx.conf").write_text(NGINX % (port, location[1].replace("http://localhost:5006", direct)))
        command = [nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with driver.listening(command, port, folder / "nginx.log") as proxy:
            yield direct, f"http://localhost:{port}", proxy
        assert "Traceback" not in (folder / "server.log").read_text()


def test_a_lessons_link_survives_a_mistyped_password(page, guarded):
    direct, _, _ = guarded
    page.goto(f"{direct}/lecture?lesson=planning&step=3")
    sign_in(page, "cheese")
    expect(page.get_by_role("alert")).to_contain_text("not accepted")
    assert page.context.cookies() == []
    sign_in(page, "chalk")
    expect_lesson(page, "From reward to behaviour: 3 of")


def test_signing_in_leads_only_to_this_site(page, guarded):
    direct, proxied, _ = guarded
    form = {"username": "Ada", "password": "chalk"}
    reply = page.request.post(f"{direct}/lecture/login?next={proxied}/elsewhere", form=form, max_redirects=0)
    assert urljoin(reply.url, reply.headers["location"]) == f"{direct}/lecture/elsewhere"


def test_behind_nginx_a_shared_scene_and_later_work_survive_signing_in(page, chromium, guarded):
    _, proxied, _ = guarded
    page.goto(f"{proxied}/lecture/")
    sign_in(page, "chalk")
    lab = driver.RewardPage(page)
    with lab.stored():
        lab.draw((0, 15), (2, 15))
    page.get_by_text("Save or share").click()
    link = page.get_by_label("Link to this scene").input_value()
    assert link.startswith(f"{proxied}/lecture/dashboard?")

    def expect_paths(tab, count):
        driver.RewardPage(tab)
        tab.wait_for_function(f"glyphData('board', 'marker').marker.length === {2 * count}")

    with driver.visitor(chromium) as student:
        student.goto(link)
        sign_in(student, "cheese")
        sign_in(student, "chalk")
        expect_paths(student, 4)
        lab = driver.RewardPage(student)
        with lab.stored():
            lab.draw((15, 15), (15, 13))
        student.context.clear_cookies()
        student.reload()
        sign_in(student, "chalk")
        expect_paths(student, 5)
        assert student.faults == []


def test_a_stalled_connection_is_announced_and_a_stroke_waits_for_it(page, guarded):
    _, proxied, proxy = guarded
    page.goto(f"{proxied}/lecture/")
    sign_in(page, "chalk")
    lab = driver.RewardPage(page)
    lab.skip_to_end()
    warning = page.get_by_text("The server is not answering")
    with lab.refit():
        proxy.send_signal(signal.SIGSTOP)
        try:
            lab.drag((0, 15), (2, 15))
            expect(warning).to_be_visible(timeout=30_000)
        finally:
            proxy.send_signal(signal.SIGCONT)
    expect(warning).to_be_hidden()
    assert len(lab.paths()) == 4
