"""A partial evaluator for inline JavaScript: it works out strings, numbers and calls, and leaves the rest unknown.

tree-sitter only parses. No engine runs, so a script can reach nothing but the `Host` that it is given.
"""

import json
import math
import operator
import re
import time
from collections import ChainMap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from typing import Any, NamedTuple, Protocol
from urllib.parse import quote, unquote

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

HOLE = "\0"  # stands in a string for a value that is not known
_CHARACTERS_PER_STEP = 50  # long strings use up steps too, which bounds memory
_SECONDS_PER_STEP = 2e-5  # of CPU time, on average; one step may search the page or a long script
_STEPS_BETWEEN_LOOKS = 16  # at the clock
_MOST_REPEATS, _LONGEST_SEARCHED = 2, 300  # for a script's regular expression, which could otherwise run for ever
_WINDOW = re.compile(r"(?:(?:window|self|top|parent|globalThis)(?:\.|$))+")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\r\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_TYPES = {str: "string", float: "number", int: "number", bool: "boolean", type(None): "undefined"}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": operator.mod}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"==": operator.eq, "===": operator.eq, "!=": operator.ne, "!==": operator.ne}
_SEQUENCES = frozenset(
    "program statement_block expression_statement parenthesized_expression sequence_expression else_clause "
    "variable_declaration lexical_declaration await_expression template_substitution".split()
)
_FUNCTIONS = frozenset(("function_expression", "function_declaration", "arrow_function", "method_definition"))
# Where a script would get NaN, or throw.
_FAULTS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, re.error)

Scope = ChainMap[str, Any]


@dataclass(frozen=True, slots=True)
class Unknown:
    """A value from outside the scripts, named by its path: `location.href`, `$(#list).html`. It counts as false."""

    path: str

    def __bool__(self) -> bool:
        return False


class Function(NamedTuple):
    """A script's function, with the scope that it was defined in."""

    node: Node
    scope: Scope


class Regex(NamedTuple):
    """A script's regular expression literal."""

    source: str
    flags: str


class Host(Protocol):
    """The page, as scripts see it."""

    def read(self, path: str) -> Any: ...
    def assign(self, path: str, value: Any) -> None: ...
    def call(self, path: str, arguments: list[Any]) -> Any: ...


class _Jump(Exception):  # noqa: N818
    """A return, break or continue on its way out."""


class _OutOfStepsError(Exception):
    pass


