"""Writes the inputs: real sentences, drawn at random, in made-up markup that no extractor was fitted to.

python -m bench.interfaces.inputs CORPUS FOLDER
"""

import random
import shutil
import sys
from datetime import UTC, datetime, timedelta
from html import escape
from pathlib import Path

from bench.interfaces.features import SIZES
from bench.store import real_texts
from tests.support import documents
from webie.sheets import write_rows

URL_TEMPLATE = """<site name="site{0}" kind="forum"><host>site{0}.test</host>
<url role="list">/</url><url module="site{0}_topic" first-page="1">/t/{{thread}}(/{{page}})?</url></site>"""
PARSE_TEMPLATE = """<templates><template module="site{0}_topic"><title>//h1</title><posts select="//li[@class='entry']">
<post_id>@data-n</post_id><author>.//a[@class='who']</author><published>.//em</published><text>.//section</text>
</posts></template></templates>"""
PREFIXES = """@prefix : <http://terms.test/#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . :c0 a owl:Class .\n"""


class Inputs:
    def __init__(self, texts: list[str], scale: float) -> None:
        self.chance, self.scale = random.Random(scale), scale
        self.chinese = [text for text in texts if not text.isascii() and text.isprintable() and 15 < len(text) < 200]
        self.english = [text for text in texts if text.isascii() and text.isprintable()]

    def count(self, usual: int) -> range:
        return range(round(usual * self.scale))

    def text(self, sentences: int = 1) -> str:
        return "".join(self.chance.choices(self.chinese, k=sentences))

    def time(self, number: int) -> str:
        return f"{datetime(2025, 3, 1) + timedelta(minutes=7 * number):%Y-%m-%d %H:%M}"

    def page(self, title: str, body: str) -> str:
        menu = "".join(f'<a href="/c/{n}">{self.text()[:4]}</a>' for n in range(20))
        return f'<html><meta charset="utf-8"><title>{title}</title><nav>{menu}</nav><h1>{title}</h1>{body}</html>'

    def thread(self) -> str:
        posts = "".join(
            f'<li class="entry" data-n="{n + 1}"><header><a class="who" href="/u/{n % 83}">网友{n % 83}</a>'
            f"<em>{self.time(n)}</em></header><section><p>{escape(self.text(2))}</section>"
            f'<footer><a href="/reply/{n}">回复</a> <a href="/flag/{n}">举报</a></footer></li>'
            for n in self.count(200)
        )
        return self.page("小区门口的路什么时候修好", f"<ol>{posts}</ol>")

    def article(self) -> str:
        body = "".join(f"<p><span>{escape(self.text(2))}</span></p>" for _ in self.count(1750))
        return self.page("全市年度纪事", f"<div>{self.time(0)} 来源：江城日报</div><main>{body}</main>")

    def table(self) -> str:
        rows = "".join(f"<tr><td>{n:06}<td>{escape(self.text()[:8])}<td>{n % 40}<td>{n % 7}" for n in self.count(5000))
        return self.page("站点一览", f"<table><tr><th>站号<th>说明<th>气温<th>风力{rows}</table>")

    def notice(self) -> str:
        lots = "".join(f"<tr><td>{n + 1}<td>第{n}建设有限公司<td>{n + 10}.5万元" for n in self.count(100))
        terms = "".join(f"<p>{escape(self.text())}</p>" for _ in self.count(100))
        head = "<p>项目名称：道路养护</p><p>项目编号：JC-17</p><p>采购人：江城公路局</p>"
        return self.page(
            "道路养护中标公告", f"{head}<table><tr><th>包号<th>中标供应商<th>中标金额{lots}</table>{terms}"
        )

    def ontology(self) -> str:
        # Terms are cut from the same sentences as the text, so that many of them match or nearly do.
        terms = ("".join(filter(str.isalpha, self.text()))[n % 9 :][: 3 + n % 4] for n in self.count(10_000))
        return PREFIXES + "".join(
            f':c{n} a owl:Class ; rdfs:subClassOf :c{n // 20} ; rdfs:label "{term}" .\n'
            for n, term in enumerate(terms, 1)
        )

    def posts(self) -> list[list[str]]:
        """Threads of ten, over the last 30 days."""
        rows, now = [], datetime.now(UTC)
        for thread in self.count(200):
            url, title = f"http://bbs{thread % 20}.test/{thread}", self.text()[:16]
            begun = now - timedelta(days=30 * self.chance.random(), hours=1)
            for floor in range(10):
                time = (begun + timedelta(minutes=floor)).isoformat(timespec="seconds")
                rows.append([url, title, f"网友{self.chance.randrange(999)}", time, self.text()])
        return rows

    def write(self, folder: Path, corpus: Path) -> None:
        paragraphs = "".join(documents.paragraph(escape(self.text())) for _ in self.count(1000))
        pages = [[line[:90] for line in self.chance.choices(self.english, k=45)] for _ in self.count(20)]
        files = {
            "thread.html": self.thread(),
            "article.html": self.article(),
            "table.html": self.table(),
            "notice.html": self.notice(),
            "report.docx": documents.docx(paragraphs),
            "report.pdf": documents.pdf(*pages),
            "terms.ttl": self.ontology(),
            "lines.txt": "\n".join(self.text() for _ in self.count(200)),
            "comments.txt": "\n".join(self.text() for _ in self.count(2000)),
        }
        for home, numbers in ((".", [0]), ("many", self.count(100))):
            for number in numbers:
                files[f"{home}/url_templates/site{number}.xml"] = URL_TEMPLATE.format(number)
                files[f"{home}/parse_templates/site{number}.xml"] = PARSE_TEMPLATE.format(number)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        shutil.copy(corpus / "triples-zh/duie.owl", folder)
        write_rows(folder / "posts.csv", "csv", ["url", "title", "author", "published", "text"], self.posts())
        alike = [["留言板", "匿名", self.text()] for _ in self.count(2000)]
        write_rows(folder / "alike.csv", "csv", ["title", "author", "text"], alike)


if __name__ == "__main__":
    corpus, folder = Path(sys.argv[1]) / "corpus", Path(sys.argv[2])
    texts = real_texts(corpus)
    for name, scale in SIZES.items():
        Inputs(texts, scale).write(folder / name, corpus)
