"""The labels that a job may report. Tasks work on their codes alone."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry.catalogue import Catalogue
from basketry.input.arrow import arrow_column
from basketry.input.rows import Rows
from basketry.query import Query
from basketry.results.origin import ITEM_PARAMETERS
from basketry.spark.rows import positions_in


def named_items(query: Query) -> list[Hashable]:
    return [label for name in ITEM_PARAMETERS for label in getattr(query, name) or ()]


def catalogue_of_codes(n_items: int) -> Catalogue:
    return Catalogue(np.arange(n_items))


class Vocabulary:
    """`labels` is in the order of local results, and lacks what is no item locally."""

    def __init__(self, counts: pa.Table) -> None:
        column = arrow_column(counts["label"])
        rows, codes = column.filled()
        values, item_of_code = Rows(np.array([0, len(codes)]), codes, column.values).order_items()
        self.labels = counts["label"].take(rows[np.argsort(item_of_code[codes])]).combine_chunks()
        self._catalogue = Catalogue(values)

    def in_codes(self, query: Query) -> Query:
        """The query with codes for labels. An unknown label is an error."""
        named = {name: labels for name in ITEM_PARAMETERS if (labels := getattr(query, name))}
        coded: dict[str, Any] = {name: tuple(self._catalogue.codes(list(named[name]))) for name in named}
        return query._replace(**coded)

    def by_code(self, counts: pa.Table) -> NDArray[np.int64]:
        """Zero for an item that `counts` lacks."""
        rows = positions_in(self.labels, counts["label"].combine_chunks())
        return np.append(counts["count"].to_numpy(), 0)[rows]
