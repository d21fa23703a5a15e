"""One message to one channel, in that service's own form."""

import hmac
import json
import smtplib
import socket
import ssl
import time
from base64 import b64encode
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from http.client import HTTPException
from mimetypes import guess_type
from typing import Any
from urllib.error import HTTPError
from urllib.parse import unquote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from webie.opinion.alerts.channels import Channel, DeliveryError
from webie.opinion.alerts.wording import Message

TIMEOUT = 15  # seconds
_CHAT_BYTES = 2048  # WeCom's limit for a text, the smallest of the three
_LONG_BYTES = 16_000
_ANSWER_BYTES = 65_536
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would turn the POST into a GET that seems to succeed."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def send(channel: Channel, message: Message) -> str | None:
    """Raises DeliveryError unless the channel took it. Gives a remark if only some recipients did."""
    if channel.key_problem:
        raise DeliveryError(channel.key_problem)
    try:
        if channel.kind == "mail":
            return _mail(channel, message)
        _check_answer(channel, _post(_request(channel, message)))
    except (OSError, HTTPException, ValueError) as error:
        cause = "".join(filter(str.isprintable, channel.without_secrets(str(error) or type(error).__name__)))
        raise DeliveryError(f"The channel '{channel.name}' failed: {cause[:300]}") from None
    return None


def _request(channel: Channel, message: Message) -> Request:
    url, secret, now = channel.address.partition("#")[0], channel.secret, time.time()
    body: dict[str, object] = {"msgtype": "text", "text": {"content": message.text(_CHAT_BYTES)}}
    if channel.kind == "dingtalk" and secret:
        stamp = str(int(now * 1000))
        sign = b64encode(hmac.digest(secret.encode(), f"{stamp}\n{secret}".encode(), "sha256"))
        url += ("&" if "?" in url else "?") + urlencode({"timestamp": stamp, "sign": sign})
    elif channel.kind == "feishu":
        body = {"msg_type": "text", "content": {"text": message.text(_CHAT_BYTES)}}
        if secret:  # unlike DingTalk, Feishu makes the time part of the key, and signs nothing
            sign = b64encode(hmac.digest(f"{int(now)}\n{secret}".encode(), b"", "sha256"))
            body |= {"timestamp": str(int(now)), "sign": sign.decode()}
    elif channel.kind == "webhook":
        body = {"id": message.token, "text": message.text(_LONG_BYTES), **message.data}
    data = json.dumps(body, ensure_ascii=False).encode()
    headers = {
        "Content-Type": "application/json; charset=utf-8",
        "User-Agent": "webie",
        "Idempotency-Key": message.token,
    }
    if channel.kind == "webhook" and secret:
        headers["X-Webie-Signature"] = "sha256=" + hmac.digest(secret.encode(), data, "sha256").hex()
    return Request(url, data, headers)


def _post(request: Request) -> bytes:
    try:
        with build_opener(_NoRedirects).open(request, timeout=TIMEOUT) as response:
            answer: bytes = response.read(_ANSWER_BYTES)
            return answer
    except HTTPError as error:
        with closing(error):
            raise ValueError(f"HTTP {error.code} {_robot_error(error.read(_ANSWER_BYTES)) or ''}".strip()) from None


def _check_answer(channel: Channel, answer: bytes) -> None:
    """The chat services refuse with status 200 and a code in the body."""
    if channel.kind == "webhook":
        return
    if error := _robot_error(answer):
        raise ValueError(error)
    if error is None:
        raise ValueError(f"its answer is not that of a {channel.kind} robot. Check the address.")


def _robot_error(answer: bytes) -> str | None:
    """Empty for a robot's "all is well"; None for what no robot says."""
    with suppress(ValueError, TypeError, RecursionError):
        fields = json.loads(answer)
        for code, text in (("errcode", "errmsg"), ("code", "msg"), ("StatusCode", "StatusMessage")):
            if isinstance(fields, dict) and code in fields:
                return "" if fields[code] in (0, "0") else f"error {fields[code]}, {fields.get(text)}"
    return None


def _mail(channel: Channel, message: Message) -> str | None:
    parts = urlsplit(channel.address)
    user = unquote(parts.username or "")
    sender = channel.sender or (user if "@" in user else channel.recipients[0])
    mail = EmailMessage(SMTP)
    mail["Subject"], mail["From"], mail["To"] = message.subject, sender, ", ".join(channel.recipients)
    mail["Date"], mail["Message-ID"] = formatdate(), f"<{message.token}@{sender.rpartition('@')[2]}>"
    mail["Auto-Submitted"] = "auto-generated"
    mail.set_content(message.text(_LONG_BYTES), cte="base64")
    if message.attachment:
        name, content = message.attachment
        main_type, _, subtype = (guess_type(name)[0] or "application/octet-stream").partition("/")
        mail.add_attachment(content, maintype=main_type, subtype=subtype, filename=name)

    context = ssl.create_default_context()  # smtplib's own checks no certificate
    is_wrapped = parts.scheme == "smtps" or parts.port == smtplib.SMTP_SSL_PORT
    server = (
        smtplib.SMTP_SSL(
            channel.host, parts.port or smtplib.SMTP_SSL_PORT, _own_name(), timeout=TIMEOUT, context=context
        )
        if is_wrapped
        else smtplib.SMTP(channel.host, parts.port or 587, _own_name(), timeout=TIMEOUT)
    )
    with closing(server):
        if not is_wrapped and (user or channel.host not in _THIS_MACHINE):
            server.starttls(context=context)
        if user:
            server.login(user, channel.secret)
        refused = server.send_message(mail, sender, channel.recipients)
        with suppress(OSError):  # the mail is taken, and must not be sent again over a rude goodbye
            server.quit()
    places = ", ".join(str(place) for place, each in enumerate(channel.recipients, 1) if each in refused)
    return f"The channel '{channel.name}' refused recipient {places}; the others got the mail." if refused else None


def _own_name() -> str:
    """This machine's name for EHLO, which must be an ASCII domain or an address."""
    with suppress(UnicodeError):
        if "." in (name := socket.gethostname().encode("idna").decode()):
            return name
    return "[127.0.0.1]"
