"""Reads text files as editors save them."""

import codecs
import stat
from pathlib import Path

from kcopilot.core.errors import UserError

MAX_BYTES = 2 * 2**20

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def read_text(path: Path, what: str = "file", max_bytes: int = MAX_BYTES) -> str:
    """The file's text with `\\n` line ends. `what` names it in errors, such as `task file`."""
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise UserError(f"The {what} {path} is a folder.", "Name a file.")
        with path.open("rb") as stream:
            data = stream.read(max_bytes + 1)
    except FileNotFoundError:
        raise UserError(f"The {what} {path} does not exist.", "Check the path.") from None
    except OSError as error:
        raise UserError(
            f"The {what} {path} cannot be read: {error.strerror}.", "Check the path and its permissions."
        ) from None
    if len(data) > max_bytes:
        raise UserError(f"The {what} {path} is over the limit of {max_bytes // 1024} KiB.", "Shorten it.")
    text = _decode(data)
    if text is None or "\0" in text:
        raise UserError(f"The {what} {path} is not text in a known encoding.", "Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str | None:
    encodings = [encoding for mark, encoding in _MARKS if data.startswith(mark)][:1]
    if not encodings:
        # UTF-16 without a mark shows as a zero in every other byte of mostly ASCII text.
        half = len(data) / 2
        if data[1::2].count(0) > 0.7 * half:
            encodings = ["utf-16-le"]
        elif data[0::2].count(0) > 0.7 * half:
            encodings = ["utf-16-be"]
        else:
            encodings = ["utf-8", "cp1252", "latin-1"]
    for encoding in encodings:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None