def text(value: Any) -> str:
    """A value as JavaScript shows it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value) if isinstance(value, str | int | float) else HOLE


def _safe(regex: Regex, searched: str) -> re.Pattern[str]:
    repeats = re.findall(r"[*+{]|(?<!\()\?|\)\(", re.sub(r"\\.|\[[^]]*]", "x", regex.source[:_LONGEST_SEARCHED]))
    is_nested = re.search(r"\)[*+{]|\|.*\|.*\|", regex.source)
    if is_nested or len(repeats) > _MOST_REPEATS or max(len(regex.source), len(searched)) > _LONGEST_SEARCHED:
        raise ValueError
    return re.compile(regex.source, re.IGNORECASE if "i" in regex.flags else 0)


def _replaced(own: str, old: Any, new: Any) -> str:
    if isinstance(old, str):
        return own.replace(old, text(new), 1)
    with suppress(*_FAULTS):
        template = re.sub(r"\$(\d)", r"\\g<\1>", new.replace("\\", "\\\\")[:_LONGEST_SEARCHED])
        return _safe(old, own).sub(template, own, count="g" not in old.flags)
    return own


_GLOBALS: dict[str, Callable[..., Any]] = {
    "parseInt": lambda value, *_: float(int(float(value))),
    "Array": lambda *items: list(items) if len(items) > 1 else [],
    "Object": dict,
    "Number": float,
    "String": text,
    "Math.ceil": lambda value: float(math.ceil(value)),
    "Math.floor": lambda value: float(math.floor(value)),
    "Math.min": min,
    "Math.max": max,
    "JSON.parse": json.loads,
    "encodeURIComponent": lambda value: quote(text(value), safe=HOLE),
    "encodeURI": text,
    "decodeURIComponent": unquote,
    "unescape": unquote,
}
_METHODS: dict[str, Callable[..., Any]] = {
    "substring": lambda own, start, end=None: own[int(start) : None if end is None else int(end)],
    "slice": lambda own, start, end=None: own[int(start) : None if end is None else int(end)],
    "substr": lambda own, start, size=None: own[int(start) :][: None if size is None else int(size)],
    "indexOf": str.find,
    "lastIndexOf": str.rfind,
    "split": str.split,
    "trim": str.strip,
    "toString": text,
    "toLowerCase": str.lower,
    "replace": _replaced,
    "match": lambda own, regex: (found := _safe(regex, own).search(own)) and [found[0], *found.groups()],
    "concat": lambda own, *more: own + "".join(map(text, more)),
    "push": lambda own, *more: own.extend(more),
    "pop": list.pop,
}


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _unescaped(literal: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2] or escape[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])

    if "\\" not in literal:
        return literal
    return _ESCAPE.sub(character, literal).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Evaluator:
    """Evaluates one page's scripts, within a number of steps for them all."""

    def __init__(self, host: Host, steps: int) -> None:
        self.globals: dict[str, Any] = {}
        self._host, self._steps = host, steps
        self._deadline, self._looks = time.thread_time() + steps * _SECONDS_PER_STEP, cycle(range(_STEPS_BETWEEN_LOOKS))

    def run(self, code: str | Function, this: Any = None) -> Any:
        """The value of a script's last statement, or of a function; None if it could not be worked out."""
        with suppress(_Jump, _OutOfStepsError, RecursionError):
            if isinstance(code, Function):
                return self._apply(code, [], this)
            self._spend(code)
            program = Parser(_language()).parse(code.encode(errors="replace")).root_node
            return self._value(program, ChainMap(self.globals, {"this": this}))
        return None

    def plain(self, value: Any) -> Any:
        """A copy that JSON can hold."""
        self._spend(value)
        if isinstance(value, dict):
            return {self.plain(key): self.plain(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(self.plain, value))
        if isinstance(value, float) and value.is_integer():
            return int(value)
        return HOLE if isinstance(value, Unknown | Function | Regex) else value

    def _spend(self, value: Any = None) -> None:
        self._steps -= 1 + (len(value) // _CHARACTERS_PER_STEP if isinstance(value, str | list) else 0)
        if not next(self._looks) and time.thread_time() > self._deadline:
            self._steps = -1
        if self._steps < 0:
            raise _OutOfStepsError

    def _value(self, node: Node | None, scope: Scope) -> Any:
        if node is None:
            return None
        kind, value = node.type, None
        try:
            if kind in _SEQUENCES:
                # Functions are defined before the statements around them run.
                for child in sorted(_parts(node), key=lambda each: each.type != "function_declaration"):
                    value = self._value(child, scope)
            elif kind in _FUNCTIONS:
                value = Function(node, scope)
                if kind == "function_declaration":
                    scope[_name(node, "name")] = value
            elif kind in _CONSTANTS:
                value = _CONSTANTS[kind]
            else:
                value = getattr(self, f"_on_{kind}", lambda *_: Unknown("?"))(node, scope)
        except _FAULTS:
            value = Unknown("?")
        self._spend(value)
        return value

    def _field(self, node: Node, name: str, scope: Scope) -> Any:
        return self._value(node.child_by_field_name(name), scope)

    # Values

    def _on_number(self, node: Node, scope: Scope) -> Any:
        return float(_source(node))

    def _on_string(self, node: Node, scope: Scope) -> Any:
        return _unescaped(_source(node)[1:-1])

    def _on_regex(self, node: Node, scope: Scope) -> Any:
        return Regex(_name(node, "pattern"), _name(node, "flags"))

    def _on_template_string(self, node: Node, scope: Scope) -> Any:
        return "".join(
            text(self._value(part, scope)) if part.type == "template_substitution" else _unescaped(_source(part))
            for part in node.named_children
        )

    def _on_array(self, node: Node, scope: Scope) -> Any:
        return [self._value(child, scope) for child in _parts(node)]

    def _on_object(self, node: Node, scope: Scope) -> Any:
        return {
            _source(part.named_children[0] if part.named_children else part).strip("'\""): self._value(
                part.child_by_field_name("value") or part, scope
            )
            for part in _parts(node)
        }

    def _on_identifier(self, node: Node, scope: Scope) -> Any:
        name = _source(node)
        return scope[name] if name in scope else self._member(Unknown(""), name)

    _on_this = _on_shorthand_property_identifier = _on_identifier

    def _on_member_expression(self, node: Node, scope: Scope) -> Any:
        return self._member(*self._place(node, scope))

    _on_subscript_expression = _on_member_expression

    def _place(self, node: Node, scope: Scope) -> tuple[Any, str]:
        """What an expression is a property of, and its name there."""
        if node.type == "identifier":
            name = _source(node)
            return next((names for names in scope.maps if name in names), Unknown("")), name
        owner = self._field(node, "object", scope)
        return owner, _name(node, "property") or text(self._field(node, "index", scope))

    def _member(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Unknown):
            path = _path(owner, name)
            return self.globals[path] if path in self.globals else self._host.read(path)
        if isinstance(owner, dict):
            return owner.get(name)
        return len(owner) if name == "length" else owner[int(name)]

    # Operators

    def _on_binary_expression(self, node: Node, scope: Scope) -> Any:
        sign, left = _name(node, "operator"), self._field(node, "left", scope)
        if sign in ("&&", "||", "??"):
            return self._field(node, "right", scope) if bool(left) == (sign == "&&") else left
        return _combined(sign, left, self._field(node, "right", scope))

    def _on_unary_expression(self, node: Node, scope: Scope) -> Any:
        sign, value = _name(node, "operator"), self._field(node, "argument", scope)
        if sign == "void" or isinstance(value, Unknown):
            return None if sign == "void" else value
        if sign == "typeof":
            return "function" if isinstance(value, Function) else _TYPES.get(type(value), "object")
        return not value if sign == "!" else _combined(sign, 0, float(value))

    def _on_assignment_expression(self, node: Node, scope: Scope) -> Any:
        owner, name = self._place(node.named_children[0], scope)
        if sign := _name(node, "operator"):
            # `x += y` and `x++` alike. The right side runs after the old value is read.
            old = self._member(owner, name)
            step = self._field(node, "right", scope) if node.type != "update_expression" else 1
            value = _combined(sign[0], float(old) if node.type == "update_expression" else old, step)
        else:
            old = value = self._field(node, "right", scope)
        if isinstance(owner, Unknown):
            if (path := _path(owner, name)).isidentifier() and path != "location":
                self.globals[path] = value
            self._host.assign(path, value)
        elif isinstance(owner, list) and int(name) >= len(owner):
            owner.append(value)
        else:
            owner[int(name) if isinstance(owner, list) else name] = value
        return old if node.children[-1].type in ("++", "--") else value

    _on_augmented_assignment_expression = _on_update_expression = _on_assignment_expression

    def _on_call_expression(self, node: Node, scope: Scope) -> Any:
        callee, listed = node.named_children[0], node.child_by_field_name("arguments")
        owner, name = self._place(callee, scope) if callee.type == "member_expression" else (None, "")
        arguments = self._on_array(listed, scope) if listed else []
        if name == "join" and isinstance(owner, list):
            return "".join(text(self.plain(each)) for item in owner for each in (*(arguments or ","), item))[
                len(text(arguments[0])) if arguments else 1 :
            ]
        if name == "forEach" and isinstance(owner, list) and isinstance(arguments[0], Function):
            return [self._apply(arguments[0], [item, at], None) for at, item in enumerate(owner[:])]
        if isinstance(owner, str | list | float | int):
            return _METHODS[name](owner, *arguments)
        function = self._member(owner, name) if name else self._value(callee, scope)
        if isinstance(function, Function):
            return self._apply(function, arguments, owner)
        path = function.path if isinstance(function, Unknown) else "?"
        if path == "JSON.stringify":
            return json.dumps(self.plain(arguments[0]), ensure_ascii=False, separators=(",", ":"))
        return _GLOBALS[path](*arguments) if path in _GLOBALS else self._host.call(path, arguments)

    _on_new_expression = _on_call_expression

    def _apply(self, function: Function, arguments: list[Any], this: Any) -> Any:
        node, scope = function.node, function.scope.new_child()
        if node.type != "arrow_function":
            scope["this"] = this
        listed = node.child_by_field_name("parameters")
        for at, name in enumerate(_parts(listed) if listed else node.named_children[:1]):
            given = arguments[at] if at < len(arguments) else self._field(name, "right", scope)
            scope[_name(name, "left") or _source(name)] = given
        try:
            return self._field(node, "body", scope)
        except _Jump as jump:
            return jump.args[1]

    # Statements

    def _on_variable_declarator(self, node: Node, scope: Scope) -> None:
        scope[_name(node, "name")] = self._field(node, "value", scope)

    def _on_if_statement(self, node: Node, scope: Scope) -> Any:
        condition = self._field(node, "condition", scope)
        value = self._field(node, "consequence" if condition else "alternative", scope)
        return Unknown("?") if isinstance(condition, Unknown) else value

    _on_ternary_expression = _on_if_statement

    def _on_for_statement(self, node: Node, scope: Scope) -> None:
        self._field(node, "initializer", scope)
        is_due = node.type == "do_statement"
        while is_due or self._field(node, "condition", scope):
            is_due = False
            try:
                self._field(node, "body", scope)
            except _Jump as jump:
                if jump.args[0] == "return":
                    raise
                if jump.args[0] == "break":
                    break
            self._field(node, "increment", scope)

    _on_while_statement = _on_do_statement = _on_for_statement

    def _on_try_statement(self, node: Node, scope: Scope) -> None:
        self._field(node, "body", scope)

    def _on_return_statement(self, node: Node, scope: Scope) -> None:
        raise _Jump(node.children[0].type, self._value(next(iter(_parts(node)), None), scope))

    _on_break_statement = _on_continue_statement = _on_return_statement


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def _name(node: Node, field: str) -> str:
    child = node.child_by_field_name(field)
    return _source(child) if child else ""


def _path(owner: Unknown, name: str) -> str:
    path = f"{owner.path}.{name}" if owner.path else name
    return path[window.end() :] if (window := _WINDOW.match(path)) else path


def _combined(sign: str, left: Any, right: Any) -> Any:
    if sign == "+" and (isinstance(left, str) or isinstance(right, str)):
        return text(left) + text(right)
    if any(isinstance(side, Unknown) or (isinstance(side, str) and HOLE in side) for side in (left, right)):
        return Unknown("?")
    if sign in _ARITHMETIC:
        return _ARITHMETIC[sign](float(left), float(right))
    if isinstance(left, list | dict):
        return _COMPARISONS[sign](id(left), id(right))
    if isinstance(left, str) != isinstance(right, str) and None not in (left, right):
        with suppress(ValueError):
            left, right = float(left), float(right)
    return _COMPARISONS[sign](left, right)
