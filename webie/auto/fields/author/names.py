"""Name parsing: where a name starts and ends in the text after its label."""

import re
from functools import lru_cache
from itertools import takewhile

from webie.auto.weights import tables
from webie.auto.words import any_of, mentions, pattern, word_list
from webie.text.normalize import HAS_HAN
from webie.text.times.words import meanings

W, L = tables("names")
SURNAMES, PLAIN_SURNAMES = frozenset(word_list("surnames")) - {"\n"}, str(word_list("plain_surnames"))
# A letter of a Chinese name. It takes in kana and Hangul too, since the exact range takes 1 ms to compile at each use.
HAN = r"[^\W\d\0-\u10ff]"
CLAUSE_MARK = re.compile(r"[，。！？；“”]")
LONGEST_LINE = L.longest_line
AUTHOR_LABEL = pattern(
    rf"(?<![^\W\d])(?:{any_of('author_spaced')}\s+(?![:：|｜丨/／])|{any_of('author')}\s?[:：|｜丨/／]\s*)|作者[:：]"
)
BY_LABEL = pattern(
    rf"(?:^|[\d|·•—–,/-]\s*|\b[ap]m\s+){any_of('written_by', 'by')}(?::\s*|\s+|(?<=by)(?=(?-i:[A-Z][a-z])))"
)
_NEXT_LABEL = pattern(
    rf"{any_of('author', 'poster', 'source', 'editor', 'other_label')}\s?[:：]"
    rf"|(?:^|\s){any_of('editor', 'other_label')}(?!\w)"
    r"|[|｜丨•【】\[\]]|\s[·⋅/–—-]+(?:\s|$)|·(?=\s?\d)|(?<![A-Za-z_\d])\d+\s?[-/.:年月]\s?\d|\s\d"
)
_NO_NAME = pattern(any_of("no_names"))
_WIRE_PLACE = re.compile(rf"^({HAN}{{2,3}}){HAN}{{2,5}}\d+日\w{{0,4}}[电電]$")  # as in 張三台北9日電
_REPORTER, _STRINGER = (pattern(rf"(?<![摄攝]影){any_of(job)}[\s:：/|｜丨]*") for job in ("reporter", "stringer"))
_CLAUSE = re.compile("[，；]")
_KOREAN_REPORTER = re.compile(rf"(?<!{HAN})({HAN}{{2,4}})\s?(?:기자|특파원)(?!{HAN})")
_ROLE = pattern(any_of("ranks", "reporter", "stringer"))
_AFTER_NAME = pattern(rf"[/／]?{any_of('after_name')}+$")
_PHOTO = pattern(rf"{any_of('photo')}\W*$")
_WROTE_TOO = pattern(any_of("wrote_too"))
_GLUED_LABEL = re.compile(rf"^{any_of('author_spaced')}(?=[{PLAIN_SURNAMES}]{HAN}{{1,2}}(?:[ 、]|$))")
_LATIN_REPORTER = re.compile(rf"[A-Z][A-Za-z.-]+(?: [A-Z][A-Za-z.-]+){{0,2}}(?={any_of('after_name')}|\s|$)")
_GIVEN_NAMES = frozenset(word_list("given_names").split())
_OFFICE = re.compile("(?:[室处科部局院办]|中心)$")
_PERSON = re.compile(r"[A-ZÀ-Þ][^\W\dA-Z][\w'’-]*(?: (?:[A-ZÀ-Þ][\w'’.-]+|de|van|von)){1,2}")
_DAY = re.compile(r" \d\d?(?!\d)")
_FOOTNOTE = re.compile(r"( [A-Z][a-z]+)\d$")
_NAME_END = pattern(rf"\s{any_of('name_ends')}\b|\s?[@(（]")
_AND = pattern(rf"\s(?-i:{any_of('and')})\s")
_NOBODY = pattern(any_of("nobody"))
_OUTLET = pattern(rf"{any_of('outlets')}$")
_BLOG_OF = pattern(rf"{any_of('blog_of')}$")
_HAN_NAME = re.compile(rf"{HAN}{{2,4}}|{HAN}{{1,6}}(?:·{HAN}{{1,6}})+")
_SPACED_NAME = re.compile(rf"(?<!{HAN})({HAN}) ({HAN})(?!{HAN})")  # print pads "王 芳" to three places


def up_to_next_label(rest: str) -> str:
    end = _NEXT_LABEL.search(rest)
    value = (rest[: end.start()] if end else rest).strip(" ,，;；:：-–—·")
    return value if "(" in value or "（" in value else value.rstrip(")） ")


