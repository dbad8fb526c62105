"""The published methods, as objects for `algorithm=`. docs/algorithms.md explains each."""

from basketry.algorithms.methods import (
    CTPRO,
    DHP,
    GCD,
    NAMES,
    PCY,
    Apriori,
    AprioriRegression,
    AprioriTrim,
    FPGrowth,
    Method,
    Multihash,
    Multistage,
    Rehash,
    resolve,
)

__all__ = [
    "CTPRO",
    "DHP",
    "GCD",
    "NAMES",
    "PCY",
    "Apriori",
    "AprioriRegression",
    "AprioriTrim",
    "FPGrowth",
    "Method",
    "Multihash",
    "Multistage",
    "Rehash",
    "resolve",
]
