"""Amounts of money in text: 350万元, ￥1,200.00, 1.2亿, 人民币壹佰万元整."""

import re
from dataclasses import dataclass
from decimal import Decimal

_DIGITS = {
    character: value
    for value, characters in enumerate("零〇 一壹 二贰貳两兩 三叁參 四肆 五伍 六陆陸 七柒 八捌 九玖".split())
    for character in characters
}
_STEPS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_MYRIADS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_CURRENCIES = {
    "CNY": "人民币 人民幣 元 圆 圓 块钱 块 RMB CNY yuan ¥",
    "USD": "美元 美金 USD US$ $",
    "EUR": "欧元 歐元 EUR €",
    "GBP": "英镑 英鎊 GBP £",
    "JPY": "日元 日圆 JPY",
    "HKD": "港元 港币 港幣 HKD HK$",
    "TWD": "新台币 新臺幣 台币 NT$",
    "KRW": "韩元",
    "AUD": "澳元",
    "CAD": "加元",
    "RUB": "卢布",
}
_CURRENCY_OF = {word: code for code, words in _CURRENCIES.items() for word in words.split()}
# Of equal length, so that offsets hold.
_NARROW = str.maketrans("０１２３４５６７８９．￥＄（）", "0123456789.¥$()")


def _any_of(words: list[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_DIGIT, _SCALE = f"[{''.join(_DIGITS)}]", f"[{''.join(_STEPS | _MYRIADS)}]"
_NUMERAL = f"[{''.join(_DIGITS | _STEPS | _MYRIADS)}]"
_FIGURE = r"(?:[0-9]{1,4}(?:[,，][0-9]{3,4}){1,5}(?![0-9年])|[0-9]{1,16}+)(?:\.[0-9]{1,10}+)?+(?![0-9])"
_BEFORE = _any_of([word for word in _CURRENCY_OF if word not in ("元", "圆", "圓", "块", "块钱", "yuan")])
_AMOUNT = re.compile(
    rf"""(?:(?P<before>{_BEFORE})\ ?(?:[¥$]\ ?)?)?
    (?: (?<![0-9.])(?P<figures>{_FIGURE}(?:\ ?[余多]?\ ?{_SCALE}{{1,3}}+(?:{_FIGURE}{_SCALE}{{1,2}}+){{0,2}}+
            (?:[0-9]{{1,4}}(?=元))?)?)
      | (?<![0-9几数]|{_NUMERAL})(?P<words>(?:{_DIGIT}|[十拾]){_NUMERAL}{{0,30}}+
            (?:点{_DIGIT}{{1,8}}+{_SCALE}{{0,2}}+)?) )
    (?P<bracketed>\ ?\(\ ?(?P<scale>[万亿]?)元\ ?\))?
    (?:\ ?[余多]?(?P<after>{_any_of([word for word in _CURRENCY_OF if word[-1] not in "$¥"])})(?:人民币)?
       (?:零?(?P<jiao>{_DIGIT})角)?(?:零?(?P<fen>{_DIGIT})分(?!钟))?(?:整|正(?!\w))?)?""",
    re.VERBOSE,
)
_TOKEN = re.compile(rf"[0-9.]+|{_DIGIT}(?:点{_DIGIT}+)?|点{_DIGIT}+|{_SCALE}")
# What follows a number that counts something else: 3万人, 二元结构, 两块地.
_COUNTED = re.compile(
    r" ?(?:[人名个次件台辆吨米户条家部只份套册张亩股年倍余多]|平方|立方|公[里斤顷]|千[瓦克米]|[%㎡A-Za-z])"
)
_NOT_YUAN = re.compile("元[素件旦月化论年老宵器]|元(?:结构|一次|二次|方程|函数)|圆[形满柱]|块(?!钱)")
_RATE = re.compile(r" ?[%％‰折]")
_UNIT = re.compile(rf"({_SCALE}{{0,2}})({_any_of(list(_CURRENCY_OF))})|([万亿])")


@dataclass(frozen=True, slots=True)
class Amount:
    """A sum of money, and its place in the text."""

    value: Decimal  # in whole units of the currency: yuan, dollars
    currency: str
    start: int
    end: int


def find_amounts(text: str) -> list[Amount]:
    """Each amount that a currency, or 万 or 亿 after figures, marks as money."""
    text = text.translate(_NARROW)
    found = []
    for match in _AMOUNT.finditer(text):
        if _is_money(match) and (value := _value(match)) is not None:
            found.append(Amount(value, _currency(match), match.start(), match.end()))
    return found


def parse_money(text: str, unit: str = "元") -> Decimal | None:
    """The first amount in yuan. A bare number takes the unit named in `unit`, such as the heading 预算（万元）."""
    amounts = find_amounts(text)
    if amounts:
        value = next((amount.value for amount in amounts if amount.currency == "CNY"), None)
        return -value if value and text.lstrip().startswith(("-", "−")) else value
    text = text.translate(_NARROW).strip()
    match = _AMOUNT.fullmatch(text.lstrip("-−"))
    value = _value(match) if match else None
    named = _UNIT.search(unit)
    if value is None or (named and _CURRENCY_OF[named[2] or "元"] != "CNY"):
        return None
    if _RATE.search(unit) and not (named and value > 100):  # 报价（元/%） may head either
        return None
    if named and (scale := named[1] or named[3]) and not any(myriad in text for myriad in _MYRIADS):
        value *= _number("1" + scale) or 1
    return _tidy(-value if text.startswith(("-", "−")) else value)


def _is_money(match: re.Match[str]) -> bool:
    if match["before"] or match["bracketed"]:
        return not _RATE.match(match.string, match.end())
    if match["after"]:
        return not _NOT_YUAN.match(match.string, match.start("after"))
    return (match["figures"] or " ")[-1] in _MYRIADS and not _COUNTED.match(match.string, match.end())


def _currency(match: re.Match[str]) -> str:
    after = _CURRENCY_OF[match["after"] or "元"]
    return _CURRENCY_OF[match["before"]] if match["before"] and after == "CNY" else after


def _value(match: re.Match[str]) -> Decimal | None:
    value = _number(re.sub("[,，]", "", match["figures"] or match["words"]) + (match["scale"] or ""))
    if value is None:
        return None
    cents = 10 * _DIGITS.get(match["jiao"], 0) + _DIGITS.get(match["fen"], 0)
    return _tidy(value + Decimal(cents) / 100)


def _tidy(value: Decimal) -> Decimal:
    """Without an exponent or trailing zeros."""
    return Decimal(int(value)) if value == value.to_integral_value() else value.normalize()


def _number(numeral: str) -> Decimal | None:
    """The value of figures, Chinese numerals or a mix; None for what is no one number, such as 三五百."""
    total = group = Decimal(0)  # finished groups of 万 and 亿, and the group being read
    digit: Decimal | None = None
    last_scale = largest = 1
    step_limit = 10**4
    for token in _TOKEN.findall(numeral):
        if token in _STEPS:
            if _STEPS[token] >= step_limit:
                return None
            step_limit = last_scale = _STEPS[token]
            group, digit = group + (1 if digit is None else digit) * last_scale, None
        elif token in _MYRIADS:
            last_scale, group = _MYRIADS[token], group + (digit or 0)
            if last_scale == largest:
                return None
            total = (total + group) * last_scale if last_scale > largest else total + group * last_scale
            group, digit, largest, step_limit = Decimal(0), None, max(largest, last_scale), 10**4
        elif digit:
            return None
        else:
            digit = Decimal("".join("." if each == "点" else str(_DIGITS.get(each, each)) for each in token))
            last_scale = last_scale if digit else 1
    if digit and numeral[-1] in "一二两三四五六七八九" and "点" not in numeral:
        digit *= max(last_scale // 10, 1)  # spoken: 一万五 is 15,000
    return total + group + (digit or 0)
