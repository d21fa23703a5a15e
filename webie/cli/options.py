"""The arguments and options that several commands share."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

import webie
from webie import config
from webie.model import SiteKind

FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class SettingOption(click.Option):
    """Reads its `envvar` as every setting is read: from the environment, or else from the project."""

    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        return config.setting(str(self.envvar)) or None


def _time(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    return webie.parse_since(text) if text else None


def format_option(*formats: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The first format is the default."""
    return click.option("--format", type=click.Choice(formats), help=f"Default: by -o's suffix, or {formats[0]}.")


setting_option = partial(click.option, cls=SettingOption)
time_option = partial(click.option, metavar="TIME", callback=_time)
sources_argument = click.argument("sources", nargs=-1, required=True)
sites_argument = click.argument("sites", nargs=-1, required=True, metavar="URL|NAME|FILE...")
output_option = click.option("-o", "--output", type=FILE, help="Write to this file.")
json_option = click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
since_option = time_option("--since", help="Leave out older posts: 7d, 24h, 2026-03-01.")
until_option = time_option("--until", help="Before this time.")
limit_option = click.option("--limit", default=20, show_default=True, type=click.IntRange(0), help="Posts to show.")
offset_option = click.option("--offset", default=0, type=click.IntRange(0), help="How many to skip.")
delay_option = click.option(
    "--delay", type=click.FloatRange(0), help="Seconds between requests to one host (1). 0 is for your own sites."
)
workers_option = click.option(
    "--workers", default=1, type=click.IntRange(1), help="Share the sites out among this many processes."
)
kind_option = click.option(
    "--kind", type=click.Choice(get_args(SiteKind), case_sensitive=False), help="The kind of site. Default: detected."
)
