"""Access control: authentication, cross-site checks, body limits and security headers."""

import hmac
import ipaddress
import re

from fastapi import HTTPException, Request

from webie.config import MAX_PAGE_BYTES

COOKIE = "webie_session"
MAX_BODY_BYTES = 4 * 1024 * 1024
UPLOADS = "/api/editor/uploads"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_PORT = re.compile(r":\d+$")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def session_of(token: str) -> str:
    """What the cookie holds, so that the token itself is not kept in the browser."""
    return hmac.new(token.encode(), b"webie session", "sha256").hexdigest()


def check(request: Request, token: str | None) -> None:
    """Raise the HTTP error that refuses this request, if it is to be refused."""
    # A hostile page can point its own name at 127.0.0.1. With a token that gains it nothing: cookies go by name.
    if not token and not is_loopback(_PORT.sub("", request.headers.get("host", ""))):
        raise HTTPException(403, "Open the dashboard as localhost or 127.0.0.1. Other names need WEBIE_TOKEN.")
    if _comes_from_elsewhere(request):
        raise HTTPException(403, "This request came from another web page, so it was refused.")
    if token and not request.scope["path"].startswith("/static/") and not _is_signed_in(request, token):
        advice = "Give the server's token, as the header 'Authorization: Bearer TOKEN'."
        raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "Send the body with a Content-Length.")
    limit = MAX_PAGE_BYTES if request.scope["path"] == UPLOADS else MAX_BODY_BYTES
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


def _is_signed_in(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return hmac.compare_digest(given.strip().encode(), token.encode())
    return hmac.compare_digest(request.cookies.get(COOKIE, "").encode(), session_of(token).encode())
