"""What a crawl came to, in the words that a person wants at its end."""

from dataclasses import dataclass, field

from webie.store.crawl.health import NEXT_STEPS, RunReport

_COUNTS = "{:,} pages in {:,} requests, {:,} failed; {:,} new posts, {:,} updated, {:,} duplicate"


@dataclass
class Outcome:
    """The reports of all sites of one crawl."""

    reports: list[RunReport] = field(default_factory=list)
    error: str | None = None  # what ended the whole crawl
    is_interrupted: bool = True

    @property
    def ok(self) -> bool:
        return self.error is None and all(report.ok for report in self.reports)

    def total(self, count: str) -> int:
        return sum(getattr(report, count) for report in self.reports)

    def counts(self) -> str:
        gone = f", {self.total('gone'):,} gone" if self.total("gone") else ""
        totals = map(self.total, ("pages", "requests", "failed", "new", "updated", "duplicate"))
        return _COUNTS.format(*totals) + gone

    def summary(self) -> str:
        lines = []
        if self.reports:
            read = sum(report.ok for report in self.reports)
            sites = "" if self.is_interrupted or self.error else f"{read} of {len(self.reports)} sites read: "
            lines.append(f"{sites}{self.counts()}.")
        for report in self.reports:
            own = report.detail and (f"{report.cause}: {report.detail}" if report.cause else report.detail)
            if own and report.cause == "shell" and NEXT_STEPS["shell"] not in own:
                own += f". {NEXT_STEPS['shell']}"
            others = (f"{w.code}: {w.message}" for w in report.warnings if w.message != report.detail)
            lines += [f"{report.site}  {''.join(filter(str.isprintable, line))}" for line in (own, *others) if line]
        if self.error:
            lines.append(self.error)
        elif self.is_interrupted:
            lines.append("Stopped early. The same command goes on from here.")
        return "\n".join(lines)
