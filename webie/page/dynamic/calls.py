"""What a request of a page's script is for, judged by its words: to read, to turn a page, or to change something."""

import re
from urllib.parse import parse_qsl

from webie.model import Call
from webie.page.dynamic.records import containers, json_in
from webie.page.dynamic.words import bare_name, pattern

_ORIGIN = re.compile(r"^(?:\w+:)?//[^/]*")
_HASH = re.compile(r"(?<![^\W_])[A-Za-z]*\d+[A-Za-z][^\W_]*")  # 7add3f spells no word
_LONGEST_NAME = 5  # words; more make a headline or a query, which names no deed


def parameters(call: Call) -> dict[str, str]:
    """The values in a request's query and body, also those in JSON."""
    pairs: dict[str, object] = dict(parse_qsl(call.url.partition("?")[2], keep_blank_values=True))
    pairs |= {"": call.body} if (call.body or "").startswith(("{", "[")) else dict(parse_qsl(call.body or "", True))
    for data in [json_in(str(value)) for value in pairs.values() if str(value).startswith(("{", "["))]:
        pairs |= {key: value for _, box in containers(data) if isinstance(box, dict) for key, value in box.items()}
    plain = {key: value for key, value in pairs.items() if key and not isinstance(value, dict | list)}
    return {key: "" if value is None else str(value) for key, value in plain.items() if not str(value).startswith("{")}


def parameters_for(call: Call, *meanings: str) -> list[str]:
    """The names of those that words.toml lists under any of `meanings`."""
    tests = [pattern("parameter", meaning).fullmatch for meaning in meanings]
    return [key for key in parameters(call) if any(test(bare_name(key)) for test in tests)]


def _says(call: Call, meaning: str) -> bool:
    """Whether a step of the path, or a value that does not merely sort or filter, has a word of that meaning."""
    steps = _ORIGIN.sub("", call.url.partition("?")[0]).split("/")
    filters = set(parameters_for(call, "filter"))
    names = (*steps, *(value for key, value in parameters(call).items() if key not in filters))
    split = (re.findall(r"[A-Z]?[a-z]+|[A-Z]+", _HASH.sub("", name)) for name in names)
    return any(
        pattern("request", meaning).fullmatch(x) for words in split if len(words) <= _LONGEST_NAME for x in words
    )


def is_action(call: Call) -> bool:
    """Whether a request may vote, post or change anything else. Such a one is never sent, by a browser either."""
    given = parameters(call)
    if parameters_for(call, "vote") or given.get("query", "").lstrip().startswith("mutation"):
        return True
    if call.body and any(given[key] for key in parameters_for(call, "message")):
        return True
    return _says(call, "action") or (_says(call, "action_or_section") and not _says(call, "reading"))


def only_reads(call: Call) -> bool:
    """Whether a request is one for webie to make of its own accord. A POST must show that it reads."""
    if is_action(call) or _says(call, "no_content"):
        return False
    return call.body is None or _says(call, "reading") or bool(parameters_for(call, "page", "offset", "size", "cursor"))


def names_page(call: Call, label: str) -> bool:
    """Whether a control that shows a number leads to that page. Otherwise the number may be a count of likes."""
    numbers = set(map(int, re.findall(r"(?<![\dv])\d{1,9}", f"{_ORIGIN.sub('', call.url)} {call.body}")))
    shown = int(label)
    return shown == 1 or bool({shown, shown - 1} & numbers or parameters_for(call, "page", "offset", "cursor"))
