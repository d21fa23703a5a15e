"""Small sites whose posts no plain link leads to. Each function gives {path: body}, and its first path is the start."""

import gzip
import json
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import urlencode

from tests.support.documents import SCAN, docx, paragraph, pdf
from tests.support.site import Server

TEAMS = "化学系 数学系 图书馆 校医院 后勤处 体育部 外语系".split()
EVENTS = ["举办春季学术讲座", "完成实验室安全检查", "开展消防疏散演练", "召开年度工作会议", "启动志愿服务月"]
READERS = "南窗 小鹿 老周 阿桐 夜航船 白露".split()
NEWEST = date(2025, 4, 30)
PLAIN, BROWSER = {}, {}


@dataclass(frozen=True)
class News:
    n: int

    def __getattr__(self, name):
        team, event, n = TEAMS[self.n % 7], EVENTS[self.n % 5], self.n
        lines = [
            f"本周，{team}在北校区{event}，共有{40 + n * 3}名师生到场，活动持续了将近{2 + n % 3}个小时，现场秩序井然。",
            f"{team}负责人在总结时说，这是今年的第{n + 1}项安排，各组要把发现的问题逐条记下来，月底之前给出答复。",
            f"据了解，{team}还将在下学期继续{event}，有意参加的同学可以提前{n + 3}天到办公室登记，名额有限。",
        ]
        known = {
            "id": 5200 - n,
            "title": f"{team}{event}（第{n + 1}期）",
            "day": str(NEWEST - timedelta(n)),
            "lines": lines,
        }
        return (known | {"html": "".join(f"<p>{x}</p>" for x in lines), "path": f"/info/{5200 - n}.htm"})[name]

    def comments(self):
        return [f"第{self.n + 1}期的第{k + 1}条留言，希望以后多办几场。" for k in range(self.n % 4 * 2)]


def news(count):
    return [News(n) for n in range(count)]


def with_body_in_path(request):
    request.path += f" {request.rfile.read(int(request.headers.get('Content-Length', 0))).decode()}"
    request.do_GET()


class ScriptedSite(Server):
    def __init__(self, build, address):
        super().__init__(address)
        self.pages = build()
        self.http.RequestHandlerClass.do_POST = with_body_in_path
        self.start = self.url + next(iter(self.pages))[1:]

    def answer(self, path):
        body = self.pages.get(path)
        if isinstance(body, dict | list):
            return 200, {"Content-Type": "application/json"}, json.dumps(body)
        if isinstance(body, str):
            body = body.replace("ORIGIN/", self.url)
        kind = (
            "application/octet-stream"
            if isinstance(body, bytes)
            else "text/javascript"
            if path.endswith(".js")
            else None
        )
        return (404, {}, "not found") if body is None else (200, {"Content-Type": kind} if kind else {}, body)


def plain(count):
    return lambda build: PLAIN.setdefault(build.__name__, (build, count))[0]


def browser(count):
    return lambda build: BROWSER.setdefault(build.__name__, (build, count))


def page(title, main, menu='<a href="/">首页</a>'):
    return f'<html><head><title>{title}-北山学院</title></head><body><div id="top">{menu}</div><div id="main">{main}</div><div id="footer">北山学院 版权所有</div></body></html>'


def article(item, text=None, after=""):
    return page(
        item.title,
        f'<h1>{item.title}</h1><p class="meta">日期：{item.day} 10:20</p><div class="v_text">{item.html if text is None else text}</div>{after}',
    )


def articles(items):
    return {item.path: article(item) for item in items}


def rows(items, href=lambda item: item.path):
    return "".join(f'<li><a href="{href(item)}">{item.title}</a><i>{item.day}</i></li>' for item in items)


def listing(items, after="", **options):
    return page("学院新闻", f'<ul id="news-list">{rows(items)}</ul>{after}', **options)


def records(items):
    return [{"id": item.id, "headline": item.title, "releaseTime": f"{item.day} 10:20"} for item in items]


def chunks(items, size):
    return list(enumerate([items[at : at + size] for at in range(0, len(items), size)], 1))


@plain(18)
def pager_from_another_file():
    lists = {
        f"/xw/list{f'_{n}' * (n > 1)}.shtml": listing(
            some, f"<div id=pg></div><script>createPageHTML('pg', 3, {n}, 'list', 'shtml', 18)</script>"
        )
        for n, some in chunks(news(18), 6)
    }
    return lists | articles(news(18))


