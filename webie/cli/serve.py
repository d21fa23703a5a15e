"""`webie serve`."""

import click

from webie.cli.settings import SettingOption
from webie.errors import needs_extra


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs a token.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option(
    "--token", cls=SettingOption, envvar="WEBIE_TOKEN", help="What visitors must give. WEBIE_TOKEN hides it from `ps`."
)
def command(host: str, port: int, token: str | None) -> None:
    """Open the dashboard and its JSON API.

    Example: webie serve --port 8000
    """
    from webie.cli.search import analysed_store

    with needs_extra("web", "The dashboard"):
        from webie.web.server import address_of, listen, run

    with listen(host, port, token) as listener, analysed_store() as store:
        click.echo(f"The dashboard of {store.name} is at {address_of(listener)} (Ctrl+C stops it)", err=True)
        run(store, listener, token)
