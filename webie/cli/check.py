"""`webie check`: list and test the templates."""

import sys
from collections import Counter
from typing import TYPE_CHECKING

import click

from webie.cli.options import delay_option
from webie.cli.output import harmless
from webie.errors import InputError

if TYPE_CHECKING:
    from webie.templates import Library


@click.command("check")
@click.argument("names", nargs=-1)
@click.option("--live", is_flag=True, help="Try each template on its site. NAMES may then be URLs. Nothing is stored.")
@delay_option
def command(names: tuple[str, ...], live: bool, delay: float | None) -> None:
    """List the templates, compile them and run their example URLs. Makes no request without --live.

    With no NAMES, all are checked: yours, the shipped ones and the learned ones.

    Example: webie check --live news_qq
    """
    from webie.templates import load_library
    from webie.templates.checks import failures, warnings

    library = load_library()
    if live:
        sys.exit(0 if _check_live(library, names, delay) else 1)
    if unknown := [name for name in names if library.named(name) is None]:
        raise InputError(f'No template is named "{unknown[0]}". `webie check` lists the names.')
    templates = [template for template in library.url_templates if not names or template.name in names]
    width = max((len(template.name) for template in templates), default=0)
    faults = []
    for template in templates:
        causes = failures(library, template)
        faults += causes
        where = " ".join(template.hosts) or "(any site that runs it)"
        examples = f"{len(template.examples):>2} examples"
        click.echo(
            f"{'FAIL' if causes else 'ok':<4}  {template.name:<{width}}  {template.kind:<5}  {examples}  {where}"
        )
    modules = {module for template in templates for module in template.modules}
    for layout in library.all_layouts:
        for warning in warnings(layout) if not names or modules.intersection(layout.modules) else ():
            click.echo(f"Warning: {warning}", err=True)
    if faults:
        raise InputError("\n".join([f"{len(faults)} of the examples failed.", *faults]))


def _check_live(library: "Library", names: tuple[str, ...], delay: float | None) -> bool:
    """Print what was found of each part, and say whether no part is stale or has failed."""
    from webie.crawl.live_check import check_live, is_live
    from webie.crawl.targets import target_of

    names = names or tuple(template.name for template in library.url_templates if template.starts and is_live(template))
    starts = [target_of(name, library).starts[0] for name in names]
    sites: Counter[str] = Counter()
    for name, findings in zip(names, check_live(starts, delay), strict=True):
        click.echo(name)
        for found in findings:
            line = f"  {found.verdict:<8}  {found.part:<13}  {found.detail}"
            click.echo(harmless(line if found.verdict == "ok" else f"{line} ({found.url})"))
        verdicts = {found.verdict for found in findings}
        sites[next((verdict for verdict in ("stale", "failed") if verdict in verdicts), "ok")] += 1
    click.echo(f"Sites: {sites['ok']} ok, {sites['stale']} stale, {sites['failed']} failed. Nothing was stored.")
    return sites["ok"] == len(names)
