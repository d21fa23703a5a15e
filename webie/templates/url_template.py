"""A URL template: a site's hosts or an engine's fingerprint, its rules, and what its requests carry."""

import os
import re
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import cast
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from webie import config
from webie.model import SiteKind
from webie.page import Html, Resolver, declared_url
from webie.templates.fields import Field, compile_field, first_value
from webie.templates.patterns import Pattern
from webie.templates.rules import UrlRule, compile_rules
from webie.templates.source import Tag
from webie.text.files import read_text
from webie.text.urls import host_of

_HOST = re.compile(r"(?:https?://)?((?:[\w*-]+\.)*[\w*-]+|\[[0-9a-f:]+\])(:\d+)?/?")


class UrlTemplate:
    """All but the name and hosts is compiled on first use, or by `check`."""

    def __init__(self, root: Tag, *, learned: bool = False) -> None:
        self.tag, self.learned, self.path = root, learned, root.file
        self.name = root.get("name")
        self.title = root.get("title", self.name)
        self.checked = root.get("checked")
        self.kind = cast(SiteKind, root.get("kind", "news"))
        self.starts = [tag.text for tag in root.children("start")]
        self.feeds = [tag.text for tag in root.children("feed") if tag.text]
        self.examples = list(root.children("example"))
        self.is_engine = any(root.children("fingerprint"))
        self.hosts = [read_host(tag, tag.text) for tag in root.children("host")]
        if not self.hosts and not self.is_engine:
            origins = {Resolver(tag.text).origin: tag for tag in root.children("start")}
            self.hosts = [read_host(tag, origin or tag.text) for origin, tag in origins.items()]

    def check(self) -> None:
        if not self.hosts and not self.is_engine:
            raise self.tag.error("<site> needs a <host>, or a <fingerprint> if it is for an engine.")
        for tag in self.tag.children("start"):
            if not tag.text.startswith(("http://", "https://")):
                raise tag.error(f'<start> needs a whole URL, such as http://example.com/, not "{tag.text}".')
        _ = self.zone, self.rules, self.skip, self._fingerprints, self._bases

    @property
    def sample_cut_at(self) -> int:
        return int(self.tag.get("sample-cut-at", "0")) if self.learned else 0

    @cached_property
    def zone(self) -> tzinfo | None:
        name = self.tag.get("timezone")
        try:
            return ZoneInfo(name) if name else None
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise self.tag.error(f'timezone="{name}" is not a time zone. Use a name such as Asia/Shanghai.') from None

    @cached_property
    def rules(self) -> tuple[UrlRule, ...]:
        return compile_rules(list(self.tag.children("url")))

    @cached_property
    def skip(self) -> tuple[Pattern, ...]:
        return tuple(Pattern(tag.text, tag) for tag in self.tag.children("skip") if tag.text)

    @cached_property
    def modules(self) -> list[str]:
        """The parse modules of its content pages."""
        tags = (tag for tag in self.tag.children("url") if tag.get("role", "content") == "content")
        return list(dict.fromkeys(tag.get("module") for tag in tags if tag.get("module")))

    @cached_property
    def _host_pattern(self) -> re.Pattern[str]:
        return host_pattern(self.hosts, any_port=not self.learned)

    def serves(self, host: str) -> bool:
        """Whether a host, as `host_of` gives it, is one of the template's."""
        return len(host) < 300 and self._host_pattern.fullmatch(host) is not None

    @cached_property
    def _fingerprints(self) -> list[Field]:
        return list(map(compile_field, self.tag.children("fingerprint")))

    @cached_property
    def _bases(self) -> list[Field]:
        return list(map(compile_field, self.tag.children("base")))

    def recognises(self, html: Html) -> bool:
        return any(
            first_value([mark], html.root) if mark.pattern else mark.selector.find(html.root)
            for mark in self._fingerprints
        )

    def install_of(self, html: Html, url: str) -> str:
        """The URL of the folder that the engine of this page is installed in."""
        here = Resolver(url)
        for field in self._bases:
            if stated := first_value([field], html.root):
                there = Resolver(Resolver(html.root.base_url(url))(stated))
                # A mirror or proxy keeps the folder, but not the host, that the engine was set up with.
                folder = here.origin + there.folder[len(there.origin) :]
                if there.origin and (host_of(there.origin) == host_of(here.origin) or url.startswith(folder)):
                    return folder
        return here.folder

    def headers(self) -> dict[str, str]:
        return {tag.get("name"): _secret(tag) for tag in self.tag.children("header")}

    def cookies(self) -> dict[str, str]:
        cookies = {}
        for tag in self.tag.children("cookie"):
            if tag.get("name"):
                cookies[tag.get("name")] = _secret(tag)
            else:
                pairs = re.sub(r"(?i)^cookie:", "", _secret(tag)).split(";")
                cookies.update({name.strip(): value.strip() for name, _, value in (p.partition("=") for p in pairs)})
        cookies.pop("", None)
        return cookies

    def proxy(self) -> str | None:
        return next(map(_secret, self.tag.children("proxy")), None)


def host_of_page(html: Html) -> str:
    """As `host_of` gives it; empty for a page with no address."""
    return host_of(html.url or declared_url(html))


def host_pattern(hosts: list[str], *, any_port: bool = True) -> re.Pattern[str]:
    def expression(host: str) -> str:
        name = re.escape(host).replace(r"\*", r"[\w.-]+")
        if host.startswith("*."):  # *.example.com also covers example.com, as which www.example.com counts
            name = rf"(?:[\w.-]+\.)?{name.partition('+')[2][2:]}"
        return name if re.search(r":\d+$", host) or not any_port else rf"{name}(?::\d+)?"

    return re.compile("|".join(map(expression, hosts)) or "(?!)")


def read_host(tag: Tag, text: str) -> str:
    found = _HOST.fullmatch(text.lower().replace("\\.", "."))
    if not found:
        raise tag.error(f'"{text}" is not a host. Write one such as bbs.example.com, *.example.com or 10.0.0.5:8080.')
    return host_of(f"http://{found[1]}{found[2] or ''}")


def _secret(tag: Tag) -> str:
    """A value from the element, the environment or a file. No message repeats it."""
    if name := tag.get("env"):
        if not os.environ.get(name):
            raise tag.error(f"<{tag.name}> needs the environment variable {name}, which is not set.")
        value = os.environ[name]
    elif file := tag.get("file"):
        path = config.home() / Path(file).expanduser()
        if not path.is_file():
            raise tag.error(f"<{tag.name}> needs the file {path}, which is not there.")
        value = read_text(path)
    else:
        value = tag.text
    if not value.strip().isprintable():
        raise tag.error(f"the value of <{tag.name}> must be one line of text.")
    return value.strip()
