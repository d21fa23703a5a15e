"""Read a rules file, whose syntax is in jape.lark, into phases. Every mistake is reported with its line."""

import re
from itertools import chain
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args
from lxml import etree

from webie.errors import InputError
from webie.ontology.model import Ontology
from webie.ontology.rules.conditions import compile_test
from webie.ontology.rules.grammar import CONTROLS, Action, Demand, Phase, Reference, Rule, Step

MAX_STEPS = 10_000
MAX_NESTING = 50
_BUILT_IN = ("Token", "Lookup", "Person", "Location", "Organization", "Title", "Date", "Money", "Number")
_TOKEN_FEATURES = ("string", "kind", "category", "length")
_LOOKUP_FEATURES = ("string", "kind", "majorType", "minorType", "class", "name", "iri", "match", "length")
_RESERVED = ("id", "type", "begin", "end", "sentenceid", "string", "text", "xmlns")
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "“”"), ord('"'))
_TERMINALS = {"_ARROW": "-->", "REPEAT": "a repeat", "$END": "the end of the file"}
_ACTION = 'Rules cannot run Java: an action is written :label.Type = {kind = "..."}.'
Repeat = tuple[int, int | None]  # least and most


def parse_rules(source: str, ontology: Ontology, *, place: str = "rules") -> list[Phase]:
    # A Chinese keyboard types full-width signs. Offsets are kept, so that a string can be read as it was written.
    plain = source.translate(_HALF_WIDTH).replace("\r\n", " \n").replace("\r", "\n")
    compiler = _Compiler(source, ontology, place)
    lark = Lark.open("jape.lark", __file__, parser="lalr", transformer=compiler)
    parser: Any = lark.parse_interactive(plain)
    depth = 0
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):
            parser.feed_token(token)
            compiler.place = f"{place}:{token.line}"
            depth += (token == "(") - (token == ")")
            if depth > MAX_NESTING:
                raise InputError(f"brackets are nested more than {MAX_NESTING} deep.")
        parser.feed_eof()
    except InputError as error:
        raise InputError(f"{compiler.place}: {error}") from None
    except UnexpectedCharacters as error:
        hint = "A string or comment is not closed." if error.char in '"/' else "Put text in double quotes."
        raise InputError(f"{place}:{error.line}: {error.char!r} cannot stand here. {hint}") from None
    except UnexpectedToken as error:
        at, found = (f"{place}:{error.line}", repr(str(error.token))) if error.token else (compiler.place, "nothing")
        signs = {each.name: f"`{each.pattern.value}`" for each in lark.terminals if each.pattern.type == "str"}
        wanted = sorted(signs.get(name) or _TERMINALS.get(name) or _described(name) for name in parser.accepts())
        hint = f" {_ACTION}" if wanted == ["`:`"] else ""
        raise InputError(f"{at}: expected {' or '.join(wanted)}, but found {found}.{hint}") from None
    if not (phases := [phase for phase in compiler.phases if phase.rules]):
        raise InputError(f"{place}: has no rules. A rule starts with `Rule: name`.")
    return phases


def _described(terminal: str) -> str:
    return f"{terminal[1:].title()}:" if terminal.startswith("_") else f"a {terminal.lower()}"


