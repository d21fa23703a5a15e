"""How a text bears on a subject: the harm words that attach to it, and the tone of the passages that name it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

import numpy as np

from webie.ml import Floats, Hashes, Rows, hash_row
from webie.opinion.folding import fold
from webie.opinion.sentiment.features import character_runs, language_of, narrow, normalize
from webie.opinion.sentiment.harm import Harm, harm_words
from webie.opinion.sentiment.model import Model

Span = tuple[int, int]

_MAX_LENGTH = 20_000  # characters read
_MAX_MENTIONS = 12
_MASK = "某某"  # stands for the subject, whose name must not sway the tone
_SENTENCE_END = re.compile(r"[。!?;\n]+|\. |//")
# What follows or leads a name that is cited as a source or an authority, or is only a place or someone's past.
_CITED_AFTER = re.compile(
    r"[^,。!?;\n]{0,22}?(?:报道|获悉|讯[ ):】]|消息[,:]|了解到|记者|数据显示|统计"
    r"|提醒|提示|介绍|指出|认为|建议|研究(?:发现|表明|显示)"
    r"|团队|课题组|专家|科普|揭示|公布|接诊|收治|救治|成功| reports| according)|.{0,4}(?:附近|旁边|对面|周边|毕业|校友)"
)
_CITED_BEFORE = re.compile(
    r"(?:据|来源:?|来自|@|毕业于|考上|考入|上岸|保研|送往|送到|送至|转到|转至|转入|冒充|假冒|according to )[ 《]?$"
)

# How firmly a harm word attaches to a mention, from 0 to 1.
_REACH = 80  # characters over which it falls to 1/e
_OTHER_SENTENCE = 0.65
_WORD_FIRST = 0.85
_CITED = 0.3
_LOOSEST = 0.2
_UNNAMED = 0.75  # a text that names nobody, such as a reply, is taken to be about the subject
_NEXT_WORD = 0.6  # each further word adds this share of what the one before it did

_CONTEXT = 30  # characters on each side of a mention, for its tone
_NEAR = 6  # the same, for the features that tell its part in the sentence
_TONE_NEAR, _TONE_WHOLE = 0.5, 0.5
_HARM_SCORES = np.array([0.8, 0, -0.2], np.float32)
_BIAS = np.array([-0.9, -0.3, 0.3], np.float32)


@dataclass(frozen=True, slots=True)
class Stance:
    """What a text says of a subject."""

    harms: list[tuple[Harm, float]]  # each word once, with how firmly it attaches, the weightiest first
    harm: float  # their attached weight
    focus: float  # from 0, for a subject that is only cited, to 1
    tone: Floats  # the emotion shown, as log odds of each label
    scores: Floats  # log odds of each label, for the subject
    masked: str


def read_stance(text: str, names: Sequence[str], model: Model) -> Stance:
    """`names` are the subject's name and its aliases."""
    text = fold(text[:_MAX_LENGTH])
    names = sorted({fold(name).strip() for name in names}, key=lambda name: (-len(name), name))
    mentions = _mentions(text, names)
    roles = [_CITED if _is_cited(text, mention) else 1.0 for mention in mentions]
    attached: dict[str, tuple[Harm, float]] = {}
    for harm in harm_words().find(text):
        # In a topic about forest fires, a fire is no news.
        if not any(harm.word in name for name in names):
            each = (role * _closeness(text, harm, mention) for mention, role in zip(mentions, roles, strict=True))
            firmness = max(_LOOSEST, max(each, default=_UNNAMED))
            if firmness > attached.get(harm.word, (harm, 0))[1]:
                attached[harm.word] = harm, firmness
    harms = sorted(attached.values(), key=lambda pair: -pair[0].weight * pair[1])
    total = sum(harm.weight * firmness * _NEXT_WORD**rank for rank, (harm, firmness) in enumerate(harms))

    edges = [0, *(edge for mention in mentions for edge in mention), len(text)]
    masked = _MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    whole, near = normalize(masked), normalize(" ".join(_around(masked, _CONTEXT, _CONTEXT)))
    language = language_of(normalize(text)) or "en"
    tone = model.scores(whole, language)
    if near and near != whole:
        tone = _TONE_WHOLE * tone + _TONE_NEAR * model.scores(near, language)
    scores = tone + _HARM_SCORES * total + _BIAS
    stance = Stance(harms, total, max(roles, default=_UNNAMED), tone, scores, masked)
    if learned := model.parts.get("subject"):
        scores += learned.scores(Rows.weighted([stance_features(stance, names)]))[0]
    return stance


def _mentions(text: str, names: list[str]) -> list[Span]:
    """A Latin name must stand as a word."""
    forms = [rf"(?<![a-z]){re.escape(name)}(?![a-z])" if name.isascii() else re.escape(name) for name in names]
    return [found.span() for found in re.finditer("|".join(forms), text)][:_MAX_MENTIONS] if names else []


def _is_cited(text: str, mention: Span) -> bool:
    start, end = mention
    return bool(_CITED_AFTER.match(text, end) or _CITED_BEFORE.search(text, max(0, start - 16), start))


def _closeness(text: str, harm: Harm, mention: Span) -> float:
    is_first = harm.start < mention[0]
    start, end = (harm.end, mention[0]) if is_first else (mention[1], harm.start)
    closeness = exp(-max(0, end - start) / _REACH) * (_WORD_FIRST if is_first else 1)
    return closeness * _OTHER_SENTENCE if _SENTENCE_END.search(text, start, end) else closeness


def _around(masked: str, before: int, after: int) -> list[str]:
    """The passages around the mentions, joined where they overlap."""
    spans: list[Span] = []
    for found in re.finditer(_MASK, masked):
        start = max(0, found.start() - before)
        spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, found.end() + after))
    return [masked[start:end] for start, end in spans]


def stance_features(stance: Stance, names: Sequence[str]) -> tuple[Hashes, Floats]:
    """What a user's own model of subjects sees. Its last group lets it learn each subject's own vocabulary."""
    name = fold(max(names, key=len)).strip()
    passages = [stance.masked, *(" ".join(_around(stance.masked, *reach)) for reach in _FEATURE_REACHES)]
    runs = [character_runs(normalize(passage)) for passage in passages]
    salts = hash_row([*map(str, range(len(runs))), name])
    groups = [narrow(own) ^ np.uint32(salt) for own, salt in zip([*runs, runs[0]], salts, strict=True)]
    facts = ["bias", f"name {name}", f"focus {stance.focus}", f"mentions {min(stance.masked.count(_MASK), 4)}"]
    facts += [f"harm {step}" for step in range(int(2 * stance.harm))] + [f"of {each}" for each in name[-2:]]
    facts += [f"{harm.kind} {harm.weight} {firmness:.1f}" for harm, firmness in stance.harms[:3]]
    values = [np.full(len(group), (len(group) + 10) ** -0.5) for group in groups]
    values += [np.full(len(facts), _FACT_VALUE), (stance.tone - stance.tone.mean()) * _TONE_VALUE]
    hashes = np.array(hash_row([*facts, "tone 0", "tone 1", "tone 2"]), np.uint32)
    return np.concatenate([*groups, hashes]), np.concatenate(values, dtype=np.float32)


_FEATURE_REACHES = ((_NEAR, 0), (0, _NEAR), (_CONTEXT // 2, _CONTEXT))
_FACT_VALUE, _TONE_VALUE = 0.15, 0.1
