"""Authors' names replaced by codes that only this store can make."""

import hmac
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache, partial
from secrets import token_hex
from string import punctuation
from typing import Any
from urllib.parse import quote, unquote

from sqlalchemy import select

from webie.opinion.folding import data_lines, fold
from webie.store import Store
from webie.store.bulk import Row, batches, insert_rows
from webie.store.posts.rows import to_json
from webie.store.schema import posts
from webie.store.schema.topics import store_keys
from webie.text.words import TermIndex, is_known_word, stop_words, tokenize

Thread = tuple[int, int]
Code = Callable[[str], str]

_PAGE = 1000
_TEXTS = ("title", "text", "quoted", "source")
_ADDRESSES = ("url", "thread", "post_id", "parent_id")
_BETWEEN_WORDS = re.compile(r"[\s._+-]+")
_NAMED = re.compile("|".join(data_lines("name_cues.txt")), re.MULTILINE)


def with_pseudonyms(store: Store, rows: Iterable[Mapping[Any, Any]]) -> Iterator[Row]:
    """These rows of `posts`, without the names of their authors and of the people that they quote or address.

    One name gets one code on each site, so that nobody can be followed from site to site.
    """
    secret = _secret(store)

    @lru_cache(maxsize=2**16)
    def code(site: str, name: str) -> str:
        return "user-" + hmac.digest(secret, f"{site}\n{name}".encode(), "sha256").hex()[:16]

    people: dict[Thread, _People] = {}
    for page in batches(rows, _PAGE):
        threads = {(row["host_id"], row["thread_key"]) for row in page}
        # A long thread runs through many pages, and is read for the first only.
        people = {thread: people[thread] for thread in threads & people.keys()}
        people |= _people_in(store, threads - people.keys())
        for row in page:
            yield people[row["host_id"], row["thread_key"]].hidden_in(row, partial(code, row["site"]))


def _secret(store: Store) -> bytes:
    stored = select(store_keys.c.secret).where(store_keys.c.name == "pseudonyms")
    with store.reading() as connection:
        secret = connection.execute(stored).scalar()
    if secret is None:
        with store.writing() as connection:
            insert_rows(connection, store_keys, [{"name": "pseudonyms", "secret": token_hex(32)}], update=())
            secret = connection.execute(stored).scalar_one()
    return bytes.fromhex(secret)


def _people_in(store: Store, threads: set[Thread]) -> dict[Thread, "_People"]:
    keys: dict[int, list[int]] = defaultdict(list)
    for host, key in threads:
        keys[host].append(key)
    names: dict[Thread, set[str]] = {thread: set() for thread in threads}
    query = select(posts.c.thread_key, posts.c.author).where(posts.c.author.is_not(None))
    with store.reading() as connection:
        for host, own in keys.items():
            for key, author in connection.execute(query.where(posts.c.host_id == host, posts.c.thread_key.in_(own))):
                names[host, key].add(author)
    return {thread: _People(own) for thread, own in names.items()}


class _People:
    """The authors of one thread."""

    def __init__(self, names: set[str]) -> None:
        self._names = names
        self._in_prose = TermIndex({fold(name): name for name in sorted(names) if not _is_ordinary(name)})

    @cached_property
    def _in_addresses(self) -> TermIndex[str]:
        """Sites spell John Doe as john-doe, john_doe or johndoe."""
        names = {fold(name): name for name in sorted(self._names) if not name.isdigit()}
        slugs = {_BETWEEN_WORDS.sub(sign, key): name for key, name in names.items() for sign in ("", *"-_.+")}
        return TermIndex({slug: name for slug, name in slugs.items() if any(map(str.isalpha, slug))} | names)

    def hidden_in(self, row: Mapping[Any, Any], code: Code) -> Row:
        shown = dict(row)
        shown["author"] = row["author"] and code(row["author"])
        shown |= {name: self._in_text(row[name], code) for name in _TEXTS if row[name]}
        shown |= {name: self._in_address(row[name], code) for name in _ADDRESSES if row[name]}
        for name in ("images", "links"):
            shown[name] = row[name] and to_json([self._in_address(url, code) for url in json.loads(row[name])])
        # Any template or imported file can put anything here: user ids, avatars, signatures.
        shown["extra"] = None
        return shown

    def _in_text(self, text: str, code: Code) -> str:
        spans = self._in_prose.find(fold(text))
        spans += [(*found.span(found.lastindex or 0), found[found.lastindex or 0]) for found in _NAMED.finditer(text)]
        return self._replaced(text, spans, code)

    def _replaced(self, text: str, spans: list[tuple[int, int, str]], code: Code) -> str:
        pieces, position = [], 0
        for start, end, name in sorted(spans, key=lambda span: (span[0], span[2] not in self._names, -span[1])):
            if start >= position:
                pieces += [text[position:start], code(text[start:end] if text[start:end] in self._names else name)]
                position = end
            elif end > position and name in self._names:
                position = end
        return "".join([*pieces, text[position:]])

    def _in_address(self, address: str, code: Code) -> str:
        # Older Chinese forums escape names as GBK.
        for encoding in ("utf-8", "gb18030") if "%" in address else ("utf-8",):
            plain = unquote(address, encoding)
            if spans := self._in_addresses.find(fold(plain)):
                hidden = self._replaced(plain, spans, code)
                return hidden if plain == address else quote(hidden, punctuation, encoding, "replace")
        return address


def _is_ordinary(name: str) -> bool:
    """Whether running text more likely means the word than the user. Such a name goes only where it is addressed."""
    return len(name) < 2 or (name.isdigit() and len(name) < 5) or name.lower() in stop_words() or _is_common_word(name)


@lru_cache(maxsize=2**16)
def _is_common_word(name: str) -> bool:
    return len(name) == 2 and is_known_word(name) and not tokenize(name)[0].tag.startswith("nr")
