"""`webie serve`."""

from contextlib import nullcontext
from multiprocessing import active_children
from typing import Any

import click
from click.core import ParameterSource

import webie
from webie.cli import watch as watch_command
from webie.cli.options import setting_option
from webie.errors import needs_extra


@click.command("serve", context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs a token.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes a free one.")
@setting_option("--token", envvar="WEBIE_TOKEN", help="What visitors must give. WEBIE_TOKEN hides it from `ps`.")
@setting_option(
    "--read-token",
    envvar="WEBIE_READ_TOKEN",
    help="A second token, which only reads and downloads. WEBIE_READ_TOKEN hides it from `ps`.",
)
@click.option(
    "--watch", is_flag=True, help="Also visit the sites, and send alerts and briefs. It takes the options below."
)
def command(host: str, port: int, token: str | None, read_token: str | None, watch: bool, **options: Any) -> None:
    """Open the dashboard and its JSON API. With --watch, this one command runs everything.

    Sites are added in the browser. FILE, a list as for `webie watch`, adds more.

    Example: webie serve --watch
    """
    with needs_extra("web", "The dashboard"):
        from webie.web.app import create_app
        from webie.web.server import address_of, listen, run
    from webie.watch.crawlers import start_logging
    from webie.watch.service import watching

    source_of = click.get_current_context().get_parameter_source
    if not watch and any(source_of(name) == ParameterSource.COMMANDLINE for name in options):
        raise click.UsageError("A list of sites and the watcher's options need --watch.")
    config = watch_command.config_of(**options) if watch else None
    with listen(host, port, token, read_token) as listener, webie.open_store() as store:
        click.echo(f"The dashboard of {store.name} is at {address_of(listener)} (Ctrl+C stops it)", err=True)
        start_logging()
        with watching(config, store) if config else nullcontext():
            run(create_app(store, token, read_token, config), listener)
    for fetcher in active_children():  # or Python would wait for a trial to end
        fetcher.terminate()


command.params += [each for each in watch_command.command.params if each.name not in ("once", "lists")]
