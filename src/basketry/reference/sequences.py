"""Sequential patterns by definition."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from basketry.reference.database import Database, Items
from basketry.sequences.data import as_sequences
from basketry.sequences.query import sequence_query

Pattern = tuple[Items, ...]


class SequentialPattern(NamedTuple):
    sequence: tuple[tuple[Hashable, ...], ...]
    count: int  # type: ignore[assignment]
    support: float


def contains(sequence: Pattern, pattern: Pattern) -> bool:
    """Whether the pattern's elements are subsets of distinct baskets, in order."""
    remaining = iter(sequence)
    return all(any(element <= basket for basket in remaining) for element in pattern)


def size(pattern: Pattern) -> int:
    return sum(map(len, pattern))


def extensions(pattern: Pattern, items: list[Hashable]) -> Iterator[Pattern]:
    for item in items:
        yield (*pattern, frozenset([item]))
        if pattern and item not in pattern[-1]:
            yield (*pattern[:-1], pattern[-1] | {item})


def mine_sequences(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    kind: str = "frequent",
    max_size: int | None = None,
    excluding: Any = None,
    algorithm: str = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Any = None,
    **layout: Any,
) -> list[SequentialPattern]:
    """A list of `SequentialPattern`: highest count first, then the smaller, then by item order."""
    query = sequence_query(min_support, min_count, kind, max_size, excluding, algorithm, layout)
    given = data if isinstance(data, list) and not layout else list(as_sequences(data, **layout))
    database = Database([basket for sequence in given for basket in sequence])
    sequences = [tuple(map(frozenset, sequence)) for sequence in given]

    def is_frequent(count: int) -> bool:
        if count == 0:
            return False
        return (
            count / len(sequences) >= query.min_support
            if query.min_support
            else count >= (query.min_count or 1)
        )

    counts: dict[Pattern, int] = {}
    level: list[Pattern] = [()]
    while level and not (query.kind == "frequent" and size(level[0]) == query.max_size):
        larger = {extended for pattern in level for extended in extensions(pattern, database.items)}
        counted = {pattern: sum(contains(sequence, pattern) for sequence in sequences) for pattern in larger}
        level = [pattern for pattern, count in counted.items() if is_frequent(count)]
        counts |= {pattern: counted[pattern] for pattern in level}

    selected = list(counts)
    if query.kind == "maximal":
        selected = []
        # Whatever another frequent pattern contains, a maximal one contains too, and that one is larger.
        for pattern in sorted(counts, key=size, reverse=True):
            if not any(contains(other, pattern) for other in selected):
                selected.append(pattern)
    excluded = database.known(query.excluding)
    selected = [
        pattern
        for pattern in selected
        if size(pattern) <= (query.max_size or size(pattern)) and all(map(excluded.isdisjoint, pattern))
    ]
    selected.sort(
        key=lambda pattern: (-counts[pattern], size(pattern), list(map(database.positions, pattern)))
    )
    return [
        SequentialPattern(
            tuple(map(database.in_order, pattern)), counts[pattern], counts[pattern] / len(sequences)
        )
        for pattern in selected
    ]
