"""What a notice comes to."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property

from webie.notice.values import Salary, Typed
from webie.sheets.cells import plain


@dataclass(frozen=True, slots=True)
class Value:
    """One field's value, and where the page gave it."""

    text: str  # the page's wording
    typed: Typed  # yuan as a Decimal, a date, an aware datetime, a count or a Salary; None for plain text
    label: str  # the name that the page gave it, if any
    xpath: str  # the element that it stood in

    def to_dict(self) -> dict[str, object]:
        return {"text": self.text, "typed": jsonable(self.typed), "label": self.label, "xpath": self.xpath}


def jsonable(typed: Typed | str) -> object:
    if isinstance(typed, Salary):
        return {name: jsonable(value) for name, value in asdict(typed).items()}
    return typed if typed is None or isinstance(typed, int) else plain(typed)


@dataclass
class Record:
    """The fields of one notice or job ad."""

    url: str | None
    title: str
    domain: str | None = None  # None: the page is of no known domain
    secondary: list[str] = field(default_factory=list)
    values: dict[str, Value] = field(default_factory=dict)
    groups: list[dict[str, Value]] = field(default_factory=list)  # lots, candidates or positions, if several
    extras: dict[str, str] = field(default_factory=dict)
    segment: Callable[[], dict[str, list[str]]] = field(default=dict, repr=False, compare=False)

    @cached_property
    def fields(self) -> dict[str, str]:
        """The page's wording by attribute; a sub-attribute as 采购人.电话."""
        return {name: value.text for name, value in self.values.items()}

    @cached_property
    def typed(self) -> dict[str, Typed]:
        return {name: value.typed for name, value in self.values.items() if value.typed is not None}

    @cached_property
    def words(self) -> dict[str, list[str]]:
        """The values that the domain asks to have segmented. The dictionary loads on first use."""
        return self.segment()

    def to_dict(self) -> dict[str, object]:
        """Everything, in JSON's types."""
        return {
            "url": self.url,
            "title": self.title,
            "domain": self.domain,
            "secondary": self.secondary,
            "fields": self.fields,
            "typed": {name: jsonable(typed) for name, typed in self.typed.items()},
            "places": {name: value.xpath for name, value in self.values.items()},
            "words": self.words,
            "groups": [{name: value.to_dict() for name, value in group.items()} for group in self.groups],
            "extras": self.extras,
        }
