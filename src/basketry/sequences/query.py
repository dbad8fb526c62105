"""What a call to `mine_sequences` asks for, checked before any data is read."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from basketry.arguments import check_choice, check_labels, check_optional_integer
from basketry.query import check_threshold
from basketry.sequences.data import check_layout

KINDS = ("frequent", "maximal")
ALGORITHMS = ("auto", "aprioriall")


class SequenceQuery(NamedTuple):
    min_support: float | None
    min_count: int | None
    kind: str
    max_size: int | None
    excluding: tuple[Hashable, ...]
    algorithm: str


def sequence_query(
    min_support: Any,
    min_count: Any,
    kind: Any,
    max_size: Any,
    excluding: Any,
    algorithm: Any,
    layout: Mapping[str, Any],
) -> SequenceQuery:
    check_layout("mine_sequences", layout, SequenceQuery._fields)
    return SequenceQuery(
        *check_threshold(min_support, min_count),
        check_choice("kind", kind, KINDS),
        check_optional_integer("max_size", max_size),
        check_labels("excluding", excluding) or (),
        check_choice("algorithm", algorithm.lower() if isinstance(algorithm, str) else algorithm, ALGORITHMS),
    )
