"""How much a post may harm a topic's subject, from 0 to 1, and why."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import exp, log
from typing import Any, Literal

from sqlalchemy import Connection, func, select

from webie.opinion.heat import post_heat
from webie.opinion.learning import Neighbours, marked_texts, terms_of_text
from webie.opinion.query import parse_query
from webie.opinion.segments import searched_text
from webie.opinion.sentiment.features import own_text
from webie.opinion.sentiment.harm import OWN, harm_words
from webie.opinion.sentiment.model import current_model, user_model_time
from webie.opinion.sentiment.subject import Stance, read_stance, total_harm
from webie.opinion.snippets import highlight
from webie.opinion.topics import Topic, list_topics
from webie.store import Store
from webie.store.bulk import Row, chunks, insert_rows, select_in
from webie.store.posts.identity import key_of
from webie.store.schema import posts
from webie.store.schema.topics import reposts, risks, topics

Grade = Literal["high", "medium", "low"]
GRADES: dict[Grade, float] = {"high": 0.8, "medium": 0.5, "low": 0.25}  # the least score of each

_METHOD = 2  # raise it when the weights, the shipped words or the shipped model change: cached risks then lapse
# In log odds.
_LOW = log(GRADES["low"] / (1 - GRADES["low"]))
_BASE = -2.9
_HARM = 1.8  # for each unit of attached weight
_HOSTILE, _MAX_TONE = 0.6, 2.5  # for each unit by which the tone is negative rather than anything else
_FRIENDLY = 0.3  # and the other way: bad news is often told calmly, or with sarcasm
_LENGTH, _SHORT = -0.3, 100  # for each e-fold of characters beyond: a long text holds some harm words by chance
_OWN_WORD = 3.0  # the least, for a post with one of the user's words
_REACH, _MAX_REACH = 0.2, 1.5  # for each e-fold of heat
_SPAM = -4.0
_STARRED, _IRRELEVANT = 2.5, -5.0  # for a post just like one with that mark

_LENIENCY = 2.5  # a missed risk costs more than a post read in vain
_UNNAMED_LENIENCY = 1  # but most replies that name nobody are talk among their writers
_WIDE = 50  # the heat from which reach is a reason
_COPY_HEAT = 5
_ATTACHED = 0.4  # how firmly a word must attach to be about the subject, not only beside it
_SHOWN_WORDS = 5
_KEPT = ("version", "basis", "log_odds", "reasons", "words", "terms")


@dataclass(frozen=True, slots=True)
class Risk:
    """One post's risk to one topic's subject."""

    score: float
    grade: Grade | None
    reasons: tuple[str, ...]  # of complaint, accusation, accident and own (the user's word); about or beside; reach
    words: tuple[str, ...]  # that gave the first of those reasons, the weightiest first


def grade_of(score: float) -> Grade | None:
    return next((grade for grade, least in GRADES.items() if score >= least), None)


def risks_of(store: Store, topic: Topic | str, ids: Collection[int]) -> dict[int, Risk]:
    """The risk of each of these posts. Those of a saved topic are read only once for each wording."""
    topic = topic if isinstance(topic, Topic) else list_topics(store, [topic])[0]
    if not len(ids):
        return {}
    basis = key_of(json.dumps([_METHOD, topic.names or topic.query, harm_words().own, user_model_time()]))
    cached = posts.outerjoin(risks, (risks.c.topic == topic.name) & (risks.c.post == posts.c.id))
    facts = (posts.c[name] for name in ("id", "spam", "reply_count", "like_count", "extra"))
    is_current = (risks.c.version == posts.c.version) & (risks.c.basis == basis)
    query = select(*facts, is_current.label("is_current"), *risks.c[_KEPT[2:]]).select_from(cached)
    names = query.selected_columns.keys()
    copies = select(reposts.c.original, func.count()).group_by(reposts.c.original)
    with store.reading() as connection:
        is_saved = connection.execute(select(topics.c.name).where(topics.c.name == topic.name)).first()
        starred = marked_texts(connection, "starred")
        irrelevant = marked_texts(connection, "irrelevant", topic=topic.name)
    found = {}
    for some in chunks(sorted(map(int, ids))):
        with store.reading() as connection:
            rows = {
                row[0]: dict(zip(names, row, strict=True)) for row in select_in(connection, query, posts.c.id, some)
            }
            fresh = _assess(connection, topic, basis, [post for post, row in rows.items() if not row["is_current"]])
            copied = dict(select_in(connection, copies, reposts.c.original, some))
        if fresh and is_saved:
            store.write(lambda connection: insert_rows(connection, risks, fresh, update=_KEPT))  # noqa: B023
        for row in fresh:
            rows[row["post"]] |= row
        for post, row in rows.items():
            if row["terms"] is not None:  # else it was deleted meanwhile
                found[post] = _risk(row, post_heat(row) + _COPY_HEAT * copied.get(post, 0), starred, irrelevant)
    return found


def _risk(row: Row, heat: float, starred: Neighbours, irrelevant: Neighbours) -> Risk:
    log_odds, reasons = row["log_odds"] + _SPAM * bool(row["spam"]), row["reasons"].split()
    if log_odds >= _LOW:  # attention alone harms nobody
        log_odds += min(_MAX_REACH, _REACH * log(heat))
        reasons += ["reach"] * (heat >= _WIDE)
    if starred or irrelevant:
        terms = row["terms"].split()
        log_odds += _STARRED * starred.likeness(terms) + _IRRELEVANT * irrelevant.likeness(terms)
    score = round(1 / (1 + exp(-log_odds)), 3)
    return Risk(score, grade_of(score), tuple(reasons), tuple(row["words"].splitlines()))


def _assess(connection: Connection, topic: Topic, basis: int, ids: Sequence[int]) -> list[Row]:
    """Rows of `risks` for these posts."""
    if not ids:
        return []
    query = select(posts.c.id, posts.c.version, posts.c.kind, posts.c.title, posts.c.text, posts.c.quoted)
    rows = connection.execute(query.where(posts.c.id.in_(ids)).order_by(posts.c.id)).mappings().all()
    texts = [own_text({**row, "text": searched_text(row)}) for row in rows]
    model, assessed = current_model(), []
    for row, marked in zip(rows, highlight(texts, parse_query(topic.query)), strict=True):
        # With no subject, it is whatever the query found.
        names = topic.names or {marked.text[start:end] for start, end in marked.marks}
        stance = read_stance(marked.text, list(names), model)
        key = {"topic": topic.name, "post": row["id"], "version": row["version"], "basis": basis}
        assessed.append(key | _weigh(stance) | {"terms": " ".join(terms_of_text(stance.masked))})
    return assessed


def _weigh(stance: Stance) -> dict[str, Any]:
    hostility = min(_MAX_TONE, max(-_MAX_TONE, float(stance.tone[0] - stance.tone[1:].max())))
    tone = _HOSTILE * stance.role * hostility if hostility > 0 else _FRIENDLY * hostility
    leniency = _LENIENCY if stance.is_named else _UNNAMED_LENIENCY
    weight = total_harm(stance.harms, leniency)
    log_odds = _BASE + _HARM * weight + tone + _LENGTH * log(max(1, len(stance.masked) / _SHORT))
    own = [each.harm for each in stance.harms if each.harm.kind == OWN]
    firm = own + [each.harm for each in stance.harms if each.firmness(leniency) >= _ATTACHED and each.harm not in own]
    harms = firm or [each.harm for each in stance.harms]
    is_graded = log_odds >= _LOW  # else its weak words are no reason
    shown = ([harm for harm in harms if harm.weight > 1] or (harms if is_graded else []))[:_SHOWN_WORDS]
    reasons = [*dict.fromkeys(harm.kind for harm in shown), "about" if firm else "beside"] if shown else []
    return {
        "log_odds": max(log_odds, _OWN_WORD) if own else log_odds,
        "reasons": " ".join(reasons),
        "words": "\n".join(harm.word for harm in shown),
    }