@plain(12)
def rows_and_pager_by_onclick():
    def table(n, some):
        cells = "".join(f'<tr onclick="show({item.id})"><td>{item.title}</td><td>{item.day}</td></tr>' for item in some)
        return page(
            "学院新闻",
            f'<table>{cells}</table><span onclick="turn({min(n + 1, 2)})">下一页</span><script>function show(id) {{ window.open("/info/" + id + ".htm") }} function turn(n) {{ location.search = "pn=" + n }}</script>',
        )

    return {"/list.do" + f"?pn={n}" * (n > 1): table(n, some) for n, some in chunks(news(12), 6)} | articles(news(12))


@plain(12)
def pager_by_form():
    def pager(n):
        return f'<form name="f" method="post" action="/q.jsp"><input type="hidden" name="pageNo" value="{n}"></form><a href="javascript:go({n + 1})">下一页</a><script>function go(n) {{ document.f.pageNo.value = n; document.f.submit() }}</script>'

    return {"/q.jsp" + f" pageNo={n}" * (n > 1): listing(some, pager(n)) for n, some in chunks(news(12), 4)} | articles(
        news(12)
    )


@plain(12)
def functions_in_a_script_file():
    script = (
        "function open_(id) { window.open('/info/' + id + '.htm') } function turn(n) { location.href = '/?p=' + n }"
    )
    pager = '<div class="pager"><a href="javascript:turn(1)">1</a> <a href="javascript:turn(2)">2</a></div><script src="/jquery.min.js"></script><script src="/js/site.js"></script>'
    pages = {
        "/" + f"?p={n}" * (n > 1): page(
            "学院新闻", f"<ul>{rows(some, lambda x: f'javascript:open_({x.id})')}</ul>{pager}"
        )
        for n, some in chunks(news(12), 6)
    }
    return pages | {"/js/site.js": script, "/?p=1": pages["/"]} | articles(news(12))


@plain(15)
def hanweb_groups():
    def store(n, some):
        following = (
            f'<nextgroup><![CDATA[<a href="/module/web/jpage/dataproxy.jsp?page={n}&columnid=7"></a>]]></nextgroup>'
        )
        return f"<datastore>{following}<recordset>{''.join(f'<record><![CDATA[{rows([x])}]]></record>' for x in some)}</recordset></datastore>"

    groups = {
        f"/module/web/jpage/dataproxy.jsp?page={n}&columnid=7": store(n + 1, some) for n, some in chunks(news(15), 5)
    }
    return (
        {"/col/col7/index.html": page("学院新闻", f'<div><script type="text/xml">{store(1, news(5))}</script></div>')}
        | groups
        | articles(news(15))
    )


@plain(14)
def rows_by_post_in_two_sections():
    script = """<ul class="list"></ul><script>var column = %d; function load(n) { $.ajax({url: "/api/articles", type: "POST", data: {columnId: column, pageNo: n},
      success: function (r) { $.each(r.data.rows, function (i, x) { $(".list").append('<li><a href="/info/' + x.id + '.htm">' + x.headline + '</a></li>') }) }}) } $(function () { load(1) })</script>"""
    menu, pages = '<a href="/xw/">新闻</a> <a href="/tz/">通知</a>', {}
    for column, path, own in ((11, "/xw/", news(14)[:8]), (12, "/tz/", news(14)[8:])):
        pages[path] = page("栏目", script % column, menu)
        pages |= {
            f"/api/articles {urlencode({'columnId': column, 'pageNo': n})}": {"data": {"rows": records(some)}}
            for n, some in chunks(own, 3)
        }
    return {"/": page("首页", "<p>欢迎</p>", menu)} | pages | articles(news(14))


@plain(12)
def more_as_html():
    more = """<a id="more" href="javascript:;">加载更多</a><script>var at = 1; $("#more").on("click", function () { $.get("/more.php", {page: ++at}, function (r) { $("ul").append(r.html) }) })</script>"""
    later = {f"/more.php?page={n}": {"html": rows(some)} for n, some in chunks(news(12), 4)}
    return {"/": listing(news(4), more)} | later | articles(news(12))


def comment_pages(item, address):
    said = [
        {"cid": item.id * 10 + k, "user": {"nick": READERS[k]}, "body": text, "ctime": 1746000000 + k}
        for k, text in enumerate(item.comments())
    ]
    return {
        address % (item.id, n): {"list": some, "hasMore": n * 4 < len(said)} for n, some in chunks(said, 4) or [(1, [])]
    }


@plain(8)
def comments_in_pages():
    pages = {"/": listing(news(8))}
    for item in news(8):
        script = f"""<div id="comments"></div><script>var aid = "{item.id}"; $.post("/hits", {{id: aid}}); $.getJSON("/comment/get?aid=" + aid + "&p=1", show)</script>"""
        pages |= {item.path: article(item, after=script)} | comment_pages(item, "/comment/get?aid=%d&p=%d")
    return pages


