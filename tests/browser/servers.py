"""MediaWiki and MariaDB from Debian's packages, on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.browser.processes import eventually
from tests.support.needs import need, need_program

WIKI = Path("/usr/share/mediawiki")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


@contextmanager
def running(command, port, **options):
    def listening():
        assert process.poll() is None, f"{command[0]} exited"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **QUIET, **options) as process:
        try:
            eventually(listening)
            yield
        finally:
            process.kill()


@contextmanager
def mediawiki(folder, users):
    """Gives the URL of a new wiki with these users and passwords."""
    php = need_program("php", "php-cli")
    need(WIKI.exists(), "MediaWiki (Debian: mediawiki php-sqlite3)")
    port = free_port()
    url, settings = f"http://wiki.test:{port}", folder / "LocalSettings.php"
    env = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script, *words):
        subprocess.run([php, WIKI / "maintenance" / script, *words], env=env, check=True, **QUIET)

    (admin, password), *others = users.items()
    maintain(
        "install.php", "--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}",
        f"--server={url}", "--scriptpath=", "--skins=MonoBook", f"--pass={password}", "Wiki", admin,
    )  # fmt: skip
    with settings.open("a") as file:
        file.write(f"$wgCacheDirectory = '{folder}/cache'; $wgJobRunRate = 0;\n")
    for user in others:
        maintain("createAndPromote.php", *user)
    command = [php, "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", WIKI]
    with running(command, port, env=env):
        yield url


@contextmanager
def mariadb(folder, setup):
    """Gives the port of a new server, once it has run these statements."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    server = need(shutil.which("mariadbd", path=path), "MariaDB (Debian: mariadb-server)")
    common = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
    common.append("--innodb-log-file-size=4M")
    subprocess.run(["mariadb-install-db", *common, "--skip-test-db"], check=True, **QUIET)
    (script := folder / "setup.sql").write_text(setup)
    port = free_port()
    where = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/s"]
    with running([server, *common, *where, f"--init-file={script}"], port):
        yield port
