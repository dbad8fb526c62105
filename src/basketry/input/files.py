"""A file's bytes, format and text."""

import io
import os
import re
import sys
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from basketry._native.core import default_memory_limit
from basketry.errors import InputError

FORMATS = ("csv", "tsv", "parquet", "jsonl", "xlsx", "fimi", "arff")

_EXTENSIONS = {
    **{name: name for name in FORMATS},
    **{"tab": "tsv", "pq": "parquet", "ndjson": "jsonl", "json": "jsonl", "dat": "fimi"},
    **dict.fromkeys(["xls", "xlsm", "xlsb", "ods"], "xlsx"),
}
_COMPRESSIONS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh\d(1AY&SY|\x17rE8P)": "bz2",
    rb"\xfd7zXZ\0": "lzma",
    rb"\x28\xb5\x2f\xfd": "zstd",
    rb"PK\x03\x04": "zip",
}
_PACKED_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst|zip)$")
_BYTES_PER_READ = 1 << 22
_LINE_END = re.compile(r"\r\n?")


class File:
    """A path, an open file, or "-" for standard input, with the options for reading it."""

    def __init__(
        self,
        path: Any,
        sep: str | None = None,
        encoding: str | None = None,
        header: bool | int | None = None,
        sheet: str | int | None = None,
        format: str | None = None,
    ) -> None:
        sep = "\t" if sep in ("\\t", "tab") else sep
        if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n'):
            raise InputError({"sep": ...}, " must be one character, such as ';'.")
        if (
            header is not None
            and not isinstance(header, bool)
            and not (isinstance(header, int) and header > 0)
        ):
            raise InputError(
                {"header": ...}, " takes True, False or the number of the header's line, from 1."
            )
        if format is not None and format not in FORMATS:
            raise InputError({"format": format}, f" is unknown. Choose from {', '.join(FORMATS)}.")
        self.path, self.sep, self.encoding, self.header, self.sheet = path, sep, encoding, header, sheet
        self._format = format
        self._file_name = str(getattr(path, "name", "") if hasattr(path, "read") else os.fspath(path))
        self.name = (
            "standard input" if path == "-" else repr(self._file_name) if self._file_name else "the file"
        )

    @cached_property
    def data(self) -> bytes:
        return self.view.obj if isinstance(self.view.obj, bytes) else self.view.tobytes()

    @cached_property
    def view(self) -> memoryview:
        """The bytes, decompressed."""
        view = self._read()
        compression = next((name for mark, name in _COMPRESSIONS.items() if re.match(mark, view[:16])), None)
        if compression is None:
            return view
        try:
            return memoryview(self._decompress(view.tobytes(), compression))
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each library has its own kinds
            raise InputError(f"{self.name} is a damaged {compression} file: {error}.") from None

    def _read(self) -> memoryview:
        if self.path == "-" or hasattr(self.path, "read"):
            return memoryview(self._read_all(sys.stdin.buffer if self.path == "-" else self.path))
        path = os.path.expanduser(self.path)
        if os.path.isdir(path):
            raise InputError(f"{self.name} is a folder. Name a file in it.")
        with open(path, "rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            if size < _BYTES_PER_READ:
                return memoryview(self._read_all(stream))
            self._check_size(size, default_memory_limit())
            # A mapped file kills the process if it shrinks. NumPy's huge pages make a copy nearly as quick.
            view, end = np.empty(size, np.uint8).data, 0
            while n_read := stream.readinto(view[end : end + _BYTES_PER_READ]):
                end += n_read
            if end < size:
                raise InputError(f"{self.name} shrank while it was read. Try again once it is written.")
            return view

    def _check_size(self, size: int, limit: int) -> None:
        if size > limit:
            raise InputError(f"{self.name} holds over {limit / 1e6:,.0f} MB, half the free memory.")

    def _read_all(self, stream: Any) -> bytes:
        parts: list[bytes] = []
        size, limit = 0, default_memory_limit()
        while part := stream.read(_BYTES_PER_READ):
            if isinstance(part, str):
                part, self.encoding = part.encode(errors="replace"), "utf-8"
            parts.append(part)
            size += len(part)
            self._check_size(size, limit)
        return b"".join(parts)

    def _decompress(self, data: bytes, compression: str) -> bytes:
        if compression == "zstd":
            import pyarrow as pa

            return self._read_all(pa.CompressedInputStream(pa.BufferReader(data), "zstd"))
        if compression != "zip":
            return self._read_all(import_module(compression).open(io.BytesIO(data)))
        archive = import_module("zipfile").ZipFile(io.BytesIO(data))
        names = [
            name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")
        ]
        if "[Content_Types].xml" in names or "mimetype" in names:
            return data
        if len(names) != 1:
            raise InputError(f"{self.name} holds {len(names)} files. Unpack it and name one.")
        self._file_name = names[0]
        return self._read_all(archive.open(names[0]))

    @cached_property
    def format(self) -> str:
        if self._format:
            return self._format
        mark = self.view[:8].tobytes()
        if mark.startswith((b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return "parquet" if mark.startswith(b"PAR1") else "xlsx"
        named = _EXTENSIONS.get(_PACKED_SUFFIX.sub("", self._file_name.lower()).rpartition(".")[2])
        if named is not None and (named != "fimi" or self.sep is None):
            return named
        start = self.head(1 << 16)
        if self.sep is None and re.search(r"^[ \t]*@attribute\s", start, re.IGNORECASE | re.MULTILINE):
            return "arff"
        if self.sep is None and re.match(r'\s*(\{\s*"|\[\s*["\d\[\]{])', start):
            return "jsonl"
        return "fimi" if self.sep is None and " " in start and not re.search(r"[^0-9\s]", start) else "csv"

    @cached_property
    def utf8(self) -> bytes:
        """The text in UTF-8 with its own line ends. The parsers that are fastest take this form."""
        if self.encoding is None and self.data.isascii() and b"\0" not in self.data:
            return self.data.removesuffix(b"\x1a")
        if self.encoding is None:
            from bs4 import UnicodeDammit

            text = UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        else:
            try:
                text = self.data.decode(self.encoding).removeprefix("\ufeff")
            except (LookupError, UnicodeError) as error:
                raise InputError(
                    f"{self.name} cannot be read with ", {"encoding": self.encoding}, f": {error}."
                ) from None
        if "\0" in text:
            raise InputError(
                f"{self.name} is not text. If it is UTF-16, pass ", {"encoding": "utf-16-le"}, "."
            )
        return text.removesuffix("\x1a").encode(errors="replace")

    def part(self, data: bytes, encoding: str | None) -> "File":
        """Some of this file's text, to be read as a file of its own."""
        part = File(self.path, self.sep, encoding, format=self.format)
        part.view = memoryview(data)
        return part

    def head(self, n_bytes: int) -> str:
        """The start of `text`."""
        return _LINE_END.sub("\n", self.utf8[:n_bytes].decode(errors="ignore"))

    @cached_property
    def text(self) -> str:
        """Every line ends in a line feed alone."""
        return self.utf8.decode().replace("\r\n", "\n").replace("\r", "\n")
