from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webie.errors import InputError
from webie.ontology import Annotator
from webie.ontology.rules.parser import parse_rules

TWO_PHASES = """
Phase: structures  // a comment
Input: Token Lookup
Options: control = appelt
Macro: KIND ({Lookup.class == "线性表"} | {Lookup.minorType == "图"})
Rule: one
Priority: 5
(KIND):it --> :it.Structure = {kind = "逻辑结构"}
Phase: definitions
Rule: defined
({Structure}):a "是" ({Token.kind != punctuation})[0,3] ({Lookup}):b
--> :a.Defined = {genus = :b.Lookup.name, as = :b@string}
"""


def made(course, rules, text):
    annotations = Annotator(course, rules=parse_rules(rules, course)).annotate(text).annotations
    return [each for each in annotations if "rule" in each.features]


def test_a_later_phase_sees_what_an_earlier_one_made(course):
    assert [(a.type, a.text, a.kind, a.features) for a in made(course, TWO_PHASES, "循环队列是一种环形队列。树呢")] == [
        ("Structure", "循环队列", "逻辑结构", {"rule": "one"}),
        ("Defined", "循环队列", "", {"rule": "defined", "genus": "循环队列", "as": "环形队列"}),
        ("Structure", "环形队列", "逻辑结构", {"rule": "one"}),
    ]


def test_signs_typed_on_a_chinese_keyboard(course):
    rules = "Rule：r\r\n（｛Lookup.minorType＝ ＝“栈”｝ “，”）：d－－＞：d.S＝｛kind＝“甲，乙”｝"
    assert [(each.text, each.kind) for each in made(course, rules, "栈，队列")] == [("栈，", "甲，乙")]


@pytest.mark.parametrize(
    "pattern, expected",
    [
        ("{Number.string > 10}", ["12"]),
        ('{Token.string =~ "^b"}', ["bb", "bc"]),
        ('{Token.string ==~ "b+"}', ["bb"]),
        ('{Token.length == 2, Token.string !~ "[b1]"}', ["aa"]),
        ('"bb" {!Number}', ["bb bc"]),
        ('"aa" "x"? ("bb" | "bc")+', ["aa bb bc"]),
        ("{Number}[2]", ["3 12"]),
        ('("x"*)* "aa"', ["aa"]),
        ('"。" "aa"', []),
    ],
)
def test_patterns(course, pattern, expected):
    assert [each.text for each in made(course, f"Rule: r ({pattern}):m --> :m.M = {{}}", "。aa bb bc 3 12")] == expected


@pytest.mark.parametrize(
    "control, expected",
    [
        ("appelt", ["B:a a", "B:a a"]),
        ("brill", ["A:a a", "B:a a", "C:a", "A:a a", "B:a a", "C:a"]),
        ("first", ["B:a"] * 4),
        ("once", ["B:a a"]),
        ("all", ["A:a a", "B:a a", "C:a", "A:a", "B:a", "C:a"] * 2),
    ],
)
def test_control_styles(course, control, expected):
    rules = f"""Options: control = {control}
    Rule: a ("a"+):m --> :m.A = {{}}
    Rule: b Priority: 9 ("a"+):m --> :m.B = {{}}
    Rule: c ("a"):m --> :m.C = {{}}"""
    assert [f"{each.type}:{each.text}" for each in made(course, rules, "a a b a a")] == expected


@pytest.mark.parametrize(
    "rule, message",
    [
        ("({Lokup}):m --> :m.M = {}", "no earlier phase makes Lokup"),
        ("({Token.strng == a}):m --> :m.M = {}", "no feature strng"),
        ("({Lookup.class == 猫}):m --> :m.M = {}", "no class '猫'"),
        ("({Token}):m --> :n.M = {}", "no label :n"),
        ("({Token}):m --> { x }", "cannot run Java"),
        ("({Token}):m --> :m.M = {begin = 1}", "cannot name a feature"),
        ('({Token.string =~ "("}):m --> :m.M = {}', "not a regular expression"),
        ('("a):m', "not closed"),
        ("(({Token})[999])[999]:m --> :m.M = {}", "more than 10,000 parts"),
        ("(" * 50, "expected .* but found nothing"),
        pytest.param("(" * 500_000, "nested more than 50 deep", id="deep"),
    ],
)
def test_mistakes_are_named_with_their_line(course, rule, message):
    with pytest.raises(InputError, match=f"^rules:2: .*{message}"):
        parse_rules(f"Rule: r\n{rule}", course)


def test_brackets_may_nest_up_to_the_limit(course):
    assert len(made(course, f"Rule: r {'(' * 50}{{Token}}{')' * 50}:m --> :m.M = {{}}", "栈")) == 1


def test_nested_repeats_do_not_explode(course):
    assert made(course, 'Rule: r ((({Token})*)* ({Token})* "z"):m --> :m.M = {}', "a " * 3000) == []


@given(st.integers(0, len(TWO_PHASES)), st.integers(0, 8), st.text('(){}[]|?*+:.,=!"@->0 \naR²', max_size=4))
def test_damaged_rules_run_or_are_refused(course, at, length, patch):
    with suppress(InputError):
        annotations = made(course, TWO_PHASES[:at] + patch + TWO_PHASES[at + length :], "栈是一种线性表。")
        assert all(each.text in "栈是一种线性表。" for each in annotations)
