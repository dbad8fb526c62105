"""The error for a table whose layout is not certain: its columns, and the options that probably fit."""

import re
from collections.abc import Sequence
from typing import Any

from basketry.errors import InputError
from basketry.input.cells import are_printed_lists
from basketry.input.names import fold, show
from basketry.input.onehot import holds_bits
from basketry.input.table import Table

_BASKET = r"transaction|invoice|order|basket|receipt|ticket|bill|session|cart|^tid$|^txn"
_CUSTOMER = r"customer|member|user|client"
_ITEMS = (r"item|product|article|sku", r"description", r"stock|name")
_QUANTITY = r"quantity|^qty"
_MEASURE = r"date|time|price|total|amount|count|quantity|qty"


def _named(names: Sequence[Any], pattern: str, unless: str = _MEASURE) -> list[Any]:
    return [name for name in names if re.search(pattern, fold(name)) and not re.search(unless, fold(name))]


def _long_options(names: Sequence[Any]) -> dict[str, Any] | None:
    items = [name for pattern in _ITEMS for name in _named(names, pattern, f"{_MEASURE}|{_CUSTOMER}")]
    others = [name for name in names if name not in items[:1]]
    basket = _named(others, _BASKET)[:1]
    if not basket and (customer := _named(others, _CUSTOMER)[:1]):
        basket = customer + _named(others, "date", "$^")[:1]
    if not basket or not items:
        return None
    options = {"basket": basket[0] if len(basket) == 1 else basket, "item": items[0]}
    quantity = _named(names, _QUANTITY, "$^")
    return {**options, "quantity": quantity[0]} if quantity else options


def _likely_options(table: Table) -> dict[str, Any] | None:
    indices = range(len(table.names))
    if lists := [index for index in indices if table.holds_lists(index)]:
        return {"item": table.names[lists[0]]}
    others = [table.names[index] for index in indices[:200] if not holds_bits(table, index)]
    if 1 <= len(others) <= 2 and len(indices) > 2 * len(others):
        return {"layout": "onehot", "exclude": others[0] if len(others) == 1 else others}
    if printed := [index for index in indices[:200] if are_printed_lists(table.at(index).values[:100])]:
        return {"item": table.names[printed[0]], "item_sep": ","}
    if 1 <= len(indices) <= 3:
        cells = [value for value in table.at(indices[-1]).values[:100] if isinstance(value, str)]
        for mark in ",;|":
            if 2 * sum(mark in cell for cell in cells) > len(cells):
                return {"item": table.names[-1], "item_sep": mark}
    if len(indices) == 2 and len(table.at(0).values) < len(table):
        return _long_options(table.names) or {"basket": table.names[0], "item": table.names[1]}
    return _long_options(table.names)


def unclear_layout(table: Table, lead: str | None = None) -> InputError:
    if len(table.names) == 1 and re.fullmatch(r"[\d\s-]+ -1\s+-2", str(table.names[0])):
        return InputError(
            f"{table.source} holds sequences in SPMF format. "
            "Use read_sequences in Python, or the command basketry sequences."
        )
    parts: list[Any] = [lead or f"The layout of {table.source} is not certain."]
    parts.append(f" Its columns are {show(table.names, 30)}.")
    if likely := _likely_options(table):
        parts += ["\nYou probably want: ", likely]
    parts += ["\nFor one row per item, pass ", {"basket": ..., "item": ...}, " with column names."]
    parts += ["\nFor one column per item, pass ", {"layout": "onehot"}]
    parts += ["\nFor records of attributes, pass ", {"layout": "table"}]
    parts += ["\nFor one basket per row, pass ", {"layout": "baskets"}]
    if table.is_text:
        parts += [" with ", {"header": False}, " or ", {"header": True}]
    if table.is_text and len(table.names) == 1:
        parts += ["\nIf spaces separate the items, pass ", {"sep": " "}]
    return InputError(*parts)
