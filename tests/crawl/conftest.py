import logging

import pytest
from click.testing import CliRunner

from tests.support.site import Forum
from webie.cli.main import main


@pytest.fixture
def forum(home):
    with Forum().write_templates(home) as site:
        yield site


@pytest.fixture
def crawl():
    """`webie crawl` with no delay, in this process to save its start-up. Returns all that it printed."""

    def run(*args, code=0):
        handlers = list(logging.root.handlers)
        done = CliRunner().invoke(main, ["crawl", "--delay", "0", *map(str, args)], catch_exceptions=False)
        logging.root.handlers[:] = handlers
        assert (done.exit_code, "Traceback" in done.output) == (code, False), done.output
        return done.output

    return run
