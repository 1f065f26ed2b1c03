"""Bytes to text."""

from regcore.notices import RegcoreError

# A table has too few words to tell code pages apart: offered more of them, chardet takes a third of
# Western files for something else. So the others are the user's to choose.
_CANDIDATES = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ENOUGH_ASCII = 4096


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 without a byte-order mark, and the encoding that it was in."""
    import chardet

    if encoding is None:
        extent = _ENOUGH_ASCII if data.isascii() else len(data)
        found = chardet.detect(data, max_bytes=extent, include_encodings=_CANDIDATES, compat_names=False)
        encoding = found["encoding"]
    if encoding is None:
        raise RegcoreError("This file is not a table that can be read. Save it as CSV, xlsx, ods or Parquet.")
    if encoding == "ascii":
        return data, "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode(), encoding.removesuffix("-sig")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise RegcoreError(
            f"Line {line} is not valid {encoding} text. Choose the file's encoding, or save it as CSV UTF-8."
        ) from None
