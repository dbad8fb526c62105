"""What a call to `mine_sequences` asks for, checked before any data is read."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from basketry.arguments import WrongType, check_choice, check_labels, check_optional_integer, near_match
from basketry.query import check_threshold
from basketry.sequences.data import Sequences, read_sequences

KINDS = ("frequent", "maximal")
ALGORITHMS = ("auto", "aprioriall")

_READERS: tuple[Any, ...] = (Sequences.__init__, read_sequences)
_LAYOUT_OPTIONS = [name for reader in _READERS for name in reader.__kwdefaults__]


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
    for name in layout:
        if name not in _LAYOUT_OPTIONS:
            hint = near_match(name, [*SequenceQuery._fields, *_LAYOUT_OPTIONS])
            raise WrongType(f"mine_sequences() has no argument {name!r}.{hint}")
    return SequenceQuery(
        *check_threshold(min_support, min_count),
        check_choice("kind", kind, KINDS),
        check_optional_integer("max_size", max_size),
        check_labels("excluding", excluding) or (),
        check_choice("algorithm", algorithm.lower() if isinstance(algorithm, str) else algorithm, ALGORITHMS),
    )
