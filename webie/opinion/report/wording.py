"""A brief's sentences in one language. The Word file, the HTML page and the chat message all take them from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain

from webie.opinion.headlines import headline_of
from webie.opinion.report.charts import TIME_FORMATS
from webie.opinion.report.contents import Brief, Count, Item, Section
from webie.opinion.report.outages import Outage
from webie.opinion.risk import Risk
from webie.opinion.search import Hit
from webie.opinion.wording import shown_time, words_in
from webie.store.schema import utc_now
from webie.text.wordlists import load_words

_SUMMARISED = 5  # sections
_COMPARABLE = 10  # posts, below which a share says nothing


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence of the summary, and the posts that it rests on."""

    text: str  # with its full stop, before which the citations stand
    cites: Sequence[Hit] = ()


class Wording:
    """Words one brief, and numbers the posts that it cites."""

    def __init__(self, brief: Brief, language: str) -> None:
        self.brief, self.language = brief, language
        self.words = words_in(language) | load_words("webie.opinion.report", "wording.toml")[language]
        self.cited: dict[int, tuple[int, Hit]] = {}

    def context(self) -> dict[str, object]:
        """What the templates of both formats use."""
        return {"brief": self.brief, "wording": self, "words": self.words, "language": self.language, "now": utc_now()}

    def site(self, label: str) -> str:
        return self.brief.site_names.get(label, label)

    def cite(self, hit: Hit) -> int:
        """The post's number in the list of sources."""
        return self.cited.setdefault(hit.id, (len(self.cited) + 1, hit))[0]

    def say(self, key: str, **values: object) -> str:
        return str(self.words[key]).format(**values)

    def title(self) -> str:
        kind = "story" if self.brief.story else self.brief.period or "other"
        return self.brief.notes.title or self.words["titles"][kind]

    def period(self) -> str:
        return f"{shown_time(self.brief.since)} – {shown_time(self.brief.until - timedelta(seconds=1))}"

    def notes(self) -> list[tuple[str, str]]:
        return [
            (self.words[name], text) for name in ("assessment", "advice") if (text := getattr(self.brief.notes, name))
        ]

    def when(self, hit: Hit) -> str:
        return shown_time(hit.published, hit.precision) or str(self.words["undated"])

    def headline(self, hit: Hit) -> str:
        return headline_of(hit.title.text, hit.snippet.text) or "…"

    def risk(self, risk: Risk, joiner: str = "") -> str:
        """Its reasons."""
        return str(joiner or self.words["and"]).join(self.words["reasons"][reason] for reason in risk.reasons)

    def origin(self, item: Item) -> str:
        return self.say("origin", outlet=self.site(item.event.outlet), time=self.when(item.event.first))

    def facts(self, item: Item) -> str:
        event = item.event
        return self.say("facts", origin=self.origin(item), posts=event.size, sites=len(event.sites), heat=event.heat)

    def state(self, item: Item) -> str:
        """Whether a story is new in this period."""
        began = item.event.first.published
        if item.before:
            return self.say("continuing")
        return self.say("revived" if began and began < self.brief.since and not self.brief.story else "new")

    def outage(self, outage: Outage) -> str:
        causes = self.words["causes"]
        cause = causes.get(outage.cause, causes["other"]) if outage.cause else self.words["idle"]
        return " · ".join([cause, shown_time(outage.at) or "", *[self.words["recovered"]] * outage.recovered])

    def changes(self, section: Section) -> list[tuple[str, str, str, str]]:
        """Rows of a name, its figure now, its figure in the period before, and the change."""
        pairs = {
            "posts": (section.posts.total, section.before.total if section.before else 0),
            "negative": (section.sentiments["negative"].total, section.negative_before),
            "sites": (len(section.trend.sites), section.sites_before),
        }
        return [
            (self.words[name], f"{now:,}", f"{before:,}", f"{now - before:+,}" if now != before else "0")
            for name, (now, before) in pairs.items()
        ]

    def summary(self) -> list[list[Sentence]]:
        """Paragraphs on the first sections. Every figure in them is one that the brief shows."""
        active = [section for section in self.brief.sections if section.posts.total]
        paragraphs: list[list[Sentence]] = []
        for section in active[:_SUMMARISED]:
            parts = [list(part(section)) for part in (self._figures, self._risks, self._stories)]
            paragraphs += filter(None, parts) if len(active) == 1 else [[*chain(*parts)]]
        if active and (rest := active[_SUMMARISED:] + [own for own in self.brief.sections if not own.posts.total]):
            names = self.words["and"].join(f"{section.name} ({section.posts.total:,})" for section in rest)
            paragraphs.append([Sentence(self.say("other_topics", names=names), _cited(rest[0], rest[0].posts))])
        return paragraphs or [[Sentence(self.words["nothing"])]]

    def _figures(self, section: Section) -> Iterator[Sentence]:
        negative, step = section.sentiments["negative"], section.trend.step
        if story := self.brief.story:
            text = self.say("began", name=story.label, outlet=self.site(story.outlet), time=self.when(story.first))
            yield Sentence(text, [story.first])
        yield Sentence(self._volume(section), _cited(section, section.posts))
        if negative.total:
            text = self.say("negative_share", posts=negative.total, share=negative.total / section.posts.total)
            if section.before and section.before.total >= _COMPARABLE:
                text += self.say("share_before", share=section.negative_before / section.before.total)
            yield Sentence(text + self.words["stop"], _cited(section, negative))
        if section.peak and section.peak[1].total > 1 and len(section.trend.points) > 1:
            point, count = section.peak
            time = self.words["steps"][step].format(point.start.strftime(TIME_FORMATS[step]))
            yield Sentence(self.say("peak", time=time, posts=count.total), _cited(section, count))

    def _risks(self, section: Section) -> Iterator[Sentence]:
        if section.risks and section.grades:
            hit, risk = section.risks[0]
            counts = ((self.words["grades"][grade], count.total) for grade, count in section.grades.items())
            grades = self.words["and"].join(self.say("graded", grade=name, posts=own) for name, own in counts if own)
            yield Sentence(self.say("top_risk", grades=grades, name=self.headline(hit), reasons=self.risk(risk)), [hit])

    def _stories(self, section: Section) -> Iterator[Sentence]:
        hottest = sorted(section.events, key=lambda item: -item.event.heat)
        for item, pattern in zip(hottest, self.words["ranks"], strict=False):
            text = pattern.format(name=item.event.label, posts=item.posts.total, origin=self.origin(item))
            yield Sentence(text, [item.event.first] if "{origin}" in pattern else item.posts.hits[:1])

    def _volume(self, section: Section) -> str:
        total, before = section.posts.total, section.before
        key = "story_volume" if self.brief.story else "volume_of" if section.name else "volume_of_all"
        text = self.say(
            key, name=section.name, posts=total, sites=len(section.trend.sites), events=section.events_in_all
        )
        if before:
            change = total - before.total
            trend = "up" if change > 0 else "down_by" if change else "level"
            text += self.say(trend if before.total else "none_before", before=before.total, change=abs(change))
        if section.spam.total:
            text += self.say("spam_left_out", posts=section.spam.total)
        return text + str(self.words["stop"])


def _cited(section: Section, count: Count) -> list[Hit]:
    """Its hottest post, of one of the section's stories if possible."""
    in_stories = {post for item in section.events for post in item.event.ids}
    return sorted(count.hits, key=lambda hit: hit.id not in in_stories)[:1]
