"""Access control: authentication, cross-site checks, body limits and security headers."""

import hmac
import ipaddress
import re
import secrets
from dataclasses import dataclass, field
from typing import Literal

from fastapi import HTTPException, Request

from webie.config import MAX_PAGE_BYTES

Role = Literal["analyst", "reader"]
COOKIE = "webie_session"
MAX_BODY_BYTES = 4 * 1024 * 1024
SESSION = "/api/session"
_UPLOADS = ("/api/editor/uploads", "/api/sites/uploads")
_ANALYSTS = re.compile(r"(/api)?/(editor|channels)\b")  # closed to readers even for GET
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Of an absolute path, but not of a URL or a quoted XPath.
_FOLDERS = re.compile(r"(?<![^\s(])(?:[A-Z]:)?(?:[/\\][^\s/\\]+)+[/\\]")
_PORT = re.compile(r":\d+$")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def bearer_token(request: Request) -> str | None:
    """A proxy's own login may come in the same header."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else None


@dataclass
class Access:
    """The server's tokens, and the sessions made from them. A cookie holds a signature, never the token.

    Sessions end with the process, since it alone knows which were signed out.
    """

    token: str | None = field(default=None, repr=False)
    read_token: str | None = field(default=None, repr=False)
    _key: bytes = field(default_factory=secrets.token_bytes, repr=False)
    _signed_out: set[str] = field(default_factory=set, repr=False)

    def role_of(self, request: Request) -> Role | None:
        if not self.token:
            return "analyst"
        given, cookie = bearer_token(request), request.cookies.get(COOKIE, "")
        tokens: dict[Role, str | None] = {"analyst": self.token, "reader": self.read_token}
        for role, token in tokens.items():
            if not token:
                continue
            if given is not None:
                is_valid = hmac.compare_digest(given.encode(), token.encode())
            else:
                signed = self._signed(cookie.partition(".")[0], role)
                is_valid = hmac.compare_digest(cookie.encode(), signed.encode()) and cookie not in self._signed_out
            if is_valid:
                return role
        return None

    def new_session(self, role: Role) -> str:
        return self._signed(secrets.token_hex(12), role)

    def end_session(self, cookie: str) -> None:
        self._signed_out.add(cookie)

    def _signed(self, session: str, role: Role) -> str:
        return f"{session}.{hmac.new(self._key, f'{role} {session}'.encode(), 'sha256').hexdigest()}"


def for_role(role: Role | None, message: str) -> str:
    """Only the analyst is told the server's folders."""
    return message if role == "analyst" else _FOLDERS.sub("", message)


def check(request: Request, access: Access, role: Role | None) -> None:
    """Raise the HTTP error that refuses this request, if it is to be refused."""
    path = request.scope["path"]
    # A hostile page can point its own name at 127.0.0.1. With a token that gains it nothing: cookies go by name.
    if not access.token and not is_loopback(_PORT.sub("", request.headers.get("host", ""))):
        raise HTTPException(403, "Open the dashboard as localhost or 127.0.0.1. Other names need WEBIE_TOKEN.")
    if _comes_from_elsewhere(request):
        raise HTTPException(403, "This request came from another web page, so it was refused.")
    if role is None and not path.startswith("/static/"):
        advice = "Give the server's token, as the header 'Authorization: Bearer TOKEN'."
        raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
    if role == "reader" and path != SESSION and (request.method not in ("GET", "HEAD") or _ANALYSTS.match(path)):
        raise HTTPException(403, "The read token only reads and downloads. Sign in with the main token for this.")
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "Send the body with a Content-Length.")
    limit = MAX_PAGE_BYTES if path in _UPLOADS else MAX_BODY_BYTES
    if int(request.headers.get("content-length", 0)) > limit:
        raise HTTPException(413, f"The request is larger than the limit of {limit >> 20} MB.")


def _comes_from_elsewhere(request: Request) -> bool:
    """Following a link from elsewhere is fine: no GET changes the store or fetches a page."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not is_link
    # Over plain HTTP to another machine, browsers send only Origin.
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")
