"""Reading a file's bytes or text, within a limit on its size."""

import codecs
import gzip
import io
import json
import locale
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from kibitz.core.errors import KibitzError

MAX_FILE_BYTES = 64 << 20
MAX_UNZIPPED_BYTES = 512 << 20
LOCAL_ENCODING = codecs.lookup(locale.getpreferredencoding(False)).name
"""On Windows, Excel saves CSV in this."""
TABLE_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp932", "cp1251", "cp1252", LOCAL_ENCODING]
GZIP_MAGIC = b"\x1f\x8b"


def read_bytes(path: Path, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
    if path.stat().st_size <= limit_bytes:
        with path.open("rb") as file:  # a pipe or a device has no size to go by
            data = file.read(-1 if path.is_file() else limit_bytes + 1)
        if len(data) <= limit_bytes:
            return data
    raise KibitzError(f"{path}: is larger than the limit of {limit_bytes >> 20} MB")


def read_unzipped(
    path: Path, limit_bytes: int = MAX_UNZIPPED_BYTES, *, allow_cut: bool = False
) -> bytes:
    """Return a file's bytes, unzipped if it is gzipped, whatever it is called.

    The limit holds for the file and for what it expands to. With `allow_cut`, a gzip that is cut
    short gives what it has.
    """
    data = read_bytes(path, limit_bytes)
    if not data.startswith(GZIP_MAGIC):
        return data
    unzipped = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while chunk := file.read1(1 << 20):
                if unzipped.tell() + unzipped.write(chunk) > limit_bytes:
                    raise KibitzError(f"{path}: expands past the limit of {limit_bytes >> 20} MB")
    except EOFError:
        if not allow_cut:
            raise KibitzError(f"{path}: is a gzip file that is cut short") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise KibitzError(f"{path}: is a damaged gzip file: {error}") from None
    return unzipped.getvalue()


def decode(path: Path, data: bytes) -> str:
    """Return the text of bytes in any Unicode encoding, with or without a byte-order mark.

    `path` is for the message.
    """
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise KibitzError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from None


def decode_table(path: Path, data: bytes) -> tuple[str, str]:
    """Return the text and its encoding: Unicode, or one that Excel saves CSV in."""
    fits = from_bytes(data, cp_isolation=TABLE_ENCODINGS, threshold=1, preemptive_behaviour=False)
    if not fits:
        raise KibitzError(f"{path}: is not text in an encoding that is known; save it as UTF-8")
    # Text is never valid UTF-8 by chance, however odd its letters look.
    best = min(fits, key=lambda f: (f.encoding != "utf_8", f.chaos, f.encoding != LOCAL_ENCODING))
    return str(best), best.encoding


def read_text(path: Path) -> str:
    return decode(path, read_bytes(path))
