"""An alert as a message, with crawled text escaped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from webie.opinion.alerts.records import Alert
from webie.opinion.search import Hit
from webie.opinion.wording import shown_time, web_address, words_in

_LONGEST_ADDRESS = 300
# Chat programs read mentions, tags and links even in plain text. The full-width signs look alike and do nothing.
_INERT = str.maketrans("@<>[]*`~_#|&\\", "＠＜＞［］＊｀～＿＃｜＆＼")
_LINK = re.compile(r"://|(?<=[A-Za-z0-9])\.(?=[A-Za-z]{2})")


@dataclass(frozen=True, slots=True)
class Message:
    """What one channel is sent."""

    token: str  # the same in each attempt, so that a receiver can tell a repeat
    subject: str
    paragraphs: list[str] = field(default_factory=list)
    data: dict[str, object] = field(default_factory=dict)  # for programs
    attachment: tuple[str, bytes] | None = None  # a file's name and content; only mail carries it

    def text(self, most_bytes: int) -> str:
        """With as many whole paragraphs as fit."""
        text = self.subject.encode()[:most_bytes].decode(errors="ignore")
        for paragraph in self.paragraphs:
            if len((longer := f"{text}\n\n{paragraph}").encode()) <= most_bytes:
                text = longer
        return text


def headline(alert: Alert, language: str) -> str:
    words = words_in(language)
    pattern: str = words["negative_turn" if alert.kind == "negative" else alert.kind]
    facts = {"topic": alert.topic, "posts": alert.posts, "hours": alert.hours, "expected": alert.expected}
    text = pattern.format(**facts, words=words["and"].join(alert.words[:8]), grade=words["grades"].get(alert.grade))
    return text.rstrip(":： ")


def message_of(alert: Alert, hits: Sequence[Hit], language: str, token: str, thread: str | None = None) -> Message:
    """`thread` is the title of the one that most of the alert's posts are in."""
    names = ("topic", "kind", "grade", "hours", "expected", "words")
    data: dict[str, object] = {name: getattr(alert, name) for name in names}
    data |= {"raised_at": alert.raised_at.isoformat(), "count": alert.posts, "posts": [_plain(hit) for hit in hits]}
    words = words_in(language)
    opening = [shown_time(alert.raised_at) or ""]  # a retry may come hours later
    opening += [words["main_thread"].format(inert(thread[:80]))] if thread else []
    subject = words["prefix"] + inert(headline(alert, language))
    return Message(token, subject, ["\n".join(opening), *map(_quotation, hits)], data | {"thread": thread})


def inert(text: str) -> str:
    """One line, with no markup, mention, link or control character."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return _LINK.sub(lambda found: "．" if found[0] == "." else "：//", line.translate(_INERT))


def _quotation(hit: Hit) -> str:
    lines = [f"{inert(hit.title.text[:40])} ({inert(hit.site[:40])})".strip(), inert(hit.snippet.text)]
    address = quote(web_address(hit.url) or "", safe=":/?&=#%+,;", errors="replace")
    return "\n".join(filter(None, [*lines, address if len(address) <= _LONGEST_ADDRESS else ""]))


def _plain(hit: Hit) -> dict[str, object]:
    facts = {"id": hit.id, "site": hit.site, "url": web_address(hit.url), "sentiment": hit.sentiment}
    return facts | {
        "published": hit.published and hit.published.isoformat(),
        "title": hit.title.text,
        "text": hit.snippet.text,
    }
