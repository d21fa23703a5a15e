import json
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webie.errors import InputError
from webie.text.times import day_order, find_time, find_times, looks_like_time, parse_since, parse_time

BEIJING = ZoneInfo("Asia/Shanghai")
NOW = datetime(2024, 6, 15, 10, 30, 45, tzinfo=BEIJING)
WIDTHS = {"year": 4, "month": 7, "day": 10, "hour": 13, "minute": 16, "second": 19}
LINES = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
CASES = [line.split("\t") for line in LINES if "\t" in line]


def shown(moment):
    return moment.time.isoformat()[: WIDTHS[moment.precision]] if moment else "-"


def find(text, **options):
    return find_time(text, **{"now": NOW, "zone": BEIJING} | options)


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_spelling(text, expected):
    assert shown(find(text)) == expected


def test_every_time_of_a_text_with_its_place():
    text = "İ alice » Tue Mar 05, 2019 2:02 pm, 编辑于 3&nbsp;小时前; 2019-03-05 14:02 2019-03-06 至 7月9日"
    found = find_times(text, now=NOW, zone=BEIJING)
    assert [text[moment.start : moment.end] for moment in found] == [
        "Tue Mar 05, 2019 2:02 pm",
        "3&nbsp;小时前",
        "2019-03-05 14:02",
        "2019-03-06",
        "7月9日",
    ]
    assert [moment.relative for moment in found] == [False, True, False, False, False]
    assert [moment.has_year for moment in found] == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("4月20日 18:10", "2025-01-01T00:05", "2024-04-20T18:10"),
        ("12月31日 23:50", "2025-01-01T00:05", "2024-12-31T23:50"),
        ("1月1日 00:01", "2025-01-01T00:05", "2025-01-01T00:01"),
        ("2月29日", "2027-06-01T00:00", "2024-02-29"),
        ("1个月前", "2025-03-31T00:00", "2025-02"),
        ("3周前 (12-12)", "2025-01-04T00:00", "2024-12-12"),
        ("2年前（2023-01-14）", "2025-01-04T00:00", "2023-01-14"),
    ],
)
def test_a_missing_year_is_the_latest_that_has_come(text, now, expected):
    assert shown(find(text, now=datetime.fromisoformat(now + "+08:00"))) == expected


def test_yesterday_is_the_sites_own():
    assert shown(find("昨天 08:15", now=datetime(2024, 6, 15, 20, tzinfo=UTC))) == "2024-06-15T08:15"


def test_hours_are_counted_across_a_clock_change():
    berlin = ZoneInfo("Europe/Berlin")
    moment = find("vor 3 Stunden", now=datetime(2024, 3, 31, 4, tzinfo=berlin), zone=berlin)
    assert shown(moment) == "2024-03-31T00"


def test_a_stated_offset_is_kept_beside_the_sites_time():
    moment = find("2021-07-09T05:05:00-05:00")
    assert (moment.zoned, moment.offset, moment.time.tzinfo) == (True, timezone(timedelta(hours=-5)), BEIJING)
    assert not find("2021-07-09 05:05").zoned


def test_cst_is_chicago_outside_china():
    assert shown(find("Jan 9, 2021 6:05 AM CST", zone=UTC)) == "2021-01-09T12:05"


def test_the_order_of_day_and_month_follows_the_page():
    assert day_order(["03/05/2019", "25/04/2019"], "en-US") is True
    assert day_order(["04-25-2019"], "fr") is False
    assert [day_order(["03/05/2019"], tag) for tag in ("fr-FR", "en_GB", "en-US", "en", None)] == [
        *(True, True, False),
        *(None, None),
    ]
    assert shown(find("03/05/2019", day_first=True)) == "2019-05-03"
    assert shown(find("03/25/2019", day_first=True)) == "2019-03-25"


def test_parse_time_uses_the_configured_zone_and_not_the_machines(monkeypatch):
    assert parse_time("2021-07-09 18:05", now=NOW.astimezone(UTC)).isoformat() == "2021-07-09T18:05:00+08:00"
    monkeypatch.setenv("WEBIE_TIMEZONE", "Europe/Berlin")
    assert parse_time("昨天 8:00", now=datetime(2024, 6, 15)).isoformat() == "2024-06-14T08:00:00+02:00"
    assert datetime.now(UTC) - parse_time("刚刚") < timedelta(hours=1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7d", "2024-06-08T10:30:45"),
        (" 24H ", "2024-06-14T10:30:45"),
        ("1d12h", "2024-06-13T22:30:45"),
        ("2 weeks", "2024-06-01T10:30:45"),
        ("7天", "2024-06-08T10:30:45"),
        ("最近7天", "2024-06-08T10:30:45"),
        ("本周", "2024-06-10T00:00:00"),
        ("本月", "2024-06-01T00:00:00"),
        ("3mo", "2024-03-15T10:30:45"),
        ("3 days ago", "2024-06-12T10:30:45"),
        ("yesterday", "2024-06-14T00:00:00"),
        ("2023", "2023-01-01T00:00:00"),
        ("2023-04", "2023-04-01T00:00:00"),
        ("20230405", "2023-04-05T00:00:00"),
        ("2023/4/5", "2023-04-05T00:00:00"),
        ("2023年4月5日 8:00", "2023-04-05T08:00:00"),
        ("25/04/2023", "2023-04-25T00:00:00"),
        ("06-01", "2024-06-01T00:00:00"),
        ("2023-04-05T00:00Z", "2023-04-05T08:00:00"),
    ],
)
def test_since(text, expected):
    assert parse_since(text, NOW).isoformat() == expected + "+08:00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("04/05/2023", "could be 2023-04-05 or 2023-05-04"),
        ("3m", "minutes or months"),
        *((text, "is not a time") for text in ("", "7", "soon", "2023-02-30", "2023-04-05 25:00", "-7d", "十十天")),
    ],
)
def test_since_refuses(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_since(text, NOW)


SPELLINGS = [
    "%Y-%m-%d %H:%M:%S",
    "发表于 %Y年%m月%d日 %H时%M分%S秒 | 只看该作者",
    "%a, %d %b %Y %H:%M:%S +0800",
    "by bob » %A, %B %d, %Y %I:%M:%S %p",
    "%d.%m.%Y, %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%a %b %d %H:%M:%S %Y",
    "%Y%m%d%H%M%S",
]


@settings(max_examples=400)
@given(st.datetimes(datetime(1992, 1, 1), datetime(2060, 1, 1)), st.sampled_from(SPELLINGS))
def test_a_written_time_reads_back(time, spelling):
    assert find(time.strftime(spelling)).time == time.replace(microsecond=0, tzinfo=BEIJING, fold=0)


PIECES = sorted({text[at : at + size] for text, _ in CASES for size in (1, 2, 5, 11) for at in range(0, len(text), 2)})


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_gives_ordered_times_and_no_error(text):
    end = 0
    for moment in find_times(text, now=NOW, zone=BEIJING):
        assert end <= moment.start < moment.end <= len(text)
        assert moment.time.tzinfo is BEIJING
        end = moment.end


def test_corpus(shared):
    for line in (shared / "inputs/dates.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        time = parse_time(case["text"], now=datetime.fromisoformat(case["now"]))
        assert time.isoformat().startswith(case["expected"]) if case["expected"] else time is None, case


def test_an_index_number_does_not_look_like_a_time():
    assert not looks_like_time("索引号：01234567-8/2025-00137")
    assert looks_like_time("索引号：7 2025-8/20")
