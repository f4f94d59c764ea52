"""A file's bytes as text, whole or in pieces of whole lines."""

from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from classicnets.tables.table import Options


def read_pieces(path: Path, options: Options, size: int | None) -> Iterator[bytes]:
    """The file as UTF-8 with plain line ends, in pieces of about `size` bytes or in one."""
    not_text = ValueError(
        f"{path.name} holds bytes that are not text in UTF-8. Save it as UTF-8, or pass --encoding."
    )
    if not (encoding := options.encoding or _encoding(path, options, size)):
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


def _encoding(path: Path, options: Options, size: int | None) -> str | None:
    """The first of the likely encodings in which the first piece can be read."""
    with path.open("rb") as file:
        data = file.read(size)
        data += (rest := file.readline(size))
    match = charset_normalizer.from_bytes(
        data[: len(data) // 2 * 2] if rest else data,  # In UTF-16, a line feed is two bytes.
        cp_isolation=["utf_8", "utf_16", options.earlier.get("encoding") or "cp1252"],
        # Given a sample to judge by how natural it looks, the library can prefer KÃ¶ln to Köln.
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    return None if match is None else match.encoding
