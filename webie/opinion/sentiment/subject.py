"""How a text bears on a subject: the harm words that attach to it, and the tone of the passages that name it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log
from typing import NamedTuple

import numpy as np

from webie.ml import Floats, Hashes, Rows, hash_row
from webie.opinion.folding import fold
from webie.opinion.sentiment.features import character_runs, language_of, normalize
from webie.opinion.sentiment.harm import Harm, harm_words
from webie.opinion.sentiment.model import Model

Span = tuple[int, int]

_MAX_LENGTH = 20_000  # characters read
_MAX_MENTIONS = 12
_MASK = "某某"  # stands for the subject, whose name must not sway the tone
_SENTENCE_END = re.compile(r"[。!?;…\n]+|\. ")
# What follows or leads a name that is cited as a source, an authority or a helper, or is only a place or a past.
_CITED_AFTER = re.compile(
    r"[^,。!?;\n]{0,22}?(?<![不没未])(?:报道|获悉|讯[ ):】]|消息[,:]|了解到|记者|数据显示|统计|辟谣"
    r"|提醒|提示|介绍|指出|认为|建议|研究(?:发现|表明|显示)|(?:团队|课题组).{0,12}(?:发现|发表)|科普|揭示|公布|解读|撰文"
    r"|(?:教授|学者|专家|医生|主任):|接诊|收治|救治|成功|救起|救下|施救"
    r"|救了|救助|识破|找回|协助警方|联合警方|见义勇为|捐"
    r"|演练|演习|研讨|讲座|宣传活动|接受治疗|康复出院)|.{0,4}(?:附近|旁边|对面|周边|毕业的|校友)"
    r"| (?:report(?:s|ed)(?:[.,:]| that)|warns customers|researchers|scientists|study|donate[sd]|help(?:s|ed) police)"
)
_CITED_BEFORE = re.compile(
    r"(?:据|来源:?|来自|//|according to |冒充|假冒|感谢|多亏了?|还好|(?:taken|rushed) to |near "
    r"|毕业于|就读于|考上|考入|上岸|保研|送往|送到|送至|转到|转至|转入)[ 《@]?$"
)
_OTHER_POSTER = re.compile(r"楼主|楼上|楼下|层主|\b(?:lz|op)\b")

# How close a harm word is to a mention, from 0 to 1.
_CLAUSE, _PARAGRAPH = 12, 120  # characters over which each half of it falls to 1/e
_OTHER_SENTENCE = 0.7
_OTHER_WRITER = 0.1  # in a chain of reposts, // parts what each one wrote
_WORD_FIRST = 0.6
_LETTERS = 3  # of English, which say about as much as one Chinese character
_UNNAMED = 0.6  # a text that names nobody, such as a reply, is taken to be about the subject
_CITED = 0.3  # how much a mention counts where the subject is only cited
_LOOSEST = 0.2
_NEXT_WORD = 0.6  # each further word adds this share of what the one before it did

_CONTEXT = 30  # characters on each side of a mention, for its tone
_WHOLE_TONE = 0.3  # the share of the whole text in the tone
# Log odds of negative, neutral and positive.
_BIAS = np.array([-1.2, -1.0, 0], np.float32)
_NAMED = np.array([0, 0.4, 0], np.float32)  # a text that names the subject may do so in passing
_ONLY_CITED = np.array([-1.5, 0, 0], np.float32)  # bad news is not bad for whoever reports it
_PER_HARM = np.array([1.3, 0, -0.3], np.float32)
_PER_LENGTH, _USUAL_LENGTH = np.array([0, 0.3, 0], np.float32), 80  # a long text's tone is less about the subject

# For a user's own model: the passages that it reads, as characters before and after a mention.
_PASSAGES = {"before": (6, 0), "after": (0, 6), "around": (15, 30)}
_LEARNED_SHARE = 0.7  # it is surer of itself than it should be on new subjects
_FACT_VALUE, _TONE_VALUE = 0.15, 0.1


class Attached(NamedTuple):
    """A harm word, and the mention that it bears on most."""

    harm: Harm
    closeness: float
    role: float  # 1, or less where the subject is only cited

    def firmness(self, leniency: float = 1) -> float:
        """From 0 to 1. With more leniency, distance matters less."""
        return max(_LOOSEST, self.role * float(self.closeness ** (1 / leniency)))


@dataclass(frozen=True, slots=True)
class Stance:
    """What a text says of a subject."""

    harms: list[Attached]  # each word once, the weightiest first
    role: float  # of the mention that counts most
    tone: Floats  # the emotion shown around the subject, as log odds of each label
    scores: Floats  # log odds of each label, for the subject
    masked: str
    is_named: bool


def total_harm(harms: Sequence[Attached], leniency: float = 1) -> float:
    weights = sorted((each.harm.weight * each.firmness(leniency) for each in harms), reverse=True)
    return sum(weight * _NEXT_WORD**rank for rank, weight in enumerate(weights))


def read_stance(text: str, names: Sequence[str], model: Model) -> Stance:
    """`names` are the subject's name and its aliases."""
    text = fold(text[:_MAX_LENGTH])
    names = sorted({fold(name).strip() for name in names}, key=lambda name: (-len(name), name))
    # In a topic about forest fires, a fire is no news.
    words = [harm for harm in harm_words().find(text) if not any(harm.word in name for name in names)]
    mentions = {span: _CITED if _is_cited(text, span, words) else 1.0 for span in _mentions(text, names)}
    harms = _attach(text, words, mentions)
    edges = [0, *(edge for mention in mentions for edge in mention), len(text)]
    masked = _MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    whole, near = normalize(masked), normalize(" ".join(_around(masked, _CONTEXT, _CONTEXT)))
    language = language_of(whole.replace(_MASK, "")) or "en"
    tones = model.scores([whole, near] if near and near != whole else [whole], language)
    tone = _WHOLE_TONE * tones[0] + (1 - _WHOLE_TONE) * tones[-1]
    role = max(mentions.values(), default=1)
    scores = tone + _BIAS + _PER_HARM * total_harm(harms) + _PER_LENGTH * log((len(whole) + 1) / _USUAL_LENGTH)
    scores += _NAMED * bool(mentions) + _ONLY_CITED * (role < 1)
    stance = Stance(harms, role, tone, scores, masked, bool(mentions))
    if learned := model.parts.get("subject"):
        scores += _LEARNED_SHARE * learned.scores(Rows.weighted([stance_features(stance, names)]))[0]
    return stance


