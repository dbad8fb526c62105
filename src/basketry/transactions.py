"""Baskets ready for mining, from data in memory or from a file."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry._native.core import Baskets, Context
from basketry.catalogue import Catalogue
from basketry.errors import InputError, ResultTooLarge
from basketry.input.allowance import allowance, too_large
from basketry.input.names import is_path
from basketry.input.rows import Rows, take_rows

_BASKETS_PER_STEP = 4096


def _encode(rows: Rows, n_items: int, item_of_code: NDArray[np.uint32]) -> Baskets:
    try:
        return Baskets(Context(*allowance.get()), rows.offsets, rows.codes, n_items, item_of_code)
    except ResultTooLarge as error:
        raise too_large(error) from None


class Transactions:
    """Immutable baskets of items.

    `data` is a list of baskets, a data frame, an Arrow table, a NumPy array or a SciPy sparse matrix.

    `layout` is one of these, and is inferred where it is certain:

    - "baskets": one basket per list or row. `item` names a column of lists, or of text to cut at `item_sep`.
    - "long": one row per item, with the columns `basket`, `item` and optionally `quantity` and `label`.
    - "onehot": one column per item, chosen by `columns` or `exclude`.
    - "table": each cell becomes `column=value`. It takes `columns`, `exclude`, `bins` and `decimal`.

    `fold_case=True` merges labels that differ only in letter case.
    """

    __slots__ = ("_catalogue", "_dropped", "_encoded")
    _catalogue: Catalogue
    _dropped: dict[str, int]
    _encoded: Baskets

    def __init__(
        self,
        data: Any,
        *,
        layout: str | None = None,
        basket: Any = None,
        item: Any = None,
        quantity: Any = None,
        label: Any = None,
        columns: Any = None,
        exclude: Any = None,
        bins: Any = None,
        item_sep: str | None = None,
        decimal: str | None = None,
        fold_case: bool = False,
    ) -> None:
        options = (layout, basket, item, quantity, label, columns, exclude, bins, item_sep, decimal)
        is_plain = not fold_case and all(option is None for option in options)
        if is_plain and type(data) in (list, tuple):
            self._fill(Rows.from_lists(data))
        elif is_plain and isinstance(data, Transactions):
            self._encoded, self._catalogue, self._dropped = data.encoded, data.catalogue, data.dropped
        else:
            from basketry.input.options import Layout
            from basketry.input.sources import rows_of

            self._fill(rows_of(data, Layout(*options, fold_case)))

    def _fill(self, rows: Rows) -> None:
        labels, item_of_code = rows.order_items()
        columns = map(rows.columns.get, labels) if rows.columns else None
        column_order = dict.fromkeys(rows.columns.values()) if rows.columns else ()
        aliases = _alias_codes(rows, labels) if rows.aliases else None
        self._catalogue = Catalogue(labels, columns, rows.bins, column_order, aliases, rows.folds_case)
        self._encoded = _encode(rows, len(labels), item_of_code)
        self._dropped = rows.dropped

    @classmethod
    def from_rows(cls, rows: Rows) -> "Transactions":
        made = cls.__new__(cls)
        made._fill(rows)
        return made

    @classmethod
    def from_encoded(
        cls, encoded: Baskets, catalogue: Catalogue, dropped: Mapping[str, int] | None = None
    ) -> "Transactions":
        made = cls.__new__(cls)
        made._encoded, made._catalogue, made._dropped = encoded, catalogue, dict(dropped or {})
        return made

    @property
    def catalogue(self) -> Catalogue:
        return self._catalogue

    @property
    def encoded(self) -> Baskets:
        """The baskets as codes of the catalogue."""
        return self._encoded

    @property
    def items(self) -> tuple[Any, ...]:
        """The labels: sorted where they can be compared, else in order of first appearance."""
        return self._catalogue.labels

    @property
    def dropped(self) -> dict[str, int]:
        """How much was left out, by reason."""
        return dict(self._dropped)

    @property
    def bins(self) -> dict[Any, list[float]]:
        """The edges of each binned column, in the form that `bins=` takes."""
        return {name: list(edges) for name, edges in self._catalogue.bins.items()}

    def item_counts(self, top: int | None = None) -> dict[Any, int]:
        """The number of baskets that hold each item, or each of the `top` commonest, commonest first."""
        counts = self._encoded.item_counts().astype(np.int64)
        return {
            self.items[code]: int(counts[code]) for code in np.argsort(-counts, kind="stable")[:top].tolist()
        }

    def size_counts(self) -> dict[int, int]:
        """The number of baskets of each size that occurs, smallest first."""
        counts = np.bincount(np.diff(self._encoded.lists()[0]))
        return {size: int(counts[size]) for size in counts.nonzero()[0].tolist()}

    def __len__(self) -> int:
        return len(self._encoded)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        offsets, codes = self._encoded.lists()
        label_of = self.items.__getitem__
        for first in range(0, len(self), _BASKETS_PER_STEP):
            bounds = offsets[first : first + _BASKETS_PER_STEP + 1]
            step = codes[bounds[0] : bounds[-1]].tolist()
            for start, end in pairwise((bounds - bounds[0]).tolist()):
                yield tuple(map(label_of, sorted(step[start:end])))

    def __reduce__(self) -> tuple[Any, ...]:
        return Transactions.from_encoded, (self._encoded, self._catalogue, self._dropped)

    def __repr__(self) -> str:
        lines = [f"Transactions: {len(self):,} baskets, {len(self._catalogue):,} items"]
        if len(self._catalogue):
            sizes = np.diff(self._encoded.lists()[0])
            commonest = (f"{label!r:.60} ({count:,})" for label, count in self.item_counts(5).items())
            lines.append(f"  basket size: {sizes.min():,} to {sizes.max():,}, mean {sizes.mean():.1f}")
            lines.append(f"  commonest: {', '.join(commonest)}")
        if self._dropped:
            lines.append(f"  left out: {', '.join(f'{n:,} {reason}' for reason, n in self._dropped.items())}")
        return "\n".join(lines)


def _alias_codes(rows: Rows, labels: Any) -> dict[str, int]:
    """The labels have been tidied since the aliases were noted, and some occur in no basket."""
    find = Catalogue(labels, folds_case=rows.folds_case).find
    return {alias: code for alias, label in rows.aliases.items() if (code := find(label)) is not None}


def read(
    path: Any,
    *,
    sep: str | None = None,
    encoding: str | None = None,
    header: bool | int | None = None,
    sheet: str | int | None = None,
    format: str | None = None,
    **layout: Any,
) -> Transactions:
    """Reads CSV, TSV, Parquet, JSON Lines, xlsx, FIMI or ARFF, compressed or not.

    `path` may be an open file, or "-" for standard input. `layout` holds the options of `Transactions`.
    `header` is True, False or the number of the header's line. `format` overrides the extension.
    """
    from basketry.input.sources import rows_of, split_options

    if not is_path(path):
        raise InputError(
            f"read takes a path, not a {type(path).__name__}. For data in memory, call Transactions."
        )
    options = {"sep": sep, "encoding": encoding, "header": header, "sheet": sheet, "format": format}
    return Transactions.from_rows(rows_of(*split_options(path, options | layout)))


def as_transactions(data: Any, **options: Any) -> Transactions:
    """What every miner does with its `data`. `options` are those of `read`."""
    if type(data) is list and not options:
        return Transactions.from_rows(Rows.from_lists(data))
    if isinstance(data, Transactions):
        if options:
            raise InputError(
                dict.fromkeys(options, ...), " cannot apply to Transactions, which are already read."
            )
        return data
    return read(data, **options) if is_path(data) else Transactions(data, **options)


class SplitTransactions:
    """Baskets split by key. Iterating yields each key and its Transactions, with the catalogue of `whole`."""

    def __init__(self, whole: Transactions, members: list[tuple[Any, NDArray[Any]]]) -> None:
        self.whole, self._members = whole, members

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[tuple[Any, Transactions]]:
        context, catalogue = Context(1), self.whole.catalogue
        for key, rows in self._members:
            encoded = Baskets(context, *take_rows(*self.whole.encoded.lists(), rows), len(catalogue))
            yield key, Transactions.from_encoded(encoded, catalogue)


def split_groups(data: Any, by: Any, **options: Any) -> SplitTransactions:
    """The groups of a frame or file, by ascending key.

    `by` is a column, or a list of them, which makes the keys tuples. `options` are those of `read`.
    """
    from basketry.input.sources import grouped_rows

    if isinstance(data, SplitTransactions):
        return data
    if isinstance(data, Transactions):
        raise InputError({"by": ...}, " needs the frame or file itself: Transactions keep no other columns.")
    rows, members = grouped_rows(data, by, options)
    return SplitTransactions(Transactions.from_rows(rows), list(members))
