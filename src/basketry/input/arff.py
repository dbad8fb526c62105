"""Weka's ARFF files, with dense or sparse rows."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from basketry._native import arrays, encode
from basketry.errors import InputError
from basketry.input.cells import QUOTED
from basketry.input.column import Column
from basketry.input.files import File
from basketry.input.names import clean, show
from basketry.input.numbers import parse
from basketry.input.rows import row_of_each
from basketry.input.table import CellTable

_TOKEN = re.compile(rf"""{QUOTED}|%.*|[{{}},]|[^\s,{{}}%'"][^\s,{{}}%]*+|['"].*""")
_NEED_TOKENS = "'\"%{ \t"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")


class Attribute(NamedTuple):
    name: str
    kind: str
    declared: tuple[str, ...]

    @property
    def omitted(self) -> Any:
        """What a sparse row means by leaving the attribute out."""
        return 0.0 if self.kind in _NUMERIC else self.declared[0] if len(self.declared) > 1 else None


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1][0] == "%":
        tokens.pop()
    if tokens and tokens[-1][0] in "'\"" and not re.fullmatch(QUOTED, tokens[-1]):
        raise ValueError("a quote is never closed")
    return tokens


def _unquote(token: str) -> str:
    if token[0] in "'\"":
        token = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return clean(token)


def _attribute(tokens: list[str]) -> Attribute:
    if len(tokens) > 3 and tokens[2] == "{" and tokens[-1] == "}":
        return Attribute(_unquote(tokens[1]), "nominal", tuple(_unquote(t) for t in tokens[3:-1] if t != ","))
    if len(tokens) > 2 and tokens[2].lower() in (*_NUMERIC, "string", "date"):
        return Attribute(_unquote(tokens[1]), tokens[2].lower(), ())
    raise ValueError("an attribute needs a name, then numeric, string, date or its values in braces")


class _Parser:
    def __init__(self, text: str) -> None:
        self.lines = enumerate(text.split("\n"), 1)
        self.line = 0
        self.attributes: list[Attribute] = []
        self.row_lines: list[int] = []
        self.sparse_rows: list[int] = []
        self.sparse_positions: list[int] = []

    def read_header(self) -> None:
        for number, text in self.lines:
            self.line = number
            keyword = text.lstrip()[:10].lower()
            if keyword.startswith("@data"):
                return
            if keyword == "@attribute":
                self.attributes.append(_attribute(_tokens(text)))
            elif keyword and not keyword.startswith(("@relation", "%")):
                raise ValueError("only @relation, @attribute and % comments may come before @data")
        raise ValueError("there is no @data line")

    def rows(self) -> Iterator[list[str]]:
        for number, text in self.lines:
            self.line = number
            if any(map(text.__contains__, _NEED_TOKENS)):
                cells = [token for token in _tokens(text) if token != ","]
            else:
                cells = text.rstrip(",").split(",") if text.strip(",") else []
            if not cells:
                continue
            if len(cells) > 3 and cells[-3] == "{" and cells[-1] == "}":
                if parse(cells[-2]) != 1:
                    raise ValueError("the row has a weight, and baskets are counted without weights")
                del cells[-3:]
            if cells[0] == "{":
                cells = self._sparse_cells(cells)
            elif len(cells) != len(self.attributes):
                raise ValueError(
                    f"there are {len(cells)} values for {len(self.attributes)} attributes; write ? for a "
                    "missing value and quote one that has spaces"
                )
            self.row_lines.append(self.line)
            yield cells

    def _sparse_cells(self, tokens: list[str]) -> list[str]:
        positions = [int(token) if token.isdecimal() and len(token) < 10 else -1 for token in tokens[1:-1:2]]
        is_known = all(0 <= position < len(self.attributes) for position in positions)
        if tokens[-1] != "}" or len(tokens) % 2 or not is_known or len(set(positions)) < len(positions):
            raise ValueError(
                f"a sparse row is {{index value, ...}} with distinct indices "
                f"from 0 to {len(self.attributes) - 1}"
            )
        self.sparse_rows.append(len(self.row_lines))
        self.sparse_positions += positions
        return tokens[2:-1:2]


class ArffTable(CellTable):
    implied_layout = "table"
    is_text = False

    def __init__(self, file: File) -> None:
        parser = _Parser(file.text)
        try:
            parser.read_header()
            offsets, codes, tokens, _ = encode.flatten(parser.rows(), numbered=True)
        except ValueError as error:
            raise InputError(f"Line {parser.line:,} of {file.name} is not valid ARFF: {error}.") from None
        self.source, self.attributes = file.name, parser.attributes
        self.bare_columns = frozenset(i for i, one in enumerate(self.attributes) if len(one.declared) == 1)
        self.is_sparse = np.zeros(len(parser.row_lines), bool)
        self.is_sparse[parser.sparse_rows] = True
        cells = Column(tokens, codes)
        if not parser.sparse_rows:
            cells = cells.map(lambda token: None if token == "?" else token)
        offsets, kept, positions = arrays.filled(offsets, cells.codes)
        rows = row_of_each(offsets)
        positions[self.is_sparse[rows]] = parser.sparse_positions
        names = [attribute.name for attribute in self.attributes]
        super().__init__(names, np.array(parser.row_lines), rows, positions, Column(cells.values, kept))

    def load(self, index: int) -> Column:
        attribute, tokens = self.attributes[index], super().load(index)
        column = tokens.map(lambda token: None if token == "?" else _unquote(token))
        allowed = set(attribute.declared)
        for code, value in enumerate(column.values):
            if attribute.kind == "nominal" and value not in allowed:
                raise InputError(
                    f"{value!r:.60} on {self.place(column.first_row(code))} is not a declared value of "
                    f"{attribute.name!r}, which takes {show(attribute.declared)}."
                )
            if attribute.kind in _NUMERIC and parse(value) is None:
                raise InputError(
                    f"{value!r:.60} on {self.place(column.first_row(code))} is not a number, "
                    f"as {attribute.name!r} needs."
                )
        if attribute.kind in _NUMERIC:
            column = column.map(parse)
        if attribute.omitted is None or not self.is_sparse.any():
            return column
        assert column.rows is not None
        rows = column.rows
        if not self.is_sparse.all():
            rows = np.union1d(rows, np.flatnonzero(~self.is_sparse)).astype(np.int32)
        stored = column.stored if rows is column.rows else column.codes[rows]
        return Column(column.values, stored).spread(rows, len(self), attribute.omitted)
