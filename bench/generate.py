"""Seeded baskets of several shapes. The same arguments always give the same data."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.datasets import Baskets

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Generated:
    """Basket `i` holds `items[offsets[i]:offsets[i + 1]]`, ascending and without repeats."""

    offsets: Integers
    items: Integers

    @classmethod
    def from_pairs(cls, baskets: Integers, items: Integers, n_baskets: int, n_items: int) -> "Generated":
        keys = np.sort(baskets * n_items + items)
        keys = keys[np.diff(keys, prepend=-1) > 0]
        return cls(np.searchsorted(keys, np.arange(n_baskets + 1) * n_items), keys % n_items)

    def lists(self) -> Baskets:
        items = self.items.tolist()
        return [items[start:end] for start, end in pairwise(self.offsets.tolist())]

    def arrow(self) -> Any:
        """A table with the one list column `items`."""
        import pyarrow as pa

        return pa.table({"items": pa.LargeListArray.from_arrays(self.offsets, self.items.astype(np.int32))})


def _draw(random: np.random.Generator, weights: NDArray[Any], size: int) -> Integers:
    return random.choice(len(weights), size, p=weights / weights.sum())


def _owners(sizes: Integers) -> Integers:
    return np.repeat(np.arange(len(sizes)), sizes)


def zipf(n_baskets: int, n_items: int, mean_size: float, exponent: float = 1.0, seed: int = 0) -> Generated:
    """Independent items whose popularity falls as rank ** -exponent. `mean_size` counts repeats too."""
    random = np.random.default_rng(seed)
    baskets = _owners(1 + random.poisson(mean_size - 1, n_baskets))
    ranks = _draw(random, np.arange(1.0, n_items + 1) ** -exponent, len(baskets))
    return Generated.from_pairs(baskets, random.permutation(n_items)[ranks], n_baskets, n_items)


def quest(
    n_baskets: int,
    n_items: int,
    mean_size: float,
    pattern_size: float = 4,
    n_patterns: int = 2000,
    seed: int = 0,
) -> Generated:
    """Baskets made of overlapping, partly bought patterns, after Agrawal and Srikant's generator."""
    random = np.random.default_rng(seed)
    sizes = 1 + random.poisson(pattern_size - 1, n_patterns)
    starts = np.cumsum(sizes) - sizes
    members = _draw(random, random.exponential(size=n_items), int(sizes.sum()))
    for previous in range(n_patterns - 1):
        shared = random.binomial(min(sizes[previous], sizes[previous + 1]), 0.4)
        inherited = members[starts[previous] :][: sizes[previous]]
        members[starts[previous + 1] :][:shared] = random.choice(inherited, shared, replace=False)
    weights = random.exponential(size=n_patterns)
    kept = np.clip(random.normal(0.75, 0.1, n_patterns), 0.3, 1)

    patterns_per_basket = mean_size / np.average(sizes * kept, weights=weights)
    buyers = _owners(1 + random.poisson(max(patterns_per_basket - 1, 0), n_baskets))
    patterns = _draw(random, weights, len(buyers))
    lengths = sizes[patterns]
    purchase = _owners(lengths)
    places = np.arange(len(purchase)) + (starts[patterns] - np.cumsum(lengths) + lengths)[purchase]
    bought = random.random(len(purchase)) < kept[patterns][purchase]
    return Generated.from_pairs(buyers[purchase][bought], members[places][bought], n_baskets, n_items)


def table(
    n_rows: int, n_columns: int, n_values: int = 3, n_classes: int = 4, noise: float = 0.3, seed: int = 0
) -> Generated:
    """A categorical table. Each row copies one of a few class prototypes, but for `noise` of its cells."""
    random = np.random.default_rng(seed)
    skew = 1 / np.arange(1.0, n_values + 1)
    prototypes = _draw(random, skew, n_classes * n_columns).reshape(n_classes, n_columns)
    cells = prototypes[random.integers(n_classes, size=n_rows)]
    noisy = random.random(cells.shape) < noise
    cells[noisy] = random.integers(n_values, size=int(noisy.sum()))
    return Generated(np.arange(n_rows + 1) * n_columns, (cells + np.arange(n_columns) * n_values).ravel())
