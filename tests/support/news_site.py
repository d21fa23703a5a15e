"""A small news site on loopback, made of lists and articles that a test puts at any address."""

from dataclasses import dataclass
from datetime import date, timedelta

from tests.support.site import Server

_PLACES = ["望江", "云川", "青石", "南湖", "北塘", "东桥", "西岭"]
_EVENTS = ["大桥封闭维修", "图书馆延长开放", "公交线路调整", "供水管网改造", "夜市重新开张"]


@dataclass(frozen=True)
class Story:
    number: int

    @property
    def id(self):
        return 5000 + self.number

    @property
    def title(self):
        return f"{_PLACES[self.number % 7]}区第{self.number}号公告：{_EVENTS[self.number % 5]}"

    @property
    def day(self):
        return date(2025, 1, 1) + timedelta(days=9 * self.number)

    def text(self, part=1):
        place = _PLACES[(self.number + part) % 7]
        sentence = f"{self.title}一事已有第{part}步安排，{place}街道的居民可以到服务中心咨询，也可以打电话了解详情。"
        return f"<p>{sentence}</p><p>有关部门表示，{sentence}</p>"


def stories(first, end):
    return [Story(number) for number in reversed(range(first, end))]


class NewsSite(Server):
    def __init__(self, menu=(), encoding="utf-8"):
        super().__init__()
        self.menu, self.encoding = dict(menu), encoding
        self.pages = {}  # path -> (title, body)

    def answer(self, path):
        if path not in self.pages:
            return super().answer(path)
        title, body = self.pages[path]
        menu = "".join(f'<li><a href="{to}">{label}</a></li>' for to, label in {"/": "首页", **self.menu}.items())
        page = f'<title>{title} - 江城网</title><ul class="nav">{menu}</ul><div class="main">{body}</div>'
        footer = '<div class="footer">江城网版权所有</div>'
        return 200, {"Content-Type": f"text/html; charset={self.encoding}"}, (page + footer).encode(self.encoding)

    def add_article(self, path, story, part=1, after=""):
        byline = f'<div class="info">发布时间：{story.day} 09:30 来源：江城日报</div>'
        self.pages[path] = (
            story.title,
            f'<h1>{story.title}</h1>{byline}<div class="text">{story.text(part)}</div>{after}',
        )

    def add_list(self, path, listed, after=""):
        """`listed` maps the path of each article to its story. Articles that are not there yet are added."""
        rows = "".join(f'<li><a href="{to}">{x.title}</a><span>{x.day}</span></li>' for to, x in listed.items())
        self.pages[path] = self.menu.get(path, "新闻"), f'<ul class="list">{rows}</ul>{after}'
        for to, story in listed.items():
            if to not in self.pages:
                self.add_article(to, story)


def at(form, some):
    """The stories by their paths, from a format string with `id` and `day`."""
    return {form.format(id=story.id, day=story.day): story for story in some}


def next_link(path):
    return f'<div class="pages"><a href="{path}">下一页</a></div>'
