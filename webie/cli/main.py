"""The `webie` command. A subcommand's module is imported only when it runs."""

import errno
import sys
from importlib import import_module
from io import TextIOWrapper
from keyword import iskeyword
from typing import Any

import click

from webie import __version__
from webie.errors import WebieError

# Each command is `command` in the module of its name; (name, summary) by section of the help.
SECTIONS = {
    "Collect": {
        "init": "Make a folder for your templates and settings",
        "try": "See how well sites are read, storing nothing",
        "crawl": "Crawl sites into the store",
        "watch": "Keep a list of sites fresh",
        "worker": "Crawl for `webie watch` on this machine",
        "import": "Store posts that were collected elsewhere",
        "cite": "Get a post's page back from the archive",
        "status": "Show what the store holds, and each site's health",
        "prune": "Delete old threads and their index",
        "export": "Write stored posts or records to a file",
    },
    "Extract": {
        "extract": "Show the posts of a page, or store those of many",
        "learn": "Write templates for a site",
        "check": "List and test the templates",
        "tables": "Find tables by keyword",
        "records": "Turn tender notices and job ads into records",
        "ontology": "Annotate documents and extract facts with your ontology",
    },
    "Analyse": {
        "search": "Find stored posts",
        "trends": "Show volume and sentiment over time, and hot terms",
        "sentiment": "Label text, correct labels and retrain the model",
        "events": "List and edit events and stories, and trace reposts",
        "topics": "Save queries and send alerts on them",
        "report": "Write a brief, as Word or HTML",
        "serve": "Open the dashboard and its JSON API",
    },
}


class Commands(click.Group):
    """The subcommands, each loaded when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in SECTIONS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"webie.cli.{cmd_name}{'_' * iskeyword(cmd_name)}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, summaries in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(list(summaries.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WebieError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly when a pager closes
                raise
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from error


@click.group("webie", cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__)
def main() -> None:
    """Turn news sites, forums and blogs into a searchable store of posts."""
    # Posts hold any character, and the locale's encoding (GBK on a Chinese Windows) does not.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding=sys.stdout.encoding if sys.stdout.isatty() else "utf-8", errors="replace")
