"""`webie worker`."""

import click

from webie.cli.options import delay_option
from webie.cli.watch import broker_option


@click.command("worker")
@broker_option(required=True, help="redis://:PASSWORD@HOST/0")
@delay_option
def command(broker: str, delay: float | None) -> None:
    """Visit the sites that `webie watch --broker` hands out, until stopped. Start one for each core.

    It needs the same WEBIE_DB and WEBIE_BROKER as `webie watch`, and the same templates.

    Example: webie worker --broker redis://localhost/0
    """
    from webie.watch.cluster import work
    from webie.watch.crawlers import start_logging

    start_logging()
    work(broker, {} if delay is None else {"DOWNLOAD_DELAY": delay})
