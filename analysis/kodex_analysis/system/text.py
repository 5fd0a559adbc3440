"""Bytes, as people's tools save them, to text."""

import json
import re

# The detector weighs its guess by a site's country. This one settles a lone `é` or `µ` as Western.
_WESTERN_SITE = "http://example.de"
# As Python and Ruby declare it, on one of the first two lines.
_DECLARATION = r"(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)"
_SNIFFED_BYTES = 8192


def decode_text(data: bytes, charset: str | None = None) -> str:
    """The text with no byte-order mark and with `\\n` for every line end.

    `charset` is what a web page declares. Firefox's detector knows neither UTF-16 nor UTF-32,
    which the standard library tells apart.
    """
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, errors="replace")
    if encoding == "utf-8" and (charset or _is_mostly_broken(text)):
        from frostwork.encoding import autodetect_encoding, codec_name

        declared = re.match(_DECLARATION, text)
        named = codec_name(charset or (declared[1] if declared else "utf-8"))
        if not charset and named in (None, "utf-8"):
            named = codec_name(autodetect_encoding(data, url=_WESTERN_SITE))
        text = data.decode(named or encoding, errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_mostly_broken(text: str) -> bool:
    """No detector takes a file with one stray byte for UTF-8, and then all its text is garbled."""
    broken = text.count("\ufffd")
    return broken > 0 and len(text) - len(text.encode("ascii", errors="ignore")) <= 2 * broken


def is_binary(data: bytes) -> bool:
    head = data[:_SNIFFED_BYTES]
    if b"\0" not in head:
        return False
    # The last character may be cut in two.
    is_wide = not json.detect_encoding(head).startswith("utf-8")
    return not is_wide or bool(re.search("[\0-\x08]|\ufffd.", decode_text(head)))
