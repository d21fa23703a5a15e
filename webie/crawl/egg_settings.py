"""The settings module of an egg on Scrapyd, where it stands at the top level.

Templates and data are read from files, so it unpacks the egg before anything of webie is imported.
"""

import hashlib
import os
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile


def _unpacked(egg: Path, home: Path) -> Path:
    folder = home / "unpacked" / hashlib.sha256(egg.read_bytes()).hexdigest()[:16]
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, ZipFile(egg) as archive:
            archive.extractall(Path(scratch, "egg"))
            with suppress(OSError):  # another job was quicker
                Path(scratch, "egg").rename(folder)
    return folder


def _settings(egg: Path) -> dict[str, object]:
    home = Path(os.environ.get("WEBIE_HOME") or Path.cwd()).resolve()
    folder = _unpacked(egg, home)
    sys.path.insert(0, str(folder))
    defaults: dict[str, object] = {}
    if not (folder / "webie").is_dir():
        # The templates are the user's own. The store stays where the next version will find it.
        os.environ["WEBIE_HOME"] = str(folder)
        defaults["WEBIE_DB"] = f"sqlite:///{home / 'webie.db'}"
    module = import_module((folder / "EGG-INFO" / "settings.txt").read_text(encoding="utf-8"))
    return defaults | {name: value for name, value in vars(module).items() if name.isupper()}


if __name__ == "egg_settings":
    globals().update(_settings(Path(__file__).parent))
