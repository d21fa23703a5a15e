import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile

import pytest

from tests.support.programs import free_port, is_listening, wait_until
from tests.support.site import Forum, stored
from webie.cli.init import make_project

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent


@pytest.fixture
def scrapyd(home):
    port = free_port()
    (home / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
    process = subprocess.Popen([PROGRAMS / "scrapyd"], stdout=subprocess.DEVNULL)
    wait_until(lambda: is_listening(port))
    yield f"http://127.0.0.1:{port}/"
    process.terminate()
    process.wait()


def copy_checkout(folder):
    for name in ("webie", "url_templates", "parse_templates"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("setup.py", "scrapy.cfg", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)


@pytest.mark.parametrize("make", [copy_checkout, make_project])
def test_a_deployed_folder_crawls_with_its_own_templates(home, tmp_path_factory, scrapyd, make):
    folder = tmp_path_factory.mktemp("project")
    make(folder)
    (folder / ".env").write_text("MYSQL_PASSWORD=secret")
    with (folder / "scrapy.cfg").open("a") as settings:
        settings.write(f"\n[deploy:test]\nurl = {scrapyd}\nproject = webie\n")

    def call(path, form=None):
        with urlopen(scrapyd + path, form and form.encode()) as answer:
            return json.load(answer)

    with Forum() as forum:
        forum.write_templates(folder)
        subprocess.run([PROGRAMS / "scrapyd-deploy", "test"], cwd=folder, check=True)
        assert {"blog", "forum", "news", "site"} <= set(call("listspiders.json?project=webie")["spiders"])
        call("schedule.json", f"project=webie&spider=site&url={forum.url}&setting=DOWNLOAD_DELAY=0")
        wait_until(lambda: call("listjobs.json?project=webie")["finished"])
        [log] = (path.read_text() for path in home.glob("logs/webie/site/*.log"))
        assert "1 of 1 sites read" in log
        assert "sampling" not in log
        assert stored() == forum.truth
    [egg] = home.glob("eggs/webie/*.egg")
    assert not {".env", "scrapy.cfg"} & set(ZipFile(egg).namelist())
