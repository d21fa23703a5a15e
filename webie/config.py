"""Configuration: each `WEBIE_` value comes from the environment, or else from the project's settings module."""

import os
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from webie.errors import InputError

MAX_PAGE_BYTES = 20 * 1024 * 1024
LEARNING_HOME = "WEBIE_LEARNING_HOME"
PATH_SETTINGS = {"WEBIE_HOME": "", "WEBIE_ARCHIVE": "", "WEBIE_DB": "sqlite:///"}  # and what stands before the path
_DEFAULTS_MODULE = "webie.crawl.settings"


def setting(name: str) -> str:
    """One value as text, or "" where it is not set."""
    value = os.environ.get(name) or project_settings().get(name)
    return "" if value is None else str(value)


def home() -> Path:
    """The user's folder: their templates, domains, dictionaries and models."""
    return Path(setting("WEBIE_HOME") or Path.cwd())


def learning_home() -> Path:
    """The folder under which a crawl saves what it learns: the user's, unless it is a trial."""
    return Path(os.environ.get(LEARNING_HOME) or home())


def database_url() -> str:
    return setting("WEBIE_DB") or f"sqlite:///{home() / 'webie.db'}"


def default_zone() -> ZoneInfo:
    """The user's zone, and that of a site which neither its template nor its pages place."""
    name = setting("WEBIE_TIMEZONE") or "Asia/Shanghai"
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"WEBIE_TIMEZONE={name} is not a time zone. Use a name such as Asia/Shanghai.") from None


def project_folder() -> Path | None:
    """The folder of the nearest scrapy.cfg, looked for from WEBIE_HOME and then from the working folder."""
    return _nearest_project(os.environ.get("WEBIE_HOME", ""), os.getcwd())  # noqa: PTH109 (a hot path)


def project_settings() -> Mapping[str, Any]:
    """The values of the settings module that Scrapy would use, found without importing Scrapy."""
    return _read_settings(project_folder(), os.environ.get("SCRAPY_SETTINGS_MODULE"))


@cache
def _nearest_project(*starts: str) -> Path | None:
    paths = [Path(start).resolve() for start in starts if start]
    return next((f for path in paths for f in (path, *path.parents) if (f / "scrapy.cfg").is_file()), None)


@cache
def _read_settings(folder: Path | None, module: str | None) -> Mapping[str, Any]:
    try:
        values = vars(sys.modules[module]) if module in sys.modules else _run_settings(folder, module)
    except Exception as error:
        place = folder or module
        raise InputError(f"The settings of {place} cannot be read: {type(error).__name__}: {error}") from error
    return {name: anchored(name, value, folder) for name, value in values.items() if name.isupper()}


def anchored(name: str, value: Any, folder: Path | None) -> Any:
    """A value of the settings module, with a relative path taken from the project's folder, wherever webie runs."""
    prefix = PATH_SETTINGS.get(name)
    if prefix is None or not (folder and value and str(value).startswith(prefix)):
        return value
    path = str(value).removeprefix(prefix)
    return value if path.startswith(("~", ":")) else f"{prefix}{folder / path}"


def _run_settings(folder: Path | None, module: str | None) -> Mapping[str, Any]:
    if folder and not module:
        from configparser import ConfigParser

        parser = ConfigParser()
        parser.read(folder / "scrapy.cfg", encoding="utf-8-sig")
        module = parser.get("settings", os.environ.get("SCRAPY_PROJECT", "default"), fallback=_DEFAULTS_MODULE)
        # Another project's code is not run just because webie was called in its folder.
        source = folder.joinpath(*module.split(".")).with_suffix(".py")
        if not source.is_file() or b"webie" not in source.read_bytes().lower():
            return {}
    if module in (None, _DEFAULTS_MODULE):
        return {}
    from runpy import run_module

    sys.path.insert(0, path := str(folder or ""))
    try:
        return run_module(str(module))
    finally:
        sys.path.remove(path)
