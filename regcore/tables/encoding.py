"""Bytes to text."""

import io
import re
from itertools import islice
from typing import get_args

from regcore.notices import RegcoreError
from regcore.tables.options import Encoding

_CANDIDATES = (*get_args(Encoding), "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")
_HEAD_BYTES = 4096
_LINES = 500


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 without a byte-order mark, and the encoding that it was in."""
    import chardet

    is_ascii = data.isascii()
    sample = data[:_HEAD_BYTES] if is_ascii or b"\0" in data[:_HEAD_BYTES] else _accented_words(data)
    encoding = (
        encoding or chardet.detect(sample, include_encodings=_CANDIDATES, compat_names=False)["encoding"]
    )
    if encoding is None:
        raise RegcoreError("This file is not a table that can be read. Save it as CSV, xlsx, ods or Parquet.")
    encoding = {"ascii": "utf-8", "utf-8-sig": "utf-8"}.get(encoding, encoding)
    try:
        text = data if is_ascii and encoding == "utf-8" else data.decode(encoding).encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise RegcoreError(f"Line {line} is not valid {encoding} text. Choose another encoding.") from None
    return text.removeprefix(b"\xef\xbb\xbf"), encoding


def _accented_words(data: bytes) -> bytes:
    """chardet weighs the language of all that it is shown, and numbers would drown a table's few words."""
    lines = b"".join(islice((line for line in io.BytesIO(data) if not line.isascii()), _LINES))
    words = dict.fromkeys(re.split(rb"[,;\t\r\n\d]+", lines))
    return b" ".join(word for word in words if not word.isascii())
