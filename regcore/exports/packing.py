"""JSON as text that can stand in an address: "<version>.<compressed JSON in base64>"."""

import base64
import re
import zlib

import msgspec

from regcore.limits import LIMITS
from regcore.notices import RegcoreError

VERSION = 1
_MOST_UNPACKED = 256 << 10
_DEEPEST = 16
_LARGEST_WHOLE = 2**53 - 1  # that a browser's number box can hold
# A mail program may take the full stop or bracket after a link for part of it.
_TOKEN = re.compile(r"(\d{1,4})\.([\w-]+)[.,;:!?)\]>]*", re.ASCII)


def damaged(cause: object) -> RegcoreError:
    return RegcoreError(
        f"This link cannot be opened: {str(cause).rstrip('.')}. Ask its sender for a new one."
    )


def pack(json: bytes) -> str:
    packed = zlib.compress(json, 9)
    # Ending on a zero byte ends the text on a letter: chat programs cut a final "=", "-" or "_" off a link.
    token = f"{VERSION}.{base64.urlsafe_b64encode(packed + bytes(3 - len(packed) % 3)).decode()}"
    if len(token) > LIMITS.max_link_characters or _is_excessive(json):
        raise RegcoreError(
            f"This is too large for a link, which holds {LIMITS.max_link_characters:,} characters."
        )
    return token


def unpack(token: str) -> bytes:
    if len(token) > LIMITS.max_link_characters:
        raise damaged(f"it is longer than the limit of {LIMITS.max_link_characters:,} characters")
    if not (parts := _TOKEN.fullmatch(token)):
        raise damaged("it was cut short or changed on its way")
    if int(parts[1]) != VERSION:
        raise damaged(f"it has format {parts[1]}, and this version of regcore reads format {VERSION}")
    stream = zlib.decompressobj()
    try:
        json = stream.decompress(base64.urlsafe_b64decode(parts[2] + "=="), _MOST_UNPACKED + 1)
        excessive = _is_excessive(json)
    except (ValueError, zlib.error, msgspec.DecodeError):
        raise damaged("it was cut short or changed on its way") from None
    if excessive:
        raise damaged("it holds more than a link may")
    if not stream.eof:  # The checksum comes last.
        raise damaged("it was cut short or changed on its way")
    return json


def _is_excessive(json: bytes) -> bool:
    if len(json) > _MOST_UNPACKED:
        return True
    try:
        level = [msgspec.json.decode(json)]
    except RecursionError:
        return True
    for _ in range(_DEEPEST):
        if any(isinstance(part, int) and abs(part) > _LARGEST_WHOLE for part in level):
            return True
        holders = (part for part in level if isinstance(part, dict | list))
        level = [inner for part in holders for inner in (part.values() if isinstance(part, dict) else part)]
    return bool(level)