def _attach(text: str, words: list[Harm], mentions: dict[Span, float]) -> list[Attached]:
    found: list[Attached] = []
    role = _CITED if not mentions and _OTHER_POSTER.search(text) else 1
    for harm in words:
        each = (Attached(harm, _closeness(text, harm, span), role) for span, role in mentions.items())
        found.append(max(each, key=Attached.firmness, default=Attached(harm, _UNNAMED, role)))
    weightiest: dict[str, Attached] = {}
    for one in sorted(found, key=lambda one: -one.harm.weight * one.firmness()):
        weightiest.setdefault(one.harm.word, one)
    return list(weightiest.values())


def _mentions(text: str, names: list[str]) -> list[Span]:
    """A Latin name must stand as a word."""
    forms = [rf"(?<![a-z]){re.escape(name)}(?![a-z])" if name.isascii() else re.escape(name) for name in names]
    return [found.span() for found in re.finditer("|".join(forms), text)][:_MAX_MENTIONS] if names else []


def _is_cited(text: str, mention: Span, words: list[Harm]) -> bool:
    """A sign that comes only after a harm word does not count, as in 某某乱收费被记者曝光."""
    start, end = mention
    limit = next((harm.start for harm in words if harm.start >= end and harm.weight > 1), len(text))
    return bool(_CITED_AFTER.match(text, end, limit) or _CITED_BEFORE.search(text, max(0, start - 16), start))


def _closeness(text: str, harm: Harm, mention: Span) -> float:
    is_first = harm.start < mention[0]
    start, end = (harm.end, mention[0]) if is_first else (mention[1], harm.start)
    gap = max(0, end - start) / (_LETTERS if harm.word.isascii() else 1)
    closeness = (exp(-gap / _CLAUSE) + exp(-gap / _PARAGRAPH)) / 2 * (_WORD_FIRST if is_first else 1)
    if text.find("//@", start, end) >= 0:
        return closeness * _OTHER_WRITER
    return closeness * _OTHER_SENTENCE if _SENTENCE_END.search(text, start, end) else closeness


def _around(masked: str, before: int, after: int) -> list[str]:
    """The passages around the mentions, joined where they overlap."""
    spans: list[Span] = []
    for found in re.finditer(_MASK, masked):
        start = max(0, found.start() - before)
        spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, found.end() + after))
    return [masked[start:end] for start, end in spans]


def stance_features(stance: Stance, names: Sequence[str]) -> tuple[Hashes, Floats]:
    """What a user's own model of subjects sees: runs of characters in several places, then facts about the whole."""
    name, harm = fold(max(names, key=len)).strip(), total_harm(stance.harms)
    passages = {place: " ".join(_around(stance.masked, *reach)) for place, reach in _PASSAGES.items()}
    passages |= {"whole": stance.masked, "name": f"^{name}$"}
    runs = {place: character_runs(normalize(passage)) for place, passage in passages.items()}
    # A word may count in its own way for one subject, and a role in the sentence only where there is harm.
    runs[f"whole {name}"] = runs["whole"]
    runs |= {f"{place} {harm >= 1}": runs[place] for place in ("before", "after", "name")}
    groups = [own ^ np.uint32(salt) for own, salt in zip(runs.values(), hash_row(list(runs)), strict=True)]
    facts = ["bias", f"role {stance.role}", f"mentions {min(stance.masked.count(_MASK), 4)}"]
    facts += [f"harm {step}" for step in range(int(2 * harm))]
    facts += [f"{each.harm.kind} {each.harm.weight} {each.firmness():.1f}" for each in stance.harms[:3]]
    values = [np.full(len(group), (len(group) + 10) ** -0.5) for group in groups]
    values += [np.full(len(facts), _FACT_VALUE), (stance.tone - stance.tone.mean()) * _TONE_VALUE]
    hashes = np.array(hash_row([*facts, "tone 0", "tone 1", "tone 2"]), np.uint32)
    return np.concatenate([*groups, hashes]), np.concatenate(values, dtype=np.float32)
