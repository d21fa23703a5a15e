"""A forum and a news site that change, break and mend, and know the truth about themselves."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count

HOST = "town.example.com"
ROWS, POSTS = 4, 3  # on a page
NAMES = ["王小明", "李秀英", "张建国", "陈雨桐", "赵海峰", "刘思远", "孙丽华"]
SUBJECTS = ["地铁三号线", "小区停车费", "社区食堂", "公交改线", "垃圾分类", "学区划分", "夜市摊位", "河道治理"]
REMARKS = ["上周去问过，答复是下个月处理", "希望能尽快公示细则", "邻居们的意见不太一致", "比去年好了不少", "还要再商量"]
WALL = "<title>安全验证</title><p>您的访问过于频繁，请输入验证码后继续访问</p>"
NOTICE = (
    "<title>致各位读者</title><div class='main'><h1>致各位读者</h1><div class='content'><p>"
    "尊敬的各位用户：为了给大家提供更好的服务"
    "，我们正在搬迁机房，在此期间部分栏目的内容可能看不到，预计两个小时以后一切如常。</p><p>您的账号和数据不会受到任何"
    "影响，由此给您带来的不便，我们深表歉意，感谢大家一直以来的理解与支持。</p></div></div>"
)
URL_TEMPLATE = """<site name="town" kind="{kind}" timezone="UTC"><host>{host}</host>
  <url role="list" module="town_list" series="index">/</url>
  <url role="list" module="town_list" first-page="1">/board/{{board}}(/{{page}})?</url>
  <url module="town_topic" first-page="1">/({folders})/{{thread}}(/{{page}})?</url>
</site>"""
PARSE_TEMPLATE = """<templates><template module="town_topic">
  <title>//h1</title><board>css:.board</board>
  <posts {kind} select="css:div.{post}">{post_id}
    <author>css:.{author}</author><published>css:.time</published><text>css:.content</text>
  </posts>
</template><template module="town_list"><rows select="css:tr.row">
  <link>.//a/@href</link><reply_count>css:.replies</reply_count><last_post>css:.last</last_post>
