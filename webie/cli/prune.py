"""`webie prune`."""

import click

import webie


@click.command("prune")
@click.option("--before", required=True, metavar="TIME", help="180d, or a date.")
@click.option("--site", "sites", multiple=True, help="Only this site. It may be repeated.")
@click.option("--yes", is_flag=True, help="Delete them. Without it, they are only counted.")
def command(before: str, sites: tuple[str, ...], yes: bool) -> None:
    """Delete the threads that have had no post since a time, with their index.

    A thread stays if you have starred, marked, corrected or picked one of its posts.

    Example: webie prune --before 365d --yes
    """
    from webie.opinion.pruning import prune

    with webie.open_store() as store:
        count = prune(store, webie.parse_since(before), sites=sites, dry_run=not yes)
    click.echo(f"Posts deleted: {count:,}." if yes else f"Posts to delete: {count:,}. Add --yes to delete them.")
