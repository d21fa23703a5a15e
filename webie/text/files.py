"""Users' text files, in whatever encoding their editor or spreadsheet chose."""

import gzip
import lzma
import re
import zlib
from os import PathLike
from pathlib import Path

from webie.errors import InputError, LimitError

MAX_FILE_BYTES = 2 * 2**30  # an export of some three million posts
XML_DECLARATION = re.compile(r"\A\ufeff?\s*<\?xml\s[^>]*>")


def decode_text(data: bytes) -> str:
    """Read UTF-8, UTF-16, GBK, Big5 or a Windows code page. Bytes that could be Chinese are taken for Chinese."""
    from turbohtml.detect import Detection, detect  # many commands read no text file

    return data.decode(detect(data, Detection(language="Chinese")).codec or "utf-8", "replace").removeprefix("\ufeff")


def decode_xml(data: bytes) -> str:
    """Without the declaration, which an editor that saves in another encoding leaves as it was. Lines stay put."""
    text = decode_text(re.sub(rb"\A\s*<\?xml\s[^>]*>", lambda found: b"\n" * found[0].count(b"\n"), data))
    return XML_DECLARATION.sub("", text)  # one that stood behind a byte order mark


def file_version(file: Path) -> tuple[int, int] | None:
    """Changes when the file does; None if it is not there."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def read_text(path: str | PathLike[str]) -> str:
    return decode_text(read_bytes(path))


def read_bytes(path: str | PathLike[str]) -> bytes:
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise LimitError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 30} GB for one file. Split it.")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the file's name and folder.") from None


def read_unpacked(path: Path, most: int) -> bytes:
    """Up to `most` bytes of a file, which is unpacked if it ends in .gz or .xz."""
    suffix = path.suffix.lower()
    try:
        with lzma.open(path) if suffix == ".xz" else gzip.open(path) if suffix == ".gz" else path.open("rb") as stream:
            return stream.read(most)
    except (lzma.LZMAError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: not a whole {suffix} file ({error}).") from None
