"""Encrypting the credentials in the store, under a key that is kept outside it."""

import os
from base64 import urlsafe_b64encode
from contextlib import suppress
from hashlib import sha256
from secrets import token_urlsafe

from cryptography.fernet import Fernet, InvalidToken

from webie import config
from webie.errors import InputError

PREFIX = "encrypted:"
_KEY_FILE = "secret.key"
_MIN_KEY_LENGTH = 16


def encrypt(text: str) -> str:
    """With WEBIE_SECRET_KEY, or else the key file in the user's folder, which is made on first use."""
    if not _key():
        path = config.home() / _KEY_FILE
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(f"{token_urlsafe(32)}\n")
    if len(_key()) < _MIN_KEY_LENGTH:
        raise InputError(f"The key in WEBIE_SECRET_KEY or {_KEY_FILE} needs at least {_MIN_KEY_LENGTH} characters.")
    return PREFIX + _cipher().encrypt(text.encode()).decode()


def decrypt(stored: str) -> str | None:
    """None unless this machine has the key that it was encrypted with."""
    try:
        return _cipher().decrypt(stored.removeprefix(PREFIX).encode()).decode()
    except InvalidToken:
        return None


def _key() -> str:
    with suppress(FileNotFoundError):
        return (config.setting("WEBIE_SECRET_KEY") or (config.home() / _KEY_FILE).read_text("utf-8-sig")).strip()
    return ""


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(sha256(_key().encode()).digest()))
