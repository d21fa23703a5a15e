"""The wheel, and what the package says that it needs."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from tests.support.site import Forum, stored

ROOT = Path(__file__).parent.parent


def run(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_the_wheel_holds_every_file_and_crawls_from_an_empty_folder(home, tmp_path_factory):
    built, site = tmp_path_factory.mktemp("wheel"), tmp_path_factory.mktemp("site-packages")
    run("-m", "hatchling", "build", "-t", "wheel", "-d", built, cwd=ROOT)
    run("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *built.glob("*.whl"))
    assert files_in(ROOT / "webie") <= files_in(site / "webie")
    assert list(site.glob("webie-*/licenses/NOTICE"))

    installed = {"env": os.environ | {"PYTHONPATH": str(site)}}
    probe = "from webie.templates import load_library; print(load_library().named('discuz').path)"
    assert run("-c", probe, **installed).startswith(str(site))
    with Forum(threads=12) as forum:
        run(site / "bin" / "webie", "crawl", forum.url, "--delay", "0", **installed)
        assert len(stored()) == len(forum.truth)


def canonical(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_what_is_imported_is_declared_and_what_is_declared_is_locked():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [each for name, group in project["optional-dependencies"].items() if name != "dev" for each in group]
    declared = set(map(canonical, project["dependencies"] + extras))
    imported = set()
    for file in (ROOT / "webie").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {name.name.partition(".")[0] for name in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    outside = imported - sys.stdlib_module_names - {"webie", "_typeshed"}
    assert [name for name in outside if declared.isdisjoint(map(canonical, providers.get(name, [name])))] == []
    assert declared <= set(map(canonical, (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()))
