"""The comparisons inside a pattern's braces."""

import operator
from collections.abc import Callable

import regex

from webie.errors import InputError
from webie.ontology.annotation import Annotation
from webie.ontology.model import Concept, Ontology

Test = Callable[[Annotation], bool]

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_PATTERN_SECONDS = 1.0


def compile_test(feature: str, sign: str, value: str, ontology: Ontology, place: str) -> Test:
    """`place` is for an error that only a text brings out."""
    if sign in _ORDERINGS:
        return _ordering(feature, _ORDERINGS[sign], value)
    if sign.endswith("~"):
        test = _pattern(feature, value, place, whole="=" in sign[1:])
    elif feature == "class":
        test = _membership(value, ontology)
    else:
        test = lambda annotation: annotation.feature(feature) == value  # noqa: E731
    return (lambda annotation: not test(annotation)) if sign[0] == "!" else test


def _number(text: str) -> float:
    """NaN, which compares as false, for what is no number."""
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return float("nan")


def _ordering(feature: str, compare: Callable[[float, float], bool], value: str) -> Test:
    bound = _number(value)
    if bound != bound:
        raise InputError(f"{value!r} is not a number, so nothing is more or less than it.")
    return lambda annotation: compare(_number(annotation.feature(feature)), bound)


def _pattern(feature: str, value: str, place: str, *, whole: bool) -> Test:
    try:
        pattern = regex.compile(value)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise InputError(f"{value!r} is not a regular expression ({error}).") from None
    find = pattern.fullmatch if whole else pattern.search

    def test(annotation: Annotation) -> bool:
        try:
            return bool(find(annotation.feature(feature), timeout=_PATTERN_SECONDS))
        except TimeoutError:
            raise InputError(f"{place}: {value!r} takes too long. Remove repeats inside repeats.") from None

    return test


def _membership(name: str, ontology: Ontology) -> Test:
    """True of the class, its subclasses and their instances."""
    concepts = [entity for entity in ontology.find(name) if isinstance(entity, Concept)]
    if not concepts:
        raise InputError(f"the ontology has no class {name!r}. `webie ontology show` lists its classes.")
    members = {(entity.iri, entity.name) for concept in concepts for entity in ontology.narrower(concept)}
    return lambda annotation: (annotation.feature("iri"), annotation.feature("name")) in members
