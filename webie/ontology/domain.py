"""Domain files (Ontology/Domain/Concept/Attribute), read into the one ontology model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from webie.ontology.model import Concept, Ontology, Property
from webie.templates.source import Tag, parse_xml, read_xml_text, validate

SHIPPED_DOMAINS = Path(__file__).parent.parent / "notice" / "domains"

_BETWEEN_TERMS = re.compile(r"[\n、,，;；|]|(?<![\x00-\x7f])\s|\s(?![\x00-\x7f])")
_FLAGS = dict.fromkeys(("true", "1", "yes", "是"), True) | dict.fromkeys(("false", "0", "no", "否", ""), False)


@dataclass(eq=False, slots=True, repr=False)
class Domain(Concept):
    """The concept above all those of one domain."""

    lexicons: list[Path] = field(default_factory=list)
    inherits: list[str] = field(default_factory=list)


@dataclass(eq=False, slots=True, repr=False)
class Attribute(Property):
    """A property from a domain file, with its rules for reading a notice."""

    weak_synonyms: tuple[str, ...] = ()  # used only where the page has no better name
    roles: frozenset[str] = frozenset()
    rules: list[Tag] = field(default_factory=list)  # the elements that hold regular expressions
    inherited: bool = False


def read_domain(root: etree._Element, path: Path) -> Ontology:
    ontology = Ontology(path.stem, path=path)
    for tag in _domains(Tag(root, str(path))):
        domain = Domain(tag.get("name") or _text(tag, "Name") or path.stem)
        ontology.concepts.append(domain)
        for concept_tag in tag.children("Concept"):
            concept = Concept(_name(concept_tag), _terms(concept_tag, weak=False), parents=[domain])
            ontology.concepts.append(concept)
            ontology.properties += [_attribute(each, [concept]) for each in concept_tag.children("Attribute")]
        domain.lexicons += [_locate(each) for each in tag.children("Lexicon")]
        for inherit in tag.children("Inherit"):
            ontology.properties += _inherited(inherit, domain, {each.name for each in ontology.properties})
    return ontology


def load_domain(path: Path) -> Ontology:
    return read_domain(parse_xml(read_xml_text(path), str(path)).element, path)


def _domains(root: Tag) -> Iterator[Tag]:
    validate(root, SHIPPED_DOMAINS / "domain.xsd")
    return root.children("Domain")


def _inherited(tag: Tag, domain: Domain, own: set[str]) -> list[Attribute]:
    """The attributes and lexicons that another file itself states; what that one inherits is not followed."""
    path = _locate(tag)
    if path.resolve() == Path(tag.file).resolve():  # a user's file that adds to the shipped one of its name
        path = SHIPPED_DOMAINS / path.name
    attributes = []
    for other in _domains(parse_xml(read_xml_text(path), str(path))):
        name = other.get("name") or _text(other, "Name") or path.stem
        domain.inherits.append(name)
        domain.lexicons += [_locate(each) for each in other.children("Lexicon")]
        for concept in other.children("Concept"):
            if name == domain.name:  # it is that domain, so the same titles mark it
                domain.synonyms += (_name(concept), *_terms(concept, weak=False))
            attributes += [_attribute(each, [domain], inherited=True) for each in concept.children("Attribute")]
    return [attribute for attribute in attributes if attribute.name not in own]


def _locate(tag: Tag) -> Path:
    for folder in (Path(tag.file).parent, SHIPPED_DOMAINS):
        if (folder / tag.text).is_file():
            return folder / tag.text
    raise tag.error(f'there is no file "{tag.text}" beside this one or among the shipped domains.')


def _attribute(tag: Tag, concepts: list[Concept], *, inherited: bool = False) -> Attribute:
    attribute = Attribute(
        _name(tag),
        _terms(tag, weak=False),
        domain=concepts,
        value_type=_text(tag, "Type") or "text",
        segmented=_flag(tag, "Segmentation"),
        parts=[_attribute(each, concepts) for each in tag.children("SubAttr")],
        weak_synonyms=_terms(tag, weak=True),
        roles=frozenset(tag.get("role").split()),
        rules=list(tag.children("Value", "Bare", "Sentence", "Title", "Heading")),
        inherited=inherited,
    )
    if _flag(tag, "m") and attribute.parts:
        raise tag.error(f"{attribute.name} is atomic (<m>true</m>), so it can have no <SubAttr>. Set <m> to false.")
    return attribute


def _text(tag: Tag, child: str) -> str:
    return next((each.text for each in tag.children(child)), "")


def _name(tag: Tag) -> str:
    if not (name := _text(tag, "Name")):
        raise tag.error(f"this <{tag.name}> has no <Name>. Give it one.")
    return name


def _flag(tag: Tag, child: str) -> bool:
    if (written := _text(tag, child).lower()) not in _FLAGS:
        raise tag.error(f'<{child}> must be true or false, not "{written}".')
    return _FLAGS[written]


def _terms(tag: Tag, *, weak: bool) -> tuple[str, ...]:
    lists = (each.text for each in tag.children("T") if each.flag("weak") == weak)
    return tuple(term.strip() for text in lists for term in _BETWEEN_TERMS.split(text) if term.strip())
