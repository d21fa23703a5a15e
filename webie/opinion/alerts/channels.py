"""Where alerts go. A channel's address and secret are credentials: encrypted in the store, and never shown."""

import json
import re
from dataclasses import dataclass, field
from typing import Literal, get_args
from urllib.parse import unquote, urlsplit

from sqlalchemy import Connection, RowMapping, delete, select, update

from webie.errors import InputError, WebieError
from webie.opinion.topics import check_name, read_topics
from webie.opinion.wording import words_in
from webie.store import Store
from webie.store.bulk import Row, insert_rows
from webie.store.encryption import decrypt, encrypt
from webie.store.schema.topics import channels, deliveries

Kind = Literal["webhook", "dingtalk", "wecom", "feishu", "mail"]
_HOSTS: dict[str, Kind] = {
    "oapi.dingtalk.com": "dingtalk",
    "qyapi.weixin.qq.com": "wecom",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
}
_MAILBOX = re.compile(r"[\w.+'=-]+@[\w.-]+", re.ASCII)
_ENCRYPTED = ("address", "secret", "sender", "recipients")
_FORMS = "Give https://HOST/… for a webhook, or smtps://USER@HOST or smtp://USER@HOST:587 for mail."


class DeliveryError(WebieError):
    """A channel did not take a message."""


@dataclass(frozen=True, slots=True)
class Channel:
    """A webhook, a chat robot or a mail server. Its address is empty where this machine cannot decrypt it."""

    name: str
    kind: Kind
    address: str = field(repr=False)
    secret: str = field(default="", repr=False)  # the signing secret, or the mail password
    recipients: tuple[str, ...] = ()
    sender: str = ""
    language: str = "zh"

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    @property
    def key_problem(self) -> str | None:
        if self.address:
            return None
        return (
            f"The channel '{self.name}' was saved with a key that this machine lacks. Copy secret.key from the "
            "machine that saved it, or set WEBIE_SECRET_KEY. If the key is lost, add the channel again."
        )

    def without_secrets(self, text: str) -> str:
        """A server's answer or an error may repeat what it was sent."""
        parts = urlsplit(self.address)
        pieces = re.split(r"[/?&=]", f"{parts.path}?{parts.query}")
        hidden = {form for piece in pieces if len(piece) >= 6 for form in (piece, unquote(piece))}
        hidden |= {self.secret, self.host, self.sender, unquote(parts.username or ""), *self.recipients}
        for secret in sorted(filter(None, hidden), key=len, reverse=True):
            text = text.replace(secret, "***")
        return text


def kind_of(address: str) -> Kind:
    """What an address looks like."""
    scheme, host = _split(address)
    return "mail" if scheme.startswith("smtp") else _HOSTS.get(host, "webhook")


def _split(address: str) -> tuple[str, str]:
    try:
        parts = urlsplit(address)
        is_sound = parts.port != 0 and parts.hostname and parts.hostname.encode("idna")
    except ValueError:
        is_sound = False
    if not (is_sound and re.fullmatch(r"[!-~]+", address)) or parts.scheme not in ("http", "https", "smtp", "smtps"):
        raise InputError(f"That is not a channel's address. {_FORMS}", field="address")
    if parts.password is not None or (parts.username and parts.scheme.startswith("http")):
        raise InputError(
            "The address holds a login. Leave that out, and give a mail password with --secret.", field="address"
        )
    return parts.scheme, parts.hostname or ""


def _check(channel: Channel) -> None:
    words_in(channel.language)
    if channel.kind not in get_args(Kind) or (kind_of(channel.address) == "mail") != (channel.kind == "mail"):
        raise InputError(f"That address does not suit the kind '{channel.kind}'. {_FORMS}", field="address")
    if channel.kind == "wecom" and channel.secret:
        raise InputError(
            "WeCom robots take no secret: the key in the address is all. Leave the secret out.", field="secret"
        )
    if channel.kind != "mail":
        if channel.recipients or channel.sender:
            raise InputError(f"--to and --from are for mail. {_FORMS}")
        return
    if not channel.recipients:
        raise InputError("Mail needs a recipient. Give one with --to.", field="recipients")
    if wrong := [each for each in filter(None, (*channel.recipients, channel.sender)) if not _MAILBOX.fullmatch(each)]:
        raise InputError(f"{wrong[0]!r} is not a mail address. Write it like ops@example.com.", field="recipients")
    if bool(urlsplit(channel.address).username) != bool(channel.secret) or not channel.secret.isascii():
        raise InputError(
            "A mail login needs both a user, as in smtps://USER@HOST, and an ASCII password (--secret).", field="secret"
        )


def add_channel(store: Store, channel: Channel, *, replace: bool = False) -> None:
    _check(channel)
    row = {column.name: getattr(channel, column.name) for column in channels.c}
    row |= {"name": check_name(channel.name), "recipients": json.dumps(channel.recipients)}
    with store.writing() as connection:
        saved = read_channels(connection)
        if not replace and row["name"] in saved:
            raise InputError(f"The channel '{channel.name}' exists already. Use --replace to change it.", field="name")
        # Else each machine could end with a key of its own, and none could send to every channel.
        if row["name"] not in saved and (locked := [each.key_problem for each in saved.values() if each.key_problem]):
            raise InputError(locked[0])
        row |= {name: encrypt(row[name]) for name in _ENCRYPTED}
        insert_rows(connection, channels, [row], update=list(row)[1:])


def read_channels(connection: Connection) -> dict[str, Channel]:
    rows = connection.execute(select(channels).order_by(channels.c.name)).mappings()
    return {row["name"]: Channel(**_decoded(row)) for row in rows}


def _decoded(row: RowMapping) -> Row:
    clear = {name: decrypt(row[name]) or "" for name in _ENCRYPTED}
    return {**row, **clear, "recipients": tuple(json.loads(clear["recipients"] or "[]"))}


def list_channels(store: Store) -> list[Channel]:
    with store.reading() as connection:
        return list(read_channels(connection).values())


def channel_named(store: Store, name: str) -> Channel:
    for channel in list_channels(store):
        if channel.name == name:
            return channel
    raise InputError(f"There is no channel '{name}'. `webie topics list` shows them.")


def remove_channel(store: Store, name: str) -> None:
    channel_named(store, name)
    with store.writing() as connection:
        if users := [topic.name for topic in read_topics(connection) if name in topic.channels]:
            raise InputError(f"The topic '{users[0]}' sends its alerts to '{name}'. Change or remove it first.")
        connection.execute(delete(channels).where(channels.c.name == name))
        waiting = deliveries.c.channel == name, deliveries.c.state == "waiting"
        connection.execute(update(deliveries).where(*waiting).values(state="dropped"))