@v_args(inline=True)
class _Compiler(Transformer[Token, Any]):
    """Is handed each part of the file as soon as it has been read."""

    def __init__(self, source: str, ontology: Ontology, place: str) -> None:
        self.phases, self.place = [Phase("main")], place
        self._source, self._ontology = source, ontology
        self._macros: dict[str, list[Step]] = {}
        self._types = set(_BUILT_IN)  # and those that earlier phases make
        self._labels: set[str] = set()  # of the last pattern

    def phase(self, name: str) -> None:
        self._types |= {action.type for rule in self.phases[-1].rules for action in rule.actions}
        self.phases.append(Phase(str(name)))

    def inputs(self, *types: str) -> None:
        self.phases[-1].inputs.update(types)

    def option(self, name: str, value: str) -> None:
        if name.lower() == "control" and value.lower() in CONTROLS:
            self.phases[-1].control = value.lower()
        elif name.lower() != "debug":
            raise InputError(f"the one option is control = {' | '.join(CONTROLS)}.")

    def macro(self, name: str, steps: list[Step]) -> None:
        self._macros[name] = steps

    def rule(self, name: str, priority: int | None, steps: list[Step], *actions: Action) -> None:
        self.phases[-1].rules.append(Rule(str(name), priority or 0, steps, list(actions)))

    def pattern(self, steps: list[Step]) -> list[Step]:
        if unseen := {d.type for step in steps for d in step.demands} - (self.phases[-1].inputs or self._types):
            raise InputError(f"the rule uses {min(unseen)}, which its phase does not read. Add it to Input:.")
        self._labels = {step.opens for step in steps}
        return steps

    def choice(self, *ways: list[Step]) -> list[Step]:
        if len(ways) == 1:
            return ways[0]
        size, starts = _checked_size(sum(len(way) + 1 for way in ways)), []
        steps: list[Step] = []
        for way in ways:
            starts.append(len(steps) + 1)
            steps += [*way, Step(jumps=(size - len(steps) - len(way),))]
        return [Step(jumps=tuple(starts)), *steps]

    def sequence(self, *elements: list[Step]) -> list[Step]:
        _checked_size(sum(map(len, elements)))
        return list(chain(*elements))

    def element(self, steps: list[Step], repeat: Repeat | None, label: str | None) -> list[Step]:
        steps = _repeated(steps, *repeat) if repeat else steps
        return [Step(opens=str(label)), *steps, Step(closes=str(label))] if label else steps

    def repeat(self, sign: str) -> Repeat:
        return {"?": (0, 1), "*": (0, None), "+": (1, None)}[sign]

    def counted(self, least: int, most: int | None) -> Repeat:
        if not 0 <= least <= (most := least if most is None else most) > 0:
            raise InputError("a repeat is [count] or [least, most], with most above 0.")
        return least, most

    def token(self, word: str) -> list[Step]:
        return [Step((Demand("Token", (lambda annotation: annotation.text == word,), False),))]

    def macro_use(self, name: str) -> list[Step]:
        if name not in self._macros:
            raise InputError(
                f'there is no macro {name} above. For an annotation write {{{name}}}; for a word, "{name}".'
            )
        return self._macros[name]

    def demand(self, negated: str | None, type: str, feature: str | None, sign: str, value: str) -> Demand:
        tests = [compile_test(_feature(feature, type), sign, str(value), self._ontology, self.place)] if feature else []
        return Demand(type, tuple(tests), bool(negated))

    def demands(self, *demands: Demand) -> list[Step]:
        """The tests of one type must all be true of one annotation."""
        tests: dict[tuple[str, bool], tuple[Any, ...]] = {}
        for type, own, negated in demands:
            tests[type, negated] = tests.get((type, negated), ()) + own
        if all(negated for _, negated in tests):
            tests["Token", False] = ()
        return [Step(tuple(Demand(type, own, negated) for (type, negated), own in tests.items()))]

    def action(self, label: str, type: str, *features: tuple[str, str | Reference]) -> Action:
        return Action(label, str(type), dict(features))

    def feature(self, name: str, value: str | Reference) -> tuple[str, str | Reference]:
        if name.lower() in _RESERVED or not _is_xml_name(name):
            raise InputError(f"{name} cannot name a feature, since the output uses it or XML forbids it.")
        return _feature(name, ""), value if isinstance(value, Reference) else str(value)

    def reference(self, label: str, type: str, feature: str) -> Reference:
        return Reference(label, type, _feature(feature, type))

    def covered_text(self, label: str, feature: str) -> Reference:
        if feature.lower() != "string":
            raise InputError(f"write :{label}@string or :{label}.Type.feature.")
        return Reference(label, "", "string")

    def label(self, name: str) -> str:
        if name not in self._labels:
            raise InputError(f"the pattern has no label :{name}. Put it after a bracket: ( ... ):{name}")
        return str(name)

    def type(self, name: str) -> str:
        known = sorted(self._types, key=lambda type: (type != name, type))
        if found := next((type for type in known if type.lower() == name.lower()), ""):
            return found
        raise InputError(f"no earlier phase makes {name}. The types here are {', '.join(known)}.")

    def whole(self, number: str) -> int:
        if "." in number or len(number) > 9:
            raise InputError(f"{number} should be a whole number of up to nine digits.")
        return int(number)

    def string(self, quoted: Token) -> str:
        return re.sub(r'\\(["\\])', r"\1", self._source[quoted.start_pos : quoted.end_pos][1:-1])


def _repeated(steps: list[Step], least: int, most: int | None) -> list[Step]:
    _checked_size((len(steps) + 1) * (most or 2))
    if most is None:
        return steps * least + [Step(jumps=(1, len(steps) + 2)), *steps, Step(jumps=(-len(steps) - 1,))]
    return steps * least + [Step(jumps=(1, len(steps) + 1)), *steps] * (most - least)


def _checked_size(steps: int) -> int:
    if steps > MAX_STEPS:
        raise InputError(f"the pattern has more than {MAX_STEPS:,} parts. Use * or + for long repeats.")
    return steps


def _feature(name: str, of: str) -> str:
    allowed = {"Token": _TOKEN_FEATURES, "Lookup": _LOOKUP_FEATURES}.get(of)
    known = next((feature for feature in allowed or _LOOKUP_FEATURES[:4] if feature.lower() == name.lower()), "")
    if allowed and not known:
        raise InputError(f"{of} has no feature {name}. It has {', '.join(allowed)}.")
    return known or str(name)


def _is_xml_name(name: str) -> bool:
    try:
        etree.QName(name)
    except ValueError:
        return False
    return True
