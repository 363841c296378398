"""Decoding text files."""

import codecs

from charset_normalizer import from_bytes

from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.tabular.options import build_file_error

# What spreadsheets save: CSV UTF-8, Unicode text, and plain CSV on a Western Windows.
DEFAULT_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode_text(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text of `data`, and the name of the codec that writes it back identically."""
    try:
        encodings = [codecs.lookup(encoding).name.removesuffix("-sig")] if encoding else None
    except LookupError, ValueError:
        message = f"{str(encoding)[:40]!r} is unknown; use a name such as utf-8 or cp1250"
        raise InputError(build_error_detail("encoding", message)) from None
    # With a sample of one byte the first valid encoding wins, not the most plausible one.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=10,
        cp_isolation=encodings or DEFAULT_ENCODINGS,
        preemptive_behaviour=False,
        enable_fallback=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        expected = encoding or "UTF-8, UTF-16 or Windows-1252; set encoding if it has another"
        raise build_file_error(f"the file is neither a workbook nor text in {expected}")
    codec = codecs.lookup(match.encoding).name
    return text, "utf-8-sig" if (codec, match.bom) == ("utf-8", True) else codec
