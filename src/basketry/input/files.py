"""A file's bytes, format and text."""

import io
import os
import re
import stat
import sys
from functools import cached_property
from importlib import import_module
from typing import Any, BinaryIO

from basketry._native.core import default_memory_limit
from basketry.errors import InputError

SAMPLE_BYTES = 1 << 16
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
_BEYOND_ASCII = bytes(range(128, 256))


def _compression(start: bytes) -> str | None:
    return next((name for mark, name in _COMPRESSIONS.items() if re.match(mark, start)), None)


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
    def size_on_disk(self) -> int | None:
        """For a large plain file, which may be read piece by piece. Any other is read once, as `data`."""
        if self.path == "-" or hasattr(self.path, "read"):
            return None
        status = os.stat(os.path.expanduser(self.path))
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{self.name} is a folder. Name a file in it.")
        if not stat.S_ISREG(status.st_mode) or status.st_size <= SAMPLE_BYTES:
            return None
        with self._open_path() as stream:
            return None if _compression(stream.read(16)) else status.st_size

    @property
    def size(self) -> int:
        return self.size_on_disk or len(self.data)

    def _open_path(self) -> BinaryIO:
        return open(os.path.expanduser(self.path), "rb")

    def open(self) -> BinaryIO:
        """A stream of `data`."""
        return self._open_path() if self.size_on_disk else io.BytesIO(self.data)

    def _read(self, start: int, size: int) -> bytes:
        with self.open() as stream:
            stream.seek(start)
            data = stream.read(size)
        if len(data) < min(size, self.size - start):
            raise InputError(f"{self.name} shrank while it was read. Try again once it is written.")
        return data

    @cached_property
    def start(self) -> bytes:
        """The first bytes of `data`, short of a character that might be cut."""
        start = self._read(0, SAMPLE_BYTES)
        return start if len(start) == self.size else start.rstrip(_BEYOND_ASCII)

    @cached_property
    def end(self) -> bytes:
        return self._read(max(self.size - SAMPLE_BYTES, 0), SAMPLE_BYTES)

    @cached_property
    def data(self) -> bytes:
        """The bytes, decompressed."""
        if size := self.size_on_disk:
            self._check_size(size, default_memory_limit())
            return self._read(0, size)
        if self.path == "-" or hasattr(self.path, "read"):
            data = self._read_all(sys.stdin.buffer if self.path == "-" else self.path)
        else:
            with self._open_path() as stream:
                data = self._read_all(stream)
        compression = _compression(data)
        try:
            return data if compression is None else self._decompress(data, compression)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each library has its own kinds
            raise InputError(f"{self.name} is a damaged {compression} file: {error}.") from None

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
        if self.start.startswith((b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return "parquet" if self.start.startswith(b"PAR1") else "xlsx"
        named = _EXTENSIONS.get(_PACKED_SUFFIX.sub("", self._file_name.lower()).rpartition(".")[2])
        if named is not None and (named != "fimi" or self.sep is None):
            return named
        start = self.ascii_based.start.decode("utf-8-sig", "ignore").replace("\r", "\n")
        if self.sep is None and re.search(r"^[ \t]*@attribute\s", start, re.IGNORECASE | re.MULTILINE):
            return "arff"
        if self.sep is None and re.match(r'\s*(\{\s*"|\[\s*["\d\[\]{])', start):
            return "jsonl"
        return "fimi" if self.sep is None and " " in start and not re.search(r"[^0-9\s]", start) else "csv"

    def decode(self, data: bytes) -> str:
        if self.encoding is None and data.isascii():
            return data.decode()
        if self.encoding is None:
            from bs4 import UnicodeDammit

            decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
            if decoded.contains_replacement_characters:
                raise InputError(
                    f"{self.name} is not text in UTF-8 or Windows-1252. Give its ", {"encoding": ...}, "."
                )
            return decoded.unicode_markup or ""
        try:
            return data.decode(self.encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"{self.name} cannot be read with ", {"encoding": self.encoding}, f": {error}."
            ) from None

    def not_text(self) -> InputError:
        return InputError(f"{self.name} is not text. If it is UTF-16, pass ", {"encoding": "utf-16-le"}, ".")

    @cached_property
    def text(self) -> str:
        """Every line ends in a line feed alone."""
        text = self.decode(self.data).removesuffix("\x1a")
        if "\0" in text:
            raise self.not_text()
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def with_data(self, data: bytes) -> "File":
        """This file as if it held other text, in UTF-8."""
        other = File(self.path, self.sep, "utf-8", self.header)
        other.size_on_disk, other.data = None, data
        return other

    @property
    def ascii_based(self) -> "File":
        """This file in an encoding that leaves ASCII as it is, so it can be cut up before it is decoded."""
        return self if b"\0" not in self.start and self.encoding is None else self._in_utf8

    @cached_property
    def _in_utf8(self) -> "File":
        return self.with_data(self.text.encode(errors="replace"))
