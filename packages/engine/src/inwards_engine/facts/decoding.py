"""Decode source as Python does, and refuse what a reader could not trust."""

from __future__ import annotations

_PLAIN_ASCII = b"# import +AAo- \\n \\u000a xn--a"


class UndecodableError(Exception):
    """Holds the codec at fault and what is wrong with it."""


def decode(content: bytes | str) -> str:
    """Return the text of a saved file, or of an editor's buffer, with `\\n` line ends."""
    try:
        if isinstance(content, str):
            _codec_of(content[:10_000].encode(errors="replace"))
            text = content
        else:
            data = _without_nuls(content) if b"\0" in content else content
            text = data.decode(_codec_of(data))
        text = text.removeprefix("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        reason = f"byte 0x{byte:02x} is not valid {error.encoding}"
    except (SyntaxError, ValueError, LookupError) as error:
        reason = str(error)[:200]
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        reason = "it is saved as UTF-16"
    raise UndecodableError("undecodable", reason)


def _without_nuls(data: bytes) -> bytes:
    """A crash leaves NULs beside intact code. In UTF-16 or UTF-32 they stand between letters."""
    if data.replace(b"\0", b"").count(b"import") > data.count(b"import"):
        raise UndecodableError("undecodable", "it is saved as UTF-16 or UTF-32")
    return data.replace(b"\0", b" ")


def _codec_of(data: bytes) -> str:
    """`tokenize` is slow to import, and few files declare a codec."""
    second_line_end = data.find(b"\n", data.find(b"\n") + 1)
    if data.find(b"coding", 0, None if second_line_end < 0 else second_line_end) < 0:
        return "utf-8"
    from io import BytesIO
    from tokenize import detect_encoding

    codec = detect_encoding(BytesIO(data).readline)[0]
    try:
        is_plain = _PLAIN_ASCII.decode(codec) == _PLAIN_ASCII.decode()
    except UnicodeError:
        is_plain = False
    if not is_plain:
        raise UndecodableError(codec, f'its encoding "{codec}" can disguise code as a comment')
    return codec
