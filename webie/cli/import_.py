"""`webie import`."""

import sys
from pathlib import Path
from typing import Any

import click

import webie
from webie.cli.options import EXISTING_FILE, time_option


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--site", help='The site of rows that name none. Default: the host of their URL, or "imported".')
@click.option("--day-first/--month-first", default=None, help="How to read 03/05/2025, if the file does not show it.")
@time_option("--fetched-at", help='When the posts were collected, for times like "3 小时前".')
@click.option("--skip-bad", is_flag=True, help="Store the good rows even if some are bad.")
def command(files: tuple[Path, ...], **options: Any) -> None:
    """Store posts that were collected elsewhere: CSV, XLSX, JSON or an HTML table, one post a row.

    Columns may have Chinese or English names, such as 标题, 作者, 发布时间, 正文 and 网址. Others are kept in `extra`.

    Example: webie import comments.xlsx --site weibo
    """
    with webie.open_store() as store:
        done = webie.import_posts(store, files, **options)
    if done.bad:
        click.echo(done.bad_rows(), err=True)
    left_out = {"repeated rows": done.repeats, "bad rows": done.bad}
    click.echo(f"{done.stored}{''.join(f'; {n:,} {what} left out' for what, n in left_out.items() if n)}.")
    sys.exit(1 if done.stored.refused else 0)
