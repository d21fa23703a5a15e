"""`webie learn`: write the templates of a site, or the parse template of some pages."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

import webie
from webie import config
from webie.cli.options import delay_option, kind_option, sources_argument
from webie.cli.sources import html_of, is_url, read_each
from webie.errors import CrawlError, InputError
from webie.model import Post, SiteKind

if TYPE_CHECKING:
    from webie.page import Html
    from webie.templates import Template

SHOWN_POSTS = 3
_OBSTACLES = {
    "blocked": "The site answers with a block or captcha page.",
    "login": "The site asks for a login; put your own cookie in a URL template for it.",
    "shell": 'Its pages are built by script; install a browser (pip install "webie[browser]", and Chromium).',
    "missing": "The site says that there is no such page.",
    "maintenance": "The site is down for maintenance. Try again later.",
}


@click.command("learn")
@sources_argument
@click.option(
    "--example",
    "examples",
    multiple=True,
    metavar="FIELD=VALUE",
    help="What a field should be in one of the posts, as the page shows it: author=张三.",
)
@kind_option
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to save in. Default: your webie folder.",
)
@delay_option
def command(
    sources: tuple[str, ...], examples: tuple[str, ...], kind: SiteKind | None, output: Path | None, delay: float | None
) -> None:
    """Write templates for a site.

    One URL: the site is sampled from there, and both of its templates are written. Files, folders or several URLs:
    a parse template is written from those pages alone.

    Example: webie learn http://bbs.example.com/ --example author=张三
    """
    wanted = dict(map(_example, examples)) or None
    if len(sources) == 1 and is_url(sources[0]):
        template, pages = _learn_site(sources[0], kind, wanted, delay)
    else:
        template, pages = _learn_pages(sources, kind, wanted)
    click.echo(template.xml)
    _show_posts(pages, template, kind)
    for path in template.save(output or config.home(), learned=True):
        kept = (
            f" (your own {path.name.partition('.new')[0]} is kept, and still counts)" if path.suffix == ".new" else ""
        )
        click.echo(f"Wrote {path}{kept}")


def _example(text: str) -> tuple[str, str]:
    field, _, value = text.replace("＝", "=").partition("=")
    if not field.strip() or not value.strip():
        raise InputError(f'--example "{text}" needs a field and its value on the page, such as author=张三.')
    return field.strip().lower(), value.strip()


def _learn_pages(
    sources: Sequence[str], kind: SiteKind | None, examples: dict[str, str] | None
) -> "tuple[Template, list[Html]]":
    from webie.page import declared_url

    with read_each(sources, lambda page: [html_of(page)], "There is no page to learn from.") as found:
        pages = [html for _, html in found]
    has_host = pages[0].url or declared_url(pages[0])
    name = None if has_host else re.sub(r"\W+", "_", Path(sources[0]).resolve().name.partition(".")[0]).strip("_")
    return webie.learn_template(pages, kind=kind, examples=examples, name=name or None), pages


def _learn_site(
    url: str, kind: SiteKind | None, examples: dict[str, str] | None, delay: float | None
) -> "tuple[Template, list[Html]]":
    from webie.crawl.fetch import drive
    from webie.learn.urls import Sampler

    click.echo(f"Sampling {url} (at most {Sampler.BUDGET} pages) ...", err=True)
    sampler = Sampler(url, kind)
    endpoints = drive(sampler, delay)
    learned = sampler.result(examples)
    if learned is None:
        cause = _OBSTACLES.get(sampler.obstacle or "", "Start from a list of threads or articles, or from one of them.")
        raise CrawlError(f"{url}: no thread or article was found (requests made: {sampler.requests}). {cause}")
    click.echo(f"Learned a {learned.kind} site from {sampler.requests} requests.", err=True)
    return endpoints.added_to(learned.template), learned.pages


def _show_posts(pages: "Sequence[Html]", template: "Template", kind: SiteKind | None) -> None:
    now = datetime.now(UTC)
    read = [webie.extract(page.source, page.url, fetched_at=now, kind=kind, templates=[template]) for page in pages]
    posts = [post for page in read for post in page.posts]
    click.echo(f"{len(posts)} posts on {len(pages)} page{'s' * (len(pages) != 1)}. The first:")
    for post in posts[:SHOWN_POSTS]:
        show_post(post)


def show_post(post: Post) -> None:
    published = f"{post.published:%Y-%m-%d %H:%M}" if post.published else "(no time)"
    click.echo(f"  [{post.kind}] {post.author or '(no author)'}  {published}  {post.title or '(no title)'}")
    click.echo(f"      {' '.join(post.text.split())[:70]}")
