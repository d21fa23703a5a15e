"""Telling adverts and campaigns from what people have to say: by wording, by bulk posting, and by the user's marks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, select

from webie.opinion.folding import data_sections, fold
from webie.opinion.learning import Neighbours, terms_of_text
from webie.opinion.screening import Screen
from webie.opinion.sentiment.features import normalize, own_text
from webie.opinion.sentiment.harm import harm_words
from webie.opinion.vocabulary import without_boilerplate
from webie.store.bulk import Row, insert_rows, select_in
from webie.store.posts.identity import key_of
from webie.store.schema import posts
from webie.store.schema.topics import marks, unanswered_posts

# Points, as in spam_words.txt.
_SPAM = 4
_SECOND_SIGN = 0.5  # of the first sign of its line
_STRONG, _ONLY_WEAK_POINTS = 3, 0.5  # with no sign of that weight, a text may just speak of prices or products
_REPLY_POINTS = 1  # a reply takes up the words of its thread
_LONG_TEXT, _LONG_TEXT_POINTS = 500, 3  # characters; a long text holds some signs by chance
_CAMPAIGN_POINTS, _MAX_CAMPAIGN_POINTS = 1.4, 7  # for each other post of a campaign
_UNANSWERED_POINTS = 1
_MARK_POINTS = 8
_GRIEVANCE = 3  # the weight of harm words from which a text is never spam, however often it is posted

_OWN_LIKES = 1  # which an account can give itself
_ORGANIZATION = 4  # characters of its name; a person's has fewer
_EARLIER_POSTS = 30  # of an account, the latest
_PHRASE = 8  # characters in a row that the posts of a campaign share
_ANONYMOUS = re.compile(r"匿名|游客|佚名|网友$|^(?:anonymous|guest|\[deleted])", re.IGNORECASE)  # many people's name
_LATIN_SIGN = re.compile(r"[a-z]{2}[a-z_?]*")
_HASHTAG = re.compile(r"#[^#]{1,40}#")
_NOT_LETTERS = re.compile(r"[\W_]+")


def wording_points(text: str) -> float:
    """How much a normalized text reads like an advert."""
    screen, signs = _signs()
    possible = map(signs.__getitem__, screen.possible(text))
    lines = {(weight, line) for weight, line, sign in possible if _compiled(sign).search(text)}
    found = [(weight, len(set(_compiled(line).findall(text)))) for weight, line in lines]
    points = sum(weight * (1 + _SECOND_SIGN * (count > 1)) for weight, count in found)
    if points > 0 and max(found)[0] < _STRONG:
        points = max(0, points - _ONLY_WEAK_POINTS)
    return points - _LONG_TEXT_POINTS * (len(text) > _LONG_TEXT)


@cache
def _signs() -> tuple[Screen, list[tuple[int, str, str]]]:
    """Each sign with the weight and the whole of its line."""
    lines = [(int(weight), line) for weight, line in data_sections("spam_words.txt")]
    signs = [(weight, line, sign) for weight, line in lines for sign in line.split()]
    return Screen([sign.replace("_", " ") for _, _, sign in signs]), signs


@cache
def _compiled(signs: str) -> re.Pattern[str]:
    return re.compile("|".join(map(_pattern, signs.split())))


def _pattern(sign: str) -> str:
    """Latin letters must stand as words: `mpa` is not in `company`."""
    if _LATIN_SIGN.fullmatch(sign):  # with the first letter in front, `re` can skip ahead to it
        sign = f"{sign[0]}(?<![a-z].){sign[1:]}(?![a-z])"
    return sign.replace("_", " ")


def text_points(text: str, spam: Neighbours, not_spam: Neighbours) -> float:
    """What a normalized text has by its wording, and by its likeness to the posts that the user marked."""
    if not (spam or not_spam):
        return wording_points(text)
    terms = terms_of_text(text)
    return wording_points(text) + _MARK_POINTS * (spam.likeness(terms) - not_spam.likeness(terms))


def flag_spam(connection: Connection, rows: Sequence[Row], by_text: Iterable[float]) -> None:
    """Set `spam` in these rows of `posts`, which have their sentiment and are given in order of id."""
    in_range = marks.c.post.between(rows[0]["id"], rows[-1]["id"])
    marked = dict(connection.execute(select(marks.c.post, marks.c.value).where(in_range, marks.c.mark == "spam")).all())
    campaigns = _campaign_sizes(connection, rows)
    for row, points in zip(rows, by_text, strict=True):
        if others := campaigns.get(row["id"]):
            points += min(_MAX_CAMPAIGN_POINTS, _CAMPAIGN_POINTS * others)
        points += _UNANSWERED_POINTS * _is_unanswered(row) - _REPLY_POINTS * (row["kind"] == "reply")
        row["spam"] = marked.get(row["id"], points >= _SPAM and not _is_grievance(row))


def _is_grievance(row: Row) -> bool:
    harms = harm_words().find(normalize(own_text(row)))
    weights = {harm.word: harm.weight for harm in harms if harm.weight > 1 or row["sentiment"] == "negative"}
    return sum(weights.values()) >= _GRIEVANCE


def _is_unanswered(row: Row) -> bool:
    """Known to have had no reply and hardly a like."""
    is_unliked = row["like_count"] is not None and row["like_count"] <= _OWN_LIKES
    return is_unliked and not row["reply_count"] and row["kind"] == "topic"


def _account_of(row: Row) -> int | None:
    """None where a post can be in no campaign. An organization's notices share phrases too, but carry its name."""
    author = row["author"]
    if not (author and _is_unanswered(row)) or _ANONYMOUS.search(author):
        return None
    if len(author) >= _ORGANIZATION and author in row["text"]:
        return None
    return account_key(row)


