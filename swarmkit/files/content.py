"""A file's content, unpacked and decoded. It is streamed anew for each pass, and never held."""

import bz2
import codecs
import contextlib
import functools
import gzip
import io
import itertools
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from swarmkit.core.wording import listing

BLOCK = 2**22  # bytes
ZIP = b"PK\x03\x04"
_COMPRESSED = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
_DAMAGED = EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile
# A table has too little prose to tell more code pages apart: given all, French reads as Czech.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251"
_SNIFFED = 2**23  # bytes
# Runs of cells in plain ASCII. They say nothing of an encoding, but would sway chardet.
_PLAIN_CELLS = re.compile(rb"[\d.,;\s][ -~\t\r\n]*[\d.,;\s]")


class Content:
    """Of a path, or of standard input for `-`. Only a pipe is kept in memory."""

    def __init__(self, source: str | os.PathLike[str]) -> None:
        self._path, self._piped = Path(source).absolute(), None
        if source == "-":
            self._piped = sys.stdin.buffer.read()
        elif self._path.is_file():
            self._version = _version(self._path)
        elif self._path.is_dir():
            raise ValueError("it is a folder, not a file")
        elif self._path.exists():
            self._piped = self._path.read_bytes()
        else:
            raise ValueError("there is no such file")

    def read(self, size: int = -1) -> bytes:
        with self._open() as stream:
            return stream.read(size)

    def encoding(self) -> str:
        """As its first 8 MB that are not all ASCII show it."""
        import chardet

        with self._open() as stream:
            chunks = iter(functools.partial(stream.read, _SNIFFED), b"")
            telling = next(itertools.filterfalse(bytes.isascii, chunks), None) or self.read(BLOCK)
        words = _PLAIN_CELLS.sub(b" a ", telling)
        found = chardet.detect(
            words,
            max_bytes=len(words) + (1 if len(telling) < _SNIFFED else -1),  # −1: it was cut short
            include_encodings=_ENCODINGS.split(),
            compat_names=False,
        )["encoding"]
        return "utf-8" if found is None or found == "ascii" else found

    def size(self) -> int:
        """In bytes, before any unpacking."""
        return self._version[0] if self._piped is None else len(self._piped)

    def blocks(self, encoding: str, size: int = BLOCK) -> Iterator[bytes]:
        """The text as UTF-8 without a byte order mark, in whole lines of about `size` bytes."""
        with self._open() as stream:
            chunks = iter(functools.partial(stream.read, size), b"")
            try:
                blocks = _whole_lines(codecs.iterdecode(chunks, encoding))
                yield next(blocks).removeprefix(codecs.BOM_UTF8)
                yield from blocks
            except LookupError as error:
                raise ValueError(f"{encoding!r} is not the name of a text encoding") from error
            except UnicodeError as error:
                raise ValueError(f"it is not {encoding} text: give its `encoding`") from error

    @contextlib.contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        with (
            self._path.open("rb") if self._piped is None else io.BytesIO(self._piped) as stream,
            _unpacked(stream) as unpacked,
        ):
            self._require_unchanged()
            yield unpacked
        self._require_unchanged()

    def _require_unchanged(self) -> None:
        if self._piped is None and _version(self._path) != self._version:
            raise ValueError(f"{self._path.name} changed while it was being clustered")


def lines_of(blocks: Iterable[bytes]) -> Iterator[str]:
    for block in blocks:
        yield from io.TextIOWrapper(io.BytesIO(block), "utf-8", newline="")


def _whole_lines(texts: Iterable[str]) -> Iterator[bytes]:
    """Each text up to its last line end, with what the one before left over."""
    rest = b""
    for text in map(str.encode, texts):
        if end := max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1)) + 1:  # a last CR may await a LF
            yield rest + memoryview(text)[:end]
            rest = b""
        rest += text[end:]
    yield rest


def _version(path: Path) -> tuple[int, int]:
    return (status := path.stat()).st_size, status.st_mtime_ns


@contextlib.contextmanager
def _unpacked(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """The content of a compressed file, or of a zip archive of one file that is not a workbook."""
    start = stream.read(10)
    stream.seek(0)
    module = next((each for magic, each in _COMPRESSED.items() if re.match(magic, start)), None)
    if not (module or start.startswith(ZIP)):
        yield stream
        return
    try:
        yield module.open(stream) if module else _only_member(stream)
    except _DAMAGED as error:
        raise ValueError(f"it is a compressed file that cannot be unpacked ({error})") from error


def _only_member(stream: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(stream)
    names = [name for name in archive.namelist() if not re.search(r"(^|/)(__MACOSX|\.|$)", name)]
    if {"[Content_Types].xml", "mimetype"} & set(names):  # a workbook
        stream.seek(0)
        return stream
    if len(names) != 1:
        raise ValueError(f"it holds {len(names)} files ({listing(names, 5)}): unpack one")
    return archive.open(names[0])