@plain(6)
def text_from_an_endpoint():
    pages = {"/": listing(news(6))}
    for item in news(6):
        pages[item.path] = (
            f'<html><head><title>北山学院</title></head><body><div id="app"></div><script>fetch("/api/detail?id={item.id}").then(show)</script></body></html>'
        )
        pages[f"/api/detail?id={item.id}"] = {"code": 0, "data": records([item])[0] | {"content": item.html}}
    return pages


@plain(6)
def redirect_to_nested_frames():
    frames = '<html><frameset {}="20%,*"><frame src="{}"><frame src="{}"></frameset></html>'
    stub = "<script>setTimeout(function () { top.location.replace('cn/' + 'index.htm') }, 300)</script>"
    inner = {
        "/cn/index.htm": frames.format("rows", "logo.htm", "body.htm"),
        "/cn/body.htm": frames.format("cols", "logo.htm", "../xw/list.htm"),
    }
    return {"/": stub, "/cn/logo.htm": "<p>北山学院</p>", "/xw/list.htm": listing(news(6))} | inner | articles(news(6))


@plain(10)
def lists_and_texts_in_iframes():
    frame = '<iframe src="{}" style="width:100%;height:600px"></iframe><iframe src="/clock.htm" height="30"></iframe>'
    pages = {"/gk/": page("公开", frame.format("inner/1.htm"))}
    pages |= {
        f"/gk/inner/{n}.htm": f'<ul>{rows(some)}</ul><a href="1.htm">1</a> <a href="2.htm">2</a>'
        for n, some in chunks(news(10), 5)
    }
    for item in news(10):
        pages |= {item.path: article(item, frame.format(f"/raw/{item.id}.htm")), f"/raw/{item.id}.htm": item.html}
    return pages


def file_of(item):
    return docx("".join(map(paragraph, item.lines))) if item.n % 2 else pdf(item.lines)


@plain(6)
def a_list_of_files():
    def path(item):
        return f"/files/{item.id}.{'docx' if item.n % 2 else 'pdf'}"

    return {"/": page("文件", f"<ul>{rows(news(6), path)}</ul>")} | {path(item): file_of(item) for item in news(6)}


@plain(16)
def files_in_pages():
    shown = [
        ('<p><script>showVsbpdfIframe("/f/{0}.pdf", "100%", "600")</script></p>', ""),
        (
            "<p>请查阅附件。</p>",
            '<ul class="files"><li>附件【<a href="/f/{0}.pdf?download=1">通知.docx</a>】</li></ul>',
        ),
        ('<object data="/f/{0}.pdf" type="application/pdf"></object>', ""),
        ("", '<div class="attachment"><a href="/f/{0}.pdf?download=1">全文.doc</a></div>'),
    ]
    pages = {"/": listing(news(16))} | articles(news(16))
    for item in news(4):
        pages[item.path] = article(item, *(markup.format(item.id) for markup in shown[item.n % 4]))
        pages |= dict.fromkeys((f"/f/{item.id}.pdf", f"/f/{item.id}.pdf?download=1"), file_of(item))
    return pages


def scanned_file():
    return {"/": page("文件", f"<ul>{rows(news(4), lambda item: f'/f/{item.id}.pdf')}</ul>")} | {
        f"/f/{x.id}.pdf": pdf(x.lines if x.n else SCAN) for x in news(4)
    }


@plain(6)
def epaper():
    """Three issues of two sheets, with a day between each. Only today's is linked."""
    pages = {"/": '<script>location.href = "pc/202504/30/node_01.html"</script>'}
    for issue, items in enumerate((news(18)[:6], news(18)[6:12], news(18)[12:])):
        folder = f"/pc/202504/{30 - issue * 2}/"
        for n, some in chunks(items, 3):
            areas = "".join(f'<area shape="rect" coords="0,0,9,9" href="../../con/{item.id}.html">' for item in some)
            pages[f"{folder}node_0{n}.html"] = (
                f'<html><body><img src="s.jpg" usemap="#m"><map name="m">{areas}</map><ul><li><a href="node_01.html">01版：要闻</a></li><li><a href="node_02.html">02版：校园</a></li></ul><a href="#" onclick="goPrePeriod()">上一期</a></body></html>'
            )
            pages |= {
                f"/pc/con/{item.id}.html": article(item).replace(item.day, f"2025-04-{30 - issue * 2}") for item in some
            }
    return pages