def account_key(post: Mapping[Any, Any]) -> int:
    return key_of(f"{post['site']} {post['author']}")


def _campaign_sizes(connection: Connection, rows: Sequence[Row]) -> dict[int, int]:
    """For each unanswered post, how many others of its account share a phrase with it."""
    accounts: dict[int, dict[int, str]] = defaultdict(dict)
    for row in rows:
        if account := _account_of(row):
            accounts[account][row["id"]] = row["text"]
    earlier = select(posts.c.id, posts.c.text).join_from(unanswered_posts, posts, unanswered_posts.c.post == posts.c.id)
    earlier = earlier.order_by(unanswered_posts.c.post.desc()).limit(_EARLIER_POSTS)
    known = select(unanswered_posts.c.account).distinct()
    for (account,) in list(select_in(connection, known, unanswered_posts.c.account, accounts)):
        stored = connection.execute(earlier.where(unanswered_posts.c.account == account)).all()
        accounts[account] = dict(stored) | accounts[account]
    sizes: dict[int, int] = {}
    for texts in accounts.values():
        phrases = {post: _phrases(text) for post, text in texts.items()} if len(texts) > 1 else {}
        counts = Counter(phrase for own in phrases.values() for phrase in own)
        sizes |= {post: max(map(counts.__getitem__, own), default=1) - 1 for post, own in phrases.items()}
    return sizes


def _phrases(text: str) -> set[str]:
    """Hashtags are left out, since anyone who follows a subject repeats its tags."""
    letters = _NOT_LETTERS.sub("", _HASHTAG.sub("", normalize(without_boilerplate(fold(text)))))
    length = 3 * _PHRASE if letters.isascii() else _PHRASE
    return {letters[at : at + length] for at in range(len(letters) - length + 1)}


def save_unanswered(connection: Connection, rows: Sequence[Row]) -> None:
    """Note these rows for the campaigns of later posts."""
    keys = sorted((account, row["id"]) for row in rows if (account := _account_of(row)))
    insert_rows(connection, unanswered_posts, [{"account": account, "post": post} for account, post in keys], update=())
