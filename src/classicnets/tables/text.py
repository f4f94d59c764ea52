"""A file's bytes as text, whole or in pieces of whole lines."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from classicnets.tables.table import Options

SAMPLE_BYTES = 2**20


def read_pieces(path: Path, options: Options, size: int | None) -> Iterator[bytes]:
    """The file as UTF-8 with plain line ends, in pieces of about `size` bytes or in one."""
    not_text = ValueError(
        f"{path.name} holds bytes that are not text in UTF-8, UTF-16 or Windows-1252. "
        "Save it as UTF-8, or pass --encoding."
    )
    if not (encoding := options.encoding or _find_encoding(path, options, size)):
        raise not_text
    try:
        with path.open(encoding=encoding) as file:
            text = file.read(size).removeprefix("\ufeff")
            while text := text + file.readline():
                if "\0" in text:
                    raise not_text
                piece, text = text.encode(), file.read(size)
                yield piece
    except (LookupError, UnicodeError) as error:
        if options.encoding:
            raise ValueError(f"{path.name} cannot be read as {encoding}: {error}.") from error
        raise not_text from error


def beyond_ascii(path: Path, size: int | None = SAMPLE_BYTES) -> bytes:
    """The file's first stretch of lines that is more than ASCII, or nothing if none is."""
    with path.open("rb") as file:
        while data := file.read(size):
            if b"\0" in data:  # UTF-16, whose characters a line feed's byte would cut in two
                return data
            data += file.readline(SAMPLE_BYTES)
            if not data.removeprefix(codecs.BOM_UTF8).isascii():
                return data
    return b""


def _find_encoding(path: Path, options: Options, size: int | None) -> str | None:
    if not (data := beyond_ascii(path, size and SAMPLE_BYTES)):
        return "utf_8"
    likely = ["utf_8", "utf_16", options.earlier.get("encoding") or "cp1252"]
    matches = charset_normalizer.from_bytes(data, cp_isolation=likely, threshold=1.0)
    # The library ranks by how natural the text looks, and can prefer KÃ¶ln to Köln.
    match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)
    return None if match is None else match.encoding