@plain(9)
def atom_as_start():
    entries = "".join(
        f'<entry><title>{x.title}&nbsp;& more</title><link href="{x.id}.htm"/><updated>{x.day}T10:20:00+08:00</updated></entry>'
        for x in news(9)
    )
    return {
        "/atom.xml": f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom" xml:base="ORIGIN/info/">{entries}</feed>',
        "/": listing(news(3)),
    } | articles(news(9))


def urlset(paths):
    return f"<urlset>{''.join(f'<url><loc> ORIGIN{path} </loc></url>' for path in paths)}</urlset>"


@plain(9)
def sitemap_index_as_start():
    index = "<sitemapindex><sitemap><loc>ORIGIN/map-1.xml</loc></sitemap><sitemap><loc>ORIGIN/map-2.xml.gz</loc></sitemap></sitemapindex>"
    packed = gzip.compress(urlset(x.path for x in news(9)[5:]).replace("ORIGIN", "").encode())
    return {
        "/map.xml": index,
        "/map-1.xml": urlset(["/", *(x.path for x in news(5))]),
        "/map-2.xml.gz": packed,
    } | articles(news(9))


@plain(9)
def feed_on_the_first_crawl():
    items = "".join(
        f'<item><title>{x.title}</title><atom:link href="ORIGIN/rss" rel="self"/><guid isPermaLink="true">ORIGIN{x.path}</guid></item>'
        for x in news(9)
    )
    front = listing(news(4)).replace("</head>", '<link rel="alternate" type="application/rss+xml" href="/rss"></head>')
    return {
        "/": front,
        "/rss": f'<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom"><channel>{items}</channel></rss>',
    } | articles(news(9))


APP = '<html><head><meta charset="utf-8"><title>北山学院</title></head><body><div id="app"></div><script src="/app.js"></script></body></html>'


@browser(9)
def an_application():
    """Its list comes by POST with a cursor, and its articles from another endpoint."""
    script = """const app = document.getElementById('app'), id = location.pathname.match(/\\d+/); let after = '';
      const more = () => fetch('/api/feed', {method: 'POST', body: JSON.stringify({after})}).then(r => r.json()).then(r => { after = r.next;
        app.firstChild.innerHTML += r.items.map(x => `<li><a href="/info/${x.id}.htm">${x.headline}</a> ${x.releaseTime}</li>`).join('') });
      if (id) fetch('/api/story/' + id).then(r => r.json()).then(x => app.innerHTML = `<h1>${x.headline}</h1><p>${x.releaseTime}</p><div>${x.body}</div>`);
      else { app.innerHTML = '<ul></ul><button onclick="fetch(`/api/up`, {method: `POST`})">点赞</button><button onclick="more()">加载更多</button>'; more() }"""
    pages = {"/": APP, "/app.js": script}
    for n, some in chunks(news(9), 3):
        pages[f'/api/feed {{"after":"{f"k{n}x9" * (n > 1)}"}}'] = {"items": records(some), "next": f"k{n + 1}x9"}
    return (
        pages
        | {x.path: APP for x in news(9)}
        | {f"/api/story/{x.id}": records([x])[0] | {"body": x.html} for x in news(9)}
    )


@browser(12)
def pager_and_comments_from_another_file():
    script = """function go(n) { location.href = '/?page=' + Number(n).toFixed() } const box = document.getElementById('comment-box');
      if (box) fetch(`/talk?topic=${box.dataset.key}&page=1`).then(r => r.json()).then(r => box.innerText = r.list.map(x => x.body))"""
    pager = '<div class="pages"><a href="javascript:go(2)">2</a> <a href="javascript:go(3)">3</a></div><script src="/site.js"></script>'
    pages = {"/" + f"?page={n}" * (n > 1): listing(some, pager) for n, some in chunks(news(12), 4)} | {
        "/site.js": script
    }
    for item in news(12):
        pages[item.path] = article(
            item, after=f'<div id="comment-box" data-key="t{item.id}"></div><script src="/site.js"></script>'
        )
        pages |= comment_pages(item, "/talk?topic=t%d&page=%d")
    return pages


@browser(4)
def signed_requests():
    script = "fetch('/api/all?sign=' + (6 * 7).toFixed()).then(r => r.json()).then(r => document.getElementById('app').innerHTML = r.map(x => `<li><a href='/info/${x.id}.htm'>${x.headline}</a> ${x.releaseTime}</li>`).join(''))"
    return {"/": APP, "/app.js": script, "/api/all?sign=42": records(news(4))} | articles(news(4))
