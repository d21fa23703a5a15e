"""`webie init`."""

from pathlib import Path

import click

_FILES = {
    "scrapy.cfg": "[settings]\ndefault = webie_settings\n\n[deploy]\nurl = http://localhost:6800/\nproject = webie\n",
    "webie_settings.py": '''"""Scrapy settings for this folder. `webie crawl` reads them too."""

from webie.crawl.settings import *  # noqa: F403

# Tell site owners how to reach you:
# USER_AGENT = "Mozilla/5.0 (compatible; webie; +https://example.com/contact)"
# DOWNLOAD_DELAY = 2
''',
    "setup.py": '"""Only for `scrapyd-deploy`."""\n\nfrom webie.crawl.egg import main\n\nmain()\n',
    "sites.txt": "# One URL or site name on each line. Crawl them all with: webie crawl sites.txt\n",
}


def make_project(folder: Path) -> list[Path]:
    """Write the files that are missing, and return them. The schemas let an editor complete and check templates."""
    schemas = (Path(__file__).parents[1] / "templates").glob("*.xsd")
    files = _FILES | {f"{schema.stem}s/{schema.name}": schema.read_text(encoding="utf-8") for schema in schemas}
    missing = {folder / name: text for name, text in files.items() if not (folder / name).exists()}
    for path, text in missing.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return sorted(missing)


@click.command("init")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Make a folder for your templates and settings, in which `scrapy crawl` works too. Files that exist are kept.

    Example: webie init mysites
    """
    written = make_project(folder)
    click.echo("\n".join(f"Wrote {path}" for path in written) or f"{folder} has all its files already.")
