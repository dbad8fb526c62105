"""The function that mines sequential patterns."""

from typing import Any

import numpy as np

from basketry._native import core, sequences
from basketry.errors import ResultTooLarge
from basketry.input.allowance import convert_within
from basketry.job import with_advice
from basketry.progress import Progress, check_resources, left_of, open_context
from basketry.query import count_for_support
from basketry.ragged import Ragged
from basketry.results import Origin, SequentialPatterns
from basketry.sequences.data import as_sequences
from basketry.sequences.query import SequenceQuery, sequence_query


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
    progress: Progress = None,
    **layout: Any,
) -> SequentialPatterns:
    """Find what customers often buy one after another, as `SequentialPatterns`.

    A sequence holds a pattern if the pattern's elements are subsets of distinct baskets of it, in order.
    Each sequence counts once.

    Args:
        data: `Sequences`, or whatever `Sequences` or `read_sequences` takes. `layout` holds their options.
        min_support: The least share of sequences, above 0 and at most 1.
        min_count: The least number of sequences. Give this or `min_support`.
        kind: "frequent", or "maximal" for the patterns that no other frequent pattern contains.
        max_size: The most items in a pattern, over all its elements. Like `excluding`, it selects among
            the patterns of the `kind`.
        excluding: Items that no pattern may hold.
        algorithm: "auto" for the tuned search, or "aprioriall".
        threads: By default, the CPUs that the process may use.
        memory_limit: In bytes; by default half of what is free. Past it comes `ResultTooLarge`.
        progress: False, or a function of the phase and its fraction. By default, a bar on a terminal.
    """
    query = sequence_query(min_support, min_count, kind, max_size, excluding, algorithm, layout)
    threads, memory_limit, progress = check_resources(threads, memory_limit, progress)
    source = convert_within(threads, memory_limit, query.excluding, as_sequences, data, **layout)
    spent = 0 if source is data else source.baskets.encoded.nbytes
    with open_context(threads, left_of(memory_limit, spent), progress) as context:
        catalogue, baskets = source.baskets.catalogue, source.baskets.encoded
        threshold = query.min_count or count_for_support(query.min_support or 1, len(source))
        excluded = catalogue.codes(list(query.excluding)) if query.excluding else []
        try:
            if excluded and query.kind == "frequent":
                baskets = _without(context, baskets, excluded, len(catalogue))
            elements, offsets, counts, item_counts = sequences.mine(
                context, baskets, source.offsets, threshold, query.kind, query.max_size, query.algorithm
            )
        except ResultTooLarge as error:
            raise _with_advice(error, query) from None
        parameters = query._asdict() | {"excluding": excluded or None, "threads": threads}
        origin = Origin(
            catalogue,
            item_counts,
            len(source),
            threshold,
            parameters,
            stats=context.stats(),
            memory_limit=memory_limit,
        )
    patterns = SequentialPatterns(Ragged(*elements), offsets, counts, origin)
    if excluded and query.kind == "maximal":
        # Unlike filter(), this leaves no note of a selection, which the caller did not make.
        return patterns._take(np.flatnonzero(patterns._matching(None, list(query.excluding))))
    return patterns


def _without(context: core.Context, baskets: core.Baskets, excluded: list[int], n_items: int) -> core.Baskets:
    item_of_code = np.arange(n_items, dtype=np.uint32)
    item_of_code[excluded] = core.NO_ITEM
    return core.Baskets(context, *baskets.lists(), n_items, item_of_code)


def _with_advice(error: ResultTooLarge, query: SequenceQuery) -> ResultTooLarge:
    changes = ["raise min_support or min_count", "lower max_size" if query.max_size else "set max_size"]
    if query.algorithm != "auto":
        changes.append("use algorithm='auto'")
    elif query.kind == "frequent":
        changes.append("ask for kind='maximal'")
    return with_advice(error, changes)
