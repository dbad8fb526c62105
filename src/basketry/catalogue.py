"""The items of a data set: their labels and, for a table, the columns and bins that they come from."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native.encode import look_up
from basketry.errors import InputError
from basketry.input.names import as_text, match_name, suggest

_INT64 = np.dtype(np.int64)
_NOTHING: MappingProxyType[Any, Any] = MappingProxyType({})


class Catalogue:
    """An item's code is its position in `labels`. Immutable.

    `columns` has each item's source column, or is None unless the data was a table. `integers` has the labels
    as an array where they arrived as one, which spares making a Python object for each. `aliases` has the
    code of each item by the text that `label=` replaced, and `folds_case` says that `fold_case` was given.
    """

    def __init__(
        self,
        labels: Sequence[Any] | NDArray[Any],
        columns: Iterable[Any] | None = None,
        bins: Mapping[Any, Sequence[float]] | None = None,
        column_order: Iterable[Any] = (),
        aliases: Mapping[str, int] | None = None,
        folds_case: bool = False,
    ) -> None:
        self.aliases, self._folds_case = MappingProxyType(dict(aliases)) if aliases else _NOTHING, folds_case
        self._column_order = tuple(column_order)
        self._labels = labels if isinstance(labels, np.ndarray) else tuple(labels)
        self.integers = labels if isinstance(labels, np.ndarray) and labels.dtype == _INT64 else None
        self.columns = None if columns is None else tuple(columns)
        self.bins = (
            MappingProxyType({name: tuple(edges) for name, edges in bins.items()}) if bins else _NOTHING
        )

    def __len__(self) -> int:
        return len(self._labels)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Catalogue):
            return NotImplemented
        return (self.labels, self.columns, self.bins) == (other.labels, other.columns, other.bins)

    def __hash__(self) -> int:
        return hash(self.labels)

    def __reduce__(self) -> tuple[Any, ...]:
        return Catalogue, (self._labels, *self._besides_labels())

    def _besides_labels(self) -> tuple[Any, ...]:
        return self.columns, dict(self.bins), self._column_order, dict(self.aliases), self._folds_case

    @cached_property
    def labels(self) -> tuple[Any, ...]:
        return tuple(self._labels.tolist()) if isinstance(self._labels, np.ndarray) else self._labels

    @cached_property
    def code_of(self) -> dict[Any, int]:
        return dict(zip(self.labels, range(len(self)), strict=True))

    @cached_property
    def column_codes(self) -> dict[Any, list[int]]:
        """The codes of each source column's items, in the order of the table's columns."""
        found: dict[Any, list[int]] = {column: [] for column in self._column_order}
        for code, column in enumerate(self.columns or ()):
            found.setdefault(column, []).append(code)
        return {column: codes for column, codes in found.items() if codes}

    def _spelling(self, label: Any) -> str:
        text = as_text(label)
        return text.casefold() if self._folds_case else text

    @cached_property
    def _code_of_spelling(self) -> dict[str, int | None]:
        """None where several items are spelt alike."""
        found: dict[str, int | None] = {}
        for code, label in enumerate(self.labels):
            spelling = self._spelling(label)
            found[spelling] = None if spelling in found else code
        return {self._spelling(alias): code for alias, code in self.aliases.items()} | found

    def find(self, label: Any) -> int | None:
        """The code of an item in new data, where the text "39" may have become a number, or the reverse."""
        code = self.code_of.get(label)
        if code is None and isinstance(label, str | int | float | np.number) and label == label:
            return self._code_of_spelling.get(self._spelling(label))
        return code

    def find_all(self, other: "Catalogue") -> list[int | None]:
        """`find` for each item of `other`. Aliases go first: an item's name can differ between files."""
        found = list(map(self.find, other.labels))
        if self.aliases and other.aliases:
            found = [None] * len(other)
        for alias, at in other.aliases.items():
            if (code := self.aliases.get(alias, self.find(alias))) is not None:
                found[at] = code
        return found

    def codes(self, labels: Any) -> list[int]:
        """The distinct codes of some labels, in the order given. A bare label is one, and None is none."""
        return list(dict.fromkeys(self._code(label, ()) for label in self._several(labels)))

    def side_codes(self, labels_or_columns: Any) -> list[int]:
        """As `codes`, but the name of a table's column stands for all its items."""
        codes: list[int] = []
        for name in self._several(labels_or_columns):
            column = None if self._has(name) else match_name(name, self.column_codes)
            codes += [self._code(name, self.column_codes)] if column is None else self.column_codes[column]
        return list(dict.fromkeys(codes))

    def encode(self, baskets: Any) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
        """Offsets and codes of new baskets, one row for each. Unknown items are left out and repeats are not.

        Takes what `Transactions` takes without options and, for a table, dicts or a frame of raw values.
        """
        if isinstance(baskets, list | tuple) and not (baskets and isinstance(baskets[0], Mapping)):
            try:
                return look_up(baskets, self.code_of, self.find)
            except TypeError as error:
                raise InputError(f"A basket holds something that cannot be an item ({error}).") from None
        from basketry.input.new_rows import encode_new

        return encode_new(self, baskets)

    def encode_rows(self, rows: Any) -> tuple[NDArray[np.int64], NDArray[np.uint32], NDArray[np.bool_]]:
        """As `encode` for a table's raw rows, and which of `column_codes` each row gave a value for."""
        from basketry.input.new_rows import encode_table_rows

        return encode_table_rows(self, rows)

    def with_labels(self, labels: Iterable[Any]) -> "Catalogue":
        return Catalogue(tuple(labels), *self._besides_labels())

    def to_state(self) -> dict[str, Any]:
        """What `from_state` needs, as data that JSON can hold."""
        from basketry.input.label_state import to_json

        return {
            "labels": [to_json(label) for label in self.labels],
            "columns": None if self.columns is None else [to_json(column) for column in self.columns],
            "bins": [[to_json(name), [to_json(edge) for edge in edges]] for name, edges in self.bins.items()],
            "column_order": [to_json(column) for column in self._column_order],
            "aliases": dict(self.aliases),
            "folds_case": self._folds_case,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Catalogue":
        from basketry.input.label_state import from_json

        if state["columns"] is not None and len(state["columns"]) != len(state["labels"]):
            raise ValueError("the catalogue's columns do not match its labels")
        aliases = dict(state.get("aliases", {}))
        if not all(type(code) is int and 0 <= code < len(state["labels"]) for code in aliases.values()):
            raise ValueError("an alias in the catalogue names no item")
        return cls(
            [from_json(label) for label in state["labels"]],
            None if state["columns"] is None else map(from_json, state["columns"]),
            {from_json(name): [from_json(edge) for edge in edges] for name, edges in state["bins"]},
            map(from_json, state.get("column_order", ())),
            aliases,
            bool(state.get("folds_case")),
        )

    def _has(self, label: Any) -> bool:
        try:
            return isinstance(label, Hashable) and label in self.code_of
        except TypeError:
            return False

    def _several(self, labels: Any) -> Iterable[Any]:
        if labels is None:
            return ()
        if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
            return (labels,)
        return (labels,) if isinstance(labels, tuple | frozenset) and labels and self._has(labels) else labels

    def _code(self, label: Any, columns: Iterable[Any]) -> int:
        if self._has(label):
            return self.code_of[label]
        if self.aliases and as_text(label) in self.aliases:
            return self.aliases[as_text(label)]
        noun = "item or column" if columns else "item"
        raise InputError(f"There is no {noun} {label!r}.{suggest(label, [*columns, *self.labels])}")
