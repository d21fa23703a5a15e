"""The HTTP server. It refuses to listen on a public address without a token."""

import gc
import os
import re
import signal
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from webie.errors import InputError, StoreError
from webie.opinion.index import read_index
from webie.opinion.matching import EVERYTHING, match
from webie.opinion.segments import FACETS
from webie.web.guard import is_loopback

SHORTEST_TOKEN = 16
_MAKE_TOKEN = "Set WEBIE_TOKEN to what this prints: openssl rand -hex 16"


def listen(host: str, port: int, token: str | None, read_token: str | None = None) -> socket.socket:
    host = host.strip("[]")
    if not all(re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", each) for each in (token, read_token) if each):
        raise InputError(f"A token needs {SHORTEST_TOKEN} or more ASCII characters and no space. {_MAKE_TOKEN}")
    if read_token and token in (None, "", read_token):
        raise InputError(f"WEBIE_READ_TOKEN needs a different WEBIE_TOKEN beside it. {_MAKE_TOKEN}")
    if not token and not is_loopback(host):
        raise InputError(f"Other machines can reach {host or 'all addresses'}, so it needs a token. {_MAKE_TOKEN}")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "there is no such host"
        raise InputError(f"Cannot listen on {host}:{port}: {cause}. Give another --port or --host.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{shown}:{port}/"


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until interrupted. Requests are not logged, since their queries say what an analyst is watching."""
    with suppress(StoreError), read_index(app.state.store) as index:  # so that the first page need not wait for this
        everything = match(index, EVERYTHING)
        for facet in FACETS:
            everything.count_by(facet)
    gc.freeze()  # or each full collection would hold up a request while it walks all that is loaded
    config = uvicorn.Config(app, log_level="warning", server_header=False, ws="none", timeout_graceful_shutdown=3)
    # Once it has stopped, uvicorn raises the signal again. SIGTERM's default would not let the watcher end its visits.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