@lru_cache(maxsize=256)  # a byline is met in each of the blocks around it
def clean_name(text: str) -> str | None:
    """The name or names at the start of a byline, without label, job title or date."""
    text = " ".join(text[:LONGEST_LINE].split())
    if label := AUTHOR_LABEL.match(text) or BY_LABEL.match(text) or _GLUED_LABEL.match(text):
        text = text[label.end() :]
    if not text.isascii() and len(clauses := _CLAUSE.split(text)) > 1 and is_han_name(clauses[0]):
        text = " ".join(takewhile(is_han_name, clauses))
    if reporters := reporters_in(text):
        return reporters
    if end := _NAME_END.search(text, len("The ") * text.startswith("The ")):
        text = text[: end.start()]
    name = up_to_next_label(text)
    rest, _, last = name.rpartition(" ")
    if rest and last.lower().rstrip(".") in meanings("month") and _DAY.match(text, len(name)):
        name = rest
    if HAS_HAN.search(name):
        words = _SPACED_NAME.sub(r"\1\2", name).split()
        if words[2:] or HAS_HAN.search(words[0]):  # unlike "Kevin 王"
            if len(words) > 1 and (is_outlet(words[0]) or _OFFICE.search(words[0])) and is_han_name(words[1]):
                del words[0]
            bare = _AFTER_NAME.sub("", words[0]).replace("/", "／").partition("／")[0]  # a place may follow
            first = bare if is_han_name(bare) and len(words[0]) > len(bare) + 1 else words[0]
            name = " ".join([first, *takewhile(is_han_name, words[1:])])
    else:  # a comma after the last name starts a job title, an outlet or a place
        joined = _AND.search(name)
        cut = name.find(",", joined.end() if joined else 0)
        others = (
            takewhile(_is_full_name, name[cut + 1 :].split(",")) if not joined and _PERSON.fullmatch(name[:cut]) else ()
        )
        name = _FOOTNOTE.sub(r"\1", name if cut < 0 else ",".join([name[:cut], *others]))
    name = name.strip(" ,;:-–—/／")
    if text[len(name) :].lstrip(" ,")[:1].isdigit() and (
        name.lower().rstrip(".") in meanings("month") or mentions("weekdays", name)
    ):
        return None
    if sum(map(str.islower, name.split())) > L.most_particles and not _AND.search(name):  # a sentence about the writer
        return None
    return (
        name if is_name(name) and len(name.split()) <= L.most_words and ":" not in name and "：" not in name else None
    )


def known_name_in(text: str) -> str | None:
    """A field of a byline that is a full name with a common given name, as in "Anna Lee | May 9"."""
    fields = (field.strip() for field in re.split("[|·•,/–—]", text))
    return next((each for each in fields if each.partition(" ")[0] in _GIVEN_NAMES and _is_full_name(each)), None)


def _is_full_name(text: str) -> bool:
    return _PERSON.fullmatch(text.strip()) is not None and not mentions("not_a_person", text)


def is_name(text: str) -> bool:
    """Whether a text may name a person or an outlet."""
    return (
        1 < len(text) <= L.longest
        and any(map(str.isalpha, text))
        and not CLAUSE_MARK.search(text)
        and not _NOBODY.fullmatch(text)
    )


def reporters_in(line: str) -> str | None:
    """The names that go with a job title, as in "本报记者 张三 李四 北京报道". A photographer is no author."""
    if line.isascii():
        return None
    if korean := _KOREAN_REPORTER.search(line):
        return korean[1]
    label = _REPORTER.search(line) or _STRINGER.search(line)
    if not label or CLAUSE_MARK.search(line) or (_PHOTO.search(line) and not _WROTE_TOO.search(line)):
        return None
    if latin := _LATIN_REPORTER.match(line, label.end()):
        return latin[0]
    glued = label[0][-1].isalpha()  # then only a family name, or 综合报道 after it, shows a name
    names: list[str] = []
    for word in re.split(r"[\s、,)）／]+", _SPACED_NAME.sub(r"\1\2", up_to_next_label(line[label.end() :]))):
        name = _AFTER_NAME.sub("", _WIRE_PLACE.sub(r"\1", word))
        if not _HAN_NAME.fullmatch(name) or _ROLE.match(name):
            break
        if name[0] not in SURNAMES and (
            names or (glued and not (word[len(name) :][:1] in ("综", "綜") and is_pen_name(name)))
        ):
            break
        if names and _PHOTO.search(word):
            break
        if names and name != word and not word[len(name) :].strip("报道報導导"):  # a place, as in "上海报道"
            break
        names.append(name)
    return " ".join(names) or None


def is_han_name(word: str) -> bool:
    return word[:1] in SURNAMES and is_pen_name(word)


def is_bare_name(text: str) -> bool:
    """Whether a text is one or more names, where nothing else says so."""
    return len(text) < L.longest_bare and all(
        is_pen_name(word) and word[0] in PLAIN_SURNAMES for word in re.split("[ 、]", text)
    )


def is_pen_name(word: str) -> bool:
    """Whether a word may be a name, where its place says that it is one."""
    return 1 < len(word) <= L.longest_han and not is_outlet(word) and not _NO_NAME.search(word)


def is_outlet(name: str) -> bool:
    return _OUTLET.search(name) is not None


def adds_names(byline: str, name: str) -> bool:
    """Whether a byline's author is this name with co-authors."""
    rest = byline.removeprefix(name)
    return rest != byline and continues_names(rest)


def continues_names(rest: str) -> bool:
    """Whether what follows a name in a byline is another name."""
    return rest.startswith(",") or _AND.search(rest) is not None or HAS_HAN.search(rest) is not None


def blog_owner(title: str) -> str | None:
    """The owner in the name of a blog, such as "张三的博客"."""
    found = _BLOG_OF.search(title) if len(title) < L.longest_blog_name else None
    return clean_name(title[: found.start()]) if found else None