</rows></template></templates>"""


@dataclass
class Clock:
    now: datetime = datetime(2026, 3, 1, tzinfo=UTC)

    def advance(self, **span):
        self.now += timedelta(**span)


@dataclass
class Post:
    id: int
    author: str
    time: datetime
    text: str


@dataclass
class Thread:
    id: int
    board: str
    title: str
    folder: str
    posts: list = field(default_factory=list)


def id_in(text):
    """Each post names itself, so that a row can be traced to it however it was read."""
    found = re.search(r"第(\d+)条", text)
    return int(found[1]) if found else None


class Site:
    def __init__(self, random, clock):
        self.random, self.clock = random, clock
        self.is_forum = random.random() < 0.6
        self.by_creation = not self.is_forum or random.random() < 0.4
        self.has_ids, self.counts_boards = random.random() < 0.5, random.random() < 0.5
        self.shows_times = self.is_forum or random.random() < 0.5
        self.boards = ["local", "chat"][: random.randint(1, 2)]
        self.threads, self.edited = {}, set()
        self.trouble = None  # "wall", "notice", "404", "503" or "board"
        self.blip = None  # a thread that is not found for one visit
        self.folder, self.post_class = "thread", "post"
        self.shown = set()  # the posts that lists have told of
        self._post_ids, self._thread_ids = count(1), count(1)
        for _ in range(random.randint(8, 14)):
            self.add_thread()
            for _ in range(random.randint(0, 3)):
                self.reply()
            clock.advance(hours=random.choice([1, 5, 200]))

    @property
    def posts(self):
        return {post.id: (post, thread) for thread in self.threads.values() for post in thread.posts}

    def templates(self, *, right_author=True):
        """As a user would write them for the site as it is now."""
        kind, folders = "forum" if self.is_forum else "news", "|".join(dict.fromkeys(["thread", self.folder]))
        return URL_TEMPLATE.format(kind=kind, host=HOST, folders=folders), PARSE_TEMPLATE.format(
            kind="" if self.is_forum else 'kind="article"',
            post=self.post_class,
            post_id='<post_id regex="(\\d+)">@id</post_id>' * self.has_ids,
            author="name" if right_author else "rank",
        )

    def _any_thread(self):
        return self.random.choice(list(self.threads.values()))

    def _write(self, thread):
        self.clock.advance(minutes=1)
        number, choose = next(self._post_ids), self.random.choice
        sentences = "".join(f"说到{choose(SUBJECTS)}，{choose(REMARKS)}。" for _ in range(2 if self.is_forum else 8))
        time = self.clock.now.replace(second=0)
        thread.posts.append(Post(number, NAMES[number % len(NAMES)], time, f"这是第{number}条。{sentences}"))

    def add_thread(self, board=None):
        number = next(self._thread_ids)
        title = f"关于{self.random.choice(SUBJECTS)}的第{number}个问题"
        self.threads[number] = Thread(number, board or self.random.choice(self.boards), title, self.folder)
        self._write(self.threads[number])
        return self.threads[number]

    def reply(self):
        if self.is_forum:
            self._write(self._any_thread())

    def reply_to_oldest(self):
        self._write(self.threads[min(self.threads)])

    def edit(self):
        post = self.random.choice(self._any_thread().posts)
        post.text += "补充：已经有人回复了。"
        self.edited.add(post.id)

    def delete_reply(self):
        if len(posts := self._any_thread().posts) > 1:
            del posts[self.random.randrange(1, len(posts))]

    def delete_thread(self):
        if len(self.threads) > 6:
            del self.threads[self._any_thread().id]

    def move(self):
        """To the top of another board, as a moderator's note takes it there."""
        if self.is_forum:
            (thread := self._any_thread()).board = self.random.choice(self.boards)
            self._write(thread)

    def redesign(self):
        self.post_class = "entry"

    def new_addresses(self):
        self.folder = "topic"

    def answer(self, path):
        """The status and the body."""
        kind, name, page = [*path.strip("/").split("/"), "", ""][:3]
        if kind in ("thread", "topic"):
            troubles = {"wall": (200, WALL), "notice": (200, NOTICE), "404": (404, ""), "503": (503, "")}
            if self.trouble in troubles:
                return troubles[self.trouble]
            thread = self.threads.get(int(name))
            body = thread and thread.id != self.blip and self._thread(thread, int(page or 1))
        elif kind == "board":
            if self.trouble == "board" and name == self.boards[0]:
                return 404, ""
            body = self._board(name, int(page or 1))
        else:
            body = path == "/" and f"<table>{''.join(map(self._board_row, self.boards))}</table>"
        return (200, f"<!doctype html><html><body><a href='/'>首页</a>{body}</body></html>") if body else (404, "")

    def _board_row(self, board):
        posts = [post for post, thread in self.posts.values() if thread.board == board]
        last = max((post.time for post in posts), default=None)
        cells = f"<td class='replies'>{len(posts)}<td class='last'>{last:%Y-%m-%d %H:%M}" if last else ""
        return f"<tr class='row'><td><a href='/board/{board}'>{board}版</a>{cells * self.counts_boards}</tr>"

    def _board(self, board, page):
        threads = [thread for thread in self.threads.values() if thread.board == board]
        threads.sort(key=lambda thread: thread.posts[0 if self.by_creation else -1].time, reverse=True)
        rows = ""
        for thread in threads[(page - 1) * ROWS : page * ROWS]:
            self.shown.update(post.id for post in thread.posts)
            rows += f"<tr class='row'><td><a href='/{thread.folder}/{thread.id}'>{thread.title}</a>"
            rows += f"<td class='replies'>{len(thread.posts) - 1}" * self.is_forum
            rows += f"<td class='last'>{thread.posts[-1].time:%Y-%m-%d %H:%M}" * self.shows_times
        return (rows or page == 1) and f"<table>{rows}</table>{_pager(f'/board/{board}', page, len(threads), ROWS)}"

    def _thread(self, thread, page):
        posts = "".join(
            f"<div class='{self.post_class}' id='p{post.id}'><a class='name' href='/u/{post.id % 7}'>{post.author}</a> "
            f"<i class='rank'>{post.id % 5 + 1}级会员</i> <span class='time'>{post.time:%Y-%m-%d %H:%M}</span>"
            f"<div class='content'>{post.text}</div></div>"
            for post in thread.posts[(page - 1) * POSTS : page * POSTS]
        )
        head = f"<title>{thread.title}</title><span class='board'>{thread.board}</span><h1>{thread.title}</h1>"
        return posts and head + posts + _pager(f"/{thread.folder}/{thread.id}", page, len(thread.posts), POSTS)


def _pager(path, page, total, size):
    near = [number for number in (page - 1, page + 1) if number >= 1 and (number - 1) * size < total]
    return "<div class='pager'>" + "".join(f"<a href='{path}/{number}'>{number}</a> " for number in near) + "</div>"
