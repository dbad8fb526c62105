"""The tables that a textbook prints, built from the rows that a method sends. Each is a list of dicts."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from basketry._native import core
from basketry.errors import ResultTooLarge

if TYPE_CHECKING:
    from basketry.catalogue import Catalogue

Record = dict[str, Any]

_BYTES_PER_RECORD = 400
_BYTES_PER_NUMBER = 40
# Asking the system for the default limit costs more than a small trace does.
_ALWAYS_FITS = 1 << 20


class Trace:
    def __init__(self, catalogue: Catalogue, memory_limit: int | None) -> None:
        self._catalogue = catalogue
        self._memory_limit = memory_limit
        self._bytes = 0
        self._tables: defaultdict[str, list[Record]] = defaultdict(list)
        self._nodes: dict[tuple[int, ...], list[int]] = {}
        self._audits: list[tuple[NDArray[Any], ...]] = []

    def add(self, table: str, n_numbers: int = 0, /, **record: Any) -> None:
        self._charge(n_numbers)
        self._tables[table].append(record)

    def labelled(self, codes: list[int]) -> tuple[Any, ...]:
        labels = self._catalogue.labels
        return tuple([labels[code] for code in codes])

    def receive(self, table: str, step: int, codes: list[int], numbers: NDArray[Any], reals: Any) -> None:
        """Takes a bk_trace_row."""
        self._charge(len(codes) + len(numbers))
        if table == "audit":
            self._audits.append((numbers, *reals.reshape(2, -1)))
        elif table in ("node", "slot", "table_item"):
            self._receive_tree(table, step, codes, numbers.tolist())
        else:
            self._receive_level(table, step, self.labelled(sorted(codes)), numbers.tolist())

    def _receive_level(self, table: str, step: int, items: tuple[Any, ...], numbers: list[int]) -> None:
        match table:
            case "candidate":
                self.add("candidates", items=items, count=numbers[0])
            case "filtered":
                self.add("filtered", items=items)
            case "transaction":
                self.add("transactions", after_size=step, items=items, weight=numbers[0])
            case "buckets":
                self.add("buckets", size=step, counts=numbers)
            case "address":
                self.add("addresses", items=items, table_size=numbers[0], address=numbers[1])
            case "tids":
                self.add("transaction_lists", items=items, baskets=numbers)

    def _receive_tree(self, table: str, owner: int, path: list[int], numbers: list[int]) -> None:
        tree = None if owner == core.NO_ITEM else self._catalogue.labels[owner]
        if table == "table_item":
            self.add("item_tables", tree=tree, item=self.labelled(path)[0], count=numbers[0])
            return
        key = (owner, *path)
        if key not in self._nodes:
            n_slots = numbers[0] if table == "node" else 1
            self._charge(n_slots)
            self._nodes[key] = [0] * n_slots
            self.add("nodes", tree=tree, path=self.labelled(path), counts=self._nodes[key])
        if table == "slot":
            self._nodes[key][numbers[0]] = numbers[1]

    def tables(self) -> dict[str, list[Record]]:
        tables = dict(self._tables)
        if "addresses" in tables:
            at_address = defaultdict(list)
            for row in tables["addresses"]:
                at_address[len(row["items"]), row["table_size"], row["address"]].append(row["items"])
            tables["collisions"] = [
                {"table_size": table_size, "address": address, "itemsets": itemsets}
                for (_, table_size, address), itemsets in sorted(at_address.items())
                if len(itemsets) > 1
            ]
        return tables

    def pruning_scores(self, min_count: int) -> dict[str, float]:
        """How well the regression told frequent candidates from the rest. AUC judges its predicted counts."""
        from basketry.evaluation import scores

        audits = self._audits or [(np.empty(0),) * 3]
        counts, predicted, kept = map(np.concatenate, zip(*audits, strict=True))
        frequent = counts >= min_count
        return scores(frequent, kept)._replace(auc=scores(frequent, predicted).auc)._asdict()

    def _charge(self, n_numbers: int) -> None:
        self._bytes += _BYTES_PER_RECORD + _BYTES_PER_NUMBER * n_numbers
        if self._memory_limit is None:
            if self._bytes <= _ALWAYS_FITS:
                return
            self._memory_limit = core.default_memory_limit()
        if self._bytes > self._memory_limit:
            raise ResultTooLarge(
                f"The tables that trace or audit keep need over {self._memory_limit / 1e6:.4g} MB of memory. "
                "Use less data or raise memory_limit."
            )
