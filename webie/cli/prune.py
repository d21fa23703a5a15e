"""`webie prune`."""

import click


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
    from webie.store import open_store
    from webie.text.times import parse_since

    with open_store() as store:
        count = prune(store, parse_since(before), sites=sites, dry_run=not yes)
    click.echo(f"Posts deleted: {count:,}." if yes else f"Posts to delete: {count:,}. Add --yes to delete them.")
