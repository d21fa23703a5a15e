"""`webie import`."""

import sys
from pathlib import Path

import click


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--site", help='The site of rows that name none. Default: the host of their URL, or "imported".')
@click.option("--day-first/--month-first", default=None, help="How to read 03/05/2025, if the file does not show it.")
@click.option("--fetched-at", metavar="TIME", help='When the posts were collected, for times like "3 小时前".')
@click.option("--skip-bad", is_flag=True, help="Store the good rows even if some are bad.")
def command(
    files: tuple[Path, ...], site: str | None, day_first: bool | None, fetched_at: str | None, skip_bad: bool
) -> None:
    """Store posts that were collected elsewhere: CSV, XLSX, JSON or an HTML table, one post a row.

    Columns may have Chinese or English names, such as 标题, 作者, 发布时间, 正文 and 网址. Others are kept in `extra`.

    Example: webie import comments.xlsx --site weibo
    """
    from webie.ingest.importing import import_posts
    from webie.store import open_store
    from webie.text.times import parse_since

    collected = parse_since(fetched_at) if fetched_at else None
    with open_store() as store:
        done = import_posts(store, files, site=site, day_first=day_first, fetched_at=collected, skip_bad=skip_bad)
    if done.bad:
        click.echo(done.bad_rows(), err=True)
    left_out = {"repeated rows": done.repeats, "bad rows": done.bad}
    click.echo(f"{done.stored}{''.join(f'; {n:,} {what} left out' for what, n in left_out.items() if n)}.")
    sys.exit(1 if done.stored.refused else 0)
