"""Item values and profits, from a mapping, a file or a frame."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basketry.catalogue import Catalogue
from basketry.errors import InputError
from basketry.input.names import as_text, fold, show
from basketry.ragged import Ragged

# A wide price list must have one column whose name holds one of these.
_COLUMN_WORDS = {"item_values": ("price", "value"), "item_profits": ("profit", "margin")}

_Pairs = Iterable[tuple[Any, Any]]


def prices_by_code(
    source: Any, argument: str, catalogue: Catalogue, sides: Sequence[Ragged]
) -> NDArray[np.float64]:
    """Every item that occurs in `sides` must have one price. The others get 0."""
    is_needed = np.zeros(len(catalogue), bool)
    for side in sides:
        is_needed[side.codes] = True
    labels = [catalogue.labels[code] for code in np.flatnonzero(is_needed).tolist()]
    known = [*labels, *(alias for alias, code in catalogue.aliases.items() if is_needed[code])]
    is_mapping = isinstance(source, Mapping) or (getattr(source, "ndim", 0) == 1 and hasattr(source, "items"))
    prices_of = _finder(source.items() if is_mapping else _read(source, argument, known), catalogue)
    found = [{_number(argument, label, price) for price in prices_of(label)} for label in labels]
    if missing := [label for label, prices in zip(labels, found, strict=True) if not prices]:
        raise InputError(
            {argument: ...},
            f" has no number for {show(missing, 5)}. Add them, or filter out their rules first.",
        )
    for label, prices in zip(labels, found, strict=True):
        if len(prices) > 1:
            raise InputError(
                {argument: ...}, f" gives {label!r} several numbers: {show(sorted(prices), 5)}. Keep one."
            )
    by_code = np.zeros(len(catalogue))
    by_code[is_needed] = [prices.pop() for prices in found]
    return by_code


def _finder(pairs: _Pairs, catalogue: Catalogue) -> Callable[[Any], list[Any]]:
    """A key that is no item stands for its alias, or for those that differ in type, case or outer space."""
    exact: dict[Any, list[Any]] = {}
    loose: dict[str, list[Any]] = {}
    for key, price in pairs:
        if price is None or str(price) in ("nan", "<NA>"):
            continue
        if key in catalogue.code_of:
            exact.setdefault(key, []).append(price)
        elif (code := catalogue.aliases.get(as_text(key))) is not None:
            exact.setdefault(catalogue.labels[code], []).append(price)
        else:
            loose.setdefault(fold(key), []).append(price)
    return lambda label: exact.get(label) or loose.get(fold(label), [])


def _number(argument: str, label: Any, price: Any) -> float:
    try:
        if np.isfinite(float(price)):
            return float(price)
    except (TypeError, ValueError):
        pass
    raise InputError({argument: ...}, f" must give {label!r} a finite number, not {price!r}.")


def _read(source: Any, argument: str, labels: Sequence[Any]) -> _Pairs:
    """The items are in whichever column has most of `labels`."""
    from basketry.ranking.tables import cells_of, read_small_table

    source, column = source if isinstance(source, tuple) and len(source) == 2 else (source, None)
    table = read_small_table(source)
    if len(table.names) < 2:
        raise InputError(
            {argument: ...}, f" needs a column of items and one of numbers, but {table.source} has not."
        )
    wanted = set(map(fold, labels))
    candidates = [name for name in table.names if column is None or table.index(name) != table.index(column)]
    item = max(candidates, key=lambda name: len(wanted.intersection(map(fold, table.column(name).values))))
    if column is None:
        others = [name for name in table.names if name != item]
        named = [name for name in others if any(word in fold(name) for word in _COLUMN_WORDS[argument])]
        if len(others) > 1 and len(named) != 1:
            raise InputError(
                f"It is unclear which of the columns {show(others)} of {table.source} holds the ",
                {argument: ...},
                ". Name it: (file, column) in Python, or FILE:COLUMN on the command line.",
            )
        column = (named or others)[0]
    return zip(cells_of(table, table.index(item)), table.numbers(column).tolist(), strict=True)
