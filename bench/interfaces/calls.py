"""The features and their peers as Python calls. Each gives a count of what it found, which must not be zero.

python -m bench.interfaces.calls NAME FOLDER...
"""

import os
import resource
import sys
import time
from pathlib import Path

import webie
from bench.interfaces.features import QUERY, URL


def read(name: str) -> bytes:
    return Path(name).read_bytes()


def templated() -> int:
    page = webie.extract(read("thread.html"), URL)
    return len(page.posts) if page.template and not page.drift else 0


def templated_with_parsel() -> int:
    """The template's selectors alone: no time is parsed and no text is cleaned."""
    from parsel import Selector

    paths = ("@data-n", "string(.//a[@class='who'])", "string(.//em)", "string(.//section)")
    posts = Selector(body=read("thread.html")).xpath("//li[@class='entry']")
    return len([[post.xpath(path).get() for path in paths] for post in posts])


def many_templates() -> int:
    return len(webie.extract(read("../../tiny/thread.html"), URL).posts)


def thread() -> int:
    return len(webie.extract(read("thread.html"), templates=[]).posts)


def article() -> int:
    return len(webie.extract(read("article.html"), templates=[]).posts[0].text)


def article_with_trafilatura() -> int:
    import trafilatura

    return len(trafilatura.extract(read("article.html"), with_metadata=True))


def learn() -> int:
    return len(webie.learn_template([(read("thread.html"), None)]).layouts)


def tables() -> int:
    return len(webie.extract_tables(read("table.html"), "站号")[0].rows)


def tables_with_pandas() -> int:
    from bench.tables import with_pandas

    return len(with_pandas({"html": read("table.html"), "keywords": ["站号"], "match": "all", "scope": "table"}))


def records() -> int:
    return len(webie.extract_record(read("notice.html")).groups)


def word() -> int:
    return len(webie.read_document(read("report.docx")).text)


def pdf() -> int:
    return len(webie.read_document(read("report.pdf")).text)


def annotate() -> int:
    from webie.ontology import Annotator

    return len(Annotator(webie.load_ontology("terms.ttl")).annotate(read("lines.txt").decode()).annotations)


def triples() -> int:
    return len(webie.extract_triples(read("lines.txt").decode(), ontology="duie.owl"))


def sentiment() -> int:
    return len(webie.sentiments(read("comments.txt").decode().splitlines()))


def store() -> int:
    from webie.store.posts.writer import PagePosts, save_posts

    posts = webie.extract(read("../thread.html")).posts
    with webie.open_store() as opened:
        return sum(saved.new + saved.duplicate for saved in save_posts(opened, [PagePosts(None, posts)]))


def import_posts(name: str = "posts.csv") -> int:
    from webie.ingest import importing

    with webie.open_store() as opened:
        return importing.import_posts(opened, [Path(name)]).stored.new


def import_alike() -> int:
    return import_posts("../alike.csv")


def export() -> int:
    from webie.opinion.export import export_posts

    with webie.open_store() as opened:
        return export_posts(opened, Path("out.csv"), "csv")


def analyse() -> int:
    from webie.opinion.indexer import catch_up

    with webie.open_store() as opened:
        return catch_up(opened)


def search() -> int:
    with webie.open_store() as opened:
        return webie.search(opened, QUERY).total


def trends() -> int:
    with webie.open_store() as opened:
        return webie.trend(opened, QUERY).total


def events() -> int:
    with webie.open_store() as opened:
        return webie.find_events(opened).threads


def report() -> int:
    from webie.opinion.report import daily_brief, render_brief
    from webie.text.times import parse_since

    with webie.open_store() as opened:
        return len(render_brief(daily_brief(opened, "", webie.PostFilter(since=parse_since("30d"))), "zh"))


def cpu_seconds() -> float:
    """Of this process and of its workers."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    for folder in sys.argv[2:]:
        os.chdir(folder)
        os.environ["WEBIE_DB"] = f"sqlite:///{folder}/api.db"
        began = cpu_seconds()
        found = globals()[sys.argv[1]]()
        print(cpu_seconds() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, found)
