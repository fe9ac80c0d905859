import json
import signal
import subprocess
import sys
import threading

import pytest

from plait.cli.files import as_source
from tests.support import pages
from tests.support.command import NO_DEFAULTS, PLAIT, run, run_json
from tests.support.site import Reply, html, serve

HIT = {
    "url": "https://tides.example/?utm_source=x",
    "title": "[bold]Tides\x1b[2J 潮汐",
    "content": "High water\nat noon.",
    "publishedDate": "2026-03-01T10:00:00",
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    routes = {
        "/search": Reply({"results": [HIT]}),
        "/page": html(pages.article(pages.paragraphs(40))),
    }
    with serve(routes) as site:
        settings = tmp_path / "plait.toml"
        settings.write_text(
            f'{NO_DEFAULTS}[engines.home]\nkind = "searxng"\nbase_url = "{site.url}"'
        )
        monkeypatch.setenv("PLAIT_CONFIG", str(settings))
        monkeypatch.chdir(tmp_path)
        yield site


def test_search_prints_hits_as_text_and_diagnostics_apart(site, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = run("search", "high", "water")
    assert [line.rstrip() for line in done.stdout.splitlines()] == [
        " 1. [bold]Tides[2J 潮汐",
        "    https://tides.example/",
        "    High water at noon.",
        "    2026-03-01 · home",
        "",
    ]
    assert (done.returncode, done.stderr.startswith("1 result in")) == (0, True)
    assert "q=high%20water" in site.requests[0].target


def test_a_loop_of_searches_respects_a_cooldown(site):
    site.routes["/search"] = Reply(status=429, headers={"Retry-After": "600"})
    first, second = run("search", "one"), run("search", "two", "--json")
    assert (first.returncode, second.returncode, len(site.requests)) == (1, 1, 1)
    assert json.loads(second.stdout)["error"]["code"] == "WEB_PROVIDER_ERROR"
    assert "try again in 10 min" in second.stderr
    assert "paused 10 min (rate limited)" in run("engines").stdout


def test_engines_check(site):
    assert run_json("engines", "--check")[0]["check"]["status"] == "ok"
    site.routes["/search"] = Reply(status=403)
    done = run("engines", "--check")
    assert (done.returncode, "search.formats" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["search", " "], 2, "The query is empty"),
        (["search", "q", "--config", "missing.toml"], 2, "Cannot read missing.toml"),
        (["search", "q", "--config", "~no-such-user/a.toml"], 2, "Cannot read ~no-such-user"),
        (["fetch", "a" * 300 + ".txt"], 2, "There is no file"),
        (["fetch"], 2, "Give a URL"),
        (["fetch", "missing.html"], 2, "There is no file missing.html"),
        (["fetch", "."], 2, "Cannot read"),
        (["fetch", "ftp://a.test/"], 2, "Only http"),
        (["fetch", "{url}/page"], 3, "--allow-private"),
        (["fetch", "{url}/gone", "--allow-private"], 4, "HTTP 404"),
    ],
)
def test_exit_codes(site, arguments, code, message):
    done = run(*(argument.format(url=site.url) for argument in arguments))
    assert (done.returncode, message in done.stderr) == (code, True), done.stderr
    assert "Traceback" not in done.stderr


def test_an_error_from_inside_a_nursery_is_reported_like_any_other():
    program = """if True:
        import sys, trio, plait.cli.search
        async def fail(args):
            async with trio.open_nursery():
                raise plait.BlockedURL("Not there.")
        plait.cli.search.run_search = fail
        sys.exit(plait.cli.main())"""
    done = run("search", "q", "--json", command=[sys.executable, "-P", "-c", program])
    assert (done.returncode, done.stderr) == (3, "plait: Not there.\n")
    assert json.loads(done.stdout)["error"]["code"] == "WEB_BLOCKED_URL"


@pytest.mark.skipif(sys.platform != "linux", reason="the usual place is Linux's")
def test_usual_settings_that_cannot_be_read_are_not_taken_for_the_defaults(tmp_path):
    usual = tmp_path / "xdg_config_home" / "plait" / "config.toml"
    usual.parent.mkdir(parents=True)
    usual.symlink_to(tmp_path / "moved.toml")
    done = run("engines")
    assert (done.returncode, f"Cannot read {usual}" in done.stderr) == (2, True)


def test_an_address_may_be_longer_than_any_file_name():
    address = "a.example?q=" + "a" * 300
    assert as_source(address) == f"https://{address}"


def test_paging_across_runs_reads_one_copy(site):
    command = ("fetch", f"{site.url}/page", "--allow-private", "--max-chars", 1000)
    offset = run(*command).stderr.split("--offset ")[1].strip()
    site.routes["/page"] = html("<p>Rewritten")
    assert "of the survey" in run(*command, "--offset", offset).stdout
    assert len(site.requests) == 1
    assert run("fetch", f"{site.url}/page", "--offset", offset).returncode == 3


def test_local_files(site, tmp_path):
    (tmp_path / "my page.HTML").write_text(pages.article(), "utf-8-sig")
    (tmp_path / "data.json").write_text('{"a": "<b>"}')
    assert run_json("fetch", "my page.HTML")["title"] == "The survey"
    assert run("fetch", "data.json").stdout == '{"a": "<b>"}\n'


def test_a_list_gives_json_lines_in_order_and_goes_on_after_failures(site, tmp_path):
    (tmp_path / "secret.txt").write_text("hunter2")
    host = site.url.removeprefix("http://")
    urls = [
        f"{site.url}/page?1",
        str(tmp_path / "secret.txt"),
        f"ftp://me:hunter2@{host}/",
        f'"{site.url}/page?2,3"',
    ]
    (tmp_path / "urls.txt").write_text(
        "# mine\n\n " + " \n".join(urls), "utf-8-sig", newline="\r\n"
    )
    done = run("fetch", "-i", "urls.txt", "--allow-private", "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line.get("status") or line["error"]["code"] for line in lines] == [
        200,
        "WEB_INVALID_URL",
        "WEB_INVALID_URL",
        200,
    ]
    assert (done.returncode, done.stderr.endswith("Read 2 of 4.\n")) == (1, True)
    assert "hunter2" not in done.stdout + done.stderr


def test_research(site):
    site.routes["/search"] = Reply({"results": [{"url": f"{site.url}/page"}]})
    done = run("research", "who walked the viaduct", "--allow-private", "--max-chars", 800)
    assert done.stdout.startswith(f"## [1] The survey\n<{site.url}/page>")
    assert "viaduct" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and pipes")
class TestEndings:
    def test_ctrl_c(self, site):
        asked = threading.Event()
        site.routes["/search"] = lambda request: asked.set() or (site.closing.wait() and Reply())
        with subprocess.Popen(
            [*PLAIT, "search", "q"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            assert (process.stderr.read(), process.wait()) == (b"", 130)

    @pytest.mark.parametrize(
        "arguments", [["search", "q"], ["engines"], ["fetch", "--allow-private", "{0}", "{0}?2"]]
    )
    def test_a_closed_pipe(self, site, arguments):
        command = [*PLAIT, *(argument.format(f"{site.url}/page") for argument in arguments)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.close()
            assert (process.stderr.read(), process.wait()) == (b"", 141)
