"""Each method's name and settings."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from basketry._native import classic, core
from basketry.algorithms.search import Search
from basketry.arguments import WrongType, check_choice, check_integer, check_number, check_optional_integer
from basketry.errors import InputError

if TYPE_CHECKING:
    from basketry.catalogue import Catalogue
    from basketry.transactions import Transactions

MAX_SLOTS = 2**32 - 1


def _check_slots(name: str, value: Any) -> int | None:
    slots = check_optional_integer(name, value)
    if slots is not None and slots > MAX_SLOTS:
        raise InputError(f"{name} must be at most {MAX_SLOTS:,}, not {slots:,}.")
    return slots


def _check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise WrongType(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def _column_numbers(catalogue: Catalogue) -> NDArray[np.uint32] | None:
    """Per item, the position of its table column."""
    if catalogue.columns is None:
        return None
    numbers = np.full(len(catalogue), core.NO_ITEM, np.uint32)
    filled = [codes for column, codes in catalogue.column_codes.items() if column is not None]
    for number, codes in enumerate(filled):
        numbers[codes] = number
    return numbers


class Method:
    """A method and its settings. With `trace`, `result.stats["trace"]` keeps its working tables."""

    name: ClassVar[str]
    exact: ClassVar[bool] = True
    trace: bool

    def __init__(self, *, trace: bool = False) -> None:
        self._set(trace)

    def _set(self, trace: bool, **settings: Any) -> None:
        vars(self).update(settings, trace=_check_flag("trace", trace))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"Settings cannot be changed. Make another {type(self).__name__}.")

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.name, *vars(self).values()))

    def __repr__(self) -> str:
        usual = vars(type(self)())
        changed = [f"{name}={value!r}" for name, value in sorted(vars(self).items()) if value != usual[name]]
        return f"{type(self).__name__}({', '.join(changed)})"

    def start(
        self, transactions: Transactions, threads: int | None = None, memory_limit: int | None = None
    ) -> Search:
        """The state of one call."""
        return Search(self, transactions, threads, memory_limit)

    def native_settings(self, catalogue: Catalogue) -> dict[str, Any]:
        return {}


class FPGrowth(Method):
    """FP-growth: a conditional prefix tree for every frequent itemset."""

    name = "fpgrowth"


class CTPRO(Method):
    """CT-PRO: a compressed FP-tree, and one local tree per item that is mined without recursion."""

    name = "ctpro"


class _Levelwise(Method):
    def native_settings(self, catalogue: Catalogue) -> dict[str, Any]:
        return {"columns": _column_numbers(catalogue)}


class _Inferring(_Levelwise):
    infer: bool

    def __init__(self, *, infer: bool = True, trace: bool = False) -> None:
        self._set(trace, infer=_check_flag("infer", infer))

    def native_settings(self, catalogue: Catalogue) -> dict[str, Any]:
        return super().native_settings(catalogue) | {"infer": self.infer}


class Apriori(_Inferring):
    """Apriori, counting with bitsets. `infer=False` counts even where a subset implies the count."""

    name = "apriori"


class AprioriTrim(_Inferring):
    """Apriori that drops useless items and transactions after each level and merges equal transactions."""

    name = "apriori-trim"


class AprioriRegression(_Levelwise):
    """Approximate: `AprioriTrim` that skips candidates predicted to fall short by `z` standard errors.

    `audit` counts the skipped candidates too, to score the predictions in `result.stats["pruning"]`.
    """

    name = "apriori-regression"
    exact = False
    z: float
    audit: bool

    def __init__(self, z: float = 2.0, *, audit: bool = False, trace: bool = False) -> None:
        margin = math.inf if isinstance(z, float) and z == math.inf else check_number("z", z)
        self._set(trace, z=margin, audit=_check_flag("audit", audit))

    def native_settings(self, catalogue: Catalogue) -> dict[str, Any]:
        settings = super().native_settings(catalogue) | {"z": self.z, "audit": self.audit}
        if settings["columns"] is not None:
            by_column = np.argsort(settings["columns"], kind="stable")
            settings["join_order"] = np.argsort(by_column).astype(np.uint32)
        return settings


class Rehash(_Levelwise):
    """Hash tables of transaction lists, grown until free of collisions. At `max_table_size` they chain."""

    name = "rehash"
    max_table_size: int | None

    def __init__(self, max_table_size: int | None = None, *, trace: bool = False) -> None:
        self._set(trace, max_table_size=_check_slots("max_table_size", max_table_size))

    def native_settings(self, catalogue: Catalogue) -> dict[str, Any]:
        return super().native_settings(catalogue) | {"max_table_size": self.max_table_size or 0}


class DHP(_Levelwise):
    """Direct hashing and pruning, with tables of `buckets` counters, by default sized from the data."""

    name = "dhp"
    buckets: int | None

    def __init__(self, buckets: int | None = None, *, trace: bool = False) -> None:
        self._set(trace, buckets=_check_slots("buckets", buckets))

    def native_settings(self, catalogue: Catalogue) -> dict[str, Any]:
        return super().native_settings(catalogue) | {"tables": [(self.buckets or 0, "digits")]}


def _hash_table(position: int, buckets: int | None, hash: str | None) -> tuple[int, str]:
    """A table of a chosen size gets the textbook's function for its position, unless told otherwise."""
    textbook = {0: "product", 1: "sum"}.get(position) if buckets else None
    return buckets or 0, hash or textbook or "mixed"


def _check_hash(name: str, value: Any) -> str | None:
    return None if value is None else check_choice(name, value, classic.HASHES)


class PCY(_Inferring):
    """Apriori whose first pass hashes every pair into `buckets` counters.

    `hash` is "product", "sum", "digits" or "mixed". It defaults to "product" if `buckets` is given.
    """

    name = "pcy"
    buckets: int | None
    hash: str | None

    def __init__(
        self, buckets: int | None = None, hash: str | None = None, *, infer: bool = True, trace: bool = False
    ) -> None:
        super().__init__(infer=infer)
        self._set(trace, buckets=_check_slots("buckets", buckets), hash=_check_hash("hash", hash))

    def native_settings(self, catalogue: Catalogue) -> dict[str, Any]:
        return super().native_settings(catalogue) | {"tables": [_hash_table(0, self.buckets, self.hash)]}


def _one_or_each(name: str, value: Any, check: Any) -> Any:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(check(name, each) for each in value)
    return check(name, value)


class _SeveralTables(_Inferring):
    buckets: int | tuple[int, ...] | None
    hashes: str | tuple[str, ...] | None
    tables: int

    def __init__(
        self,
        buckets: int | Sequence[int] | None = None,
        hashes: str | Sequence[str] | None = None,
        tables: int | None = None,
        *,
        infer: bool = True,
        trace: bool = False,
    ) -> None:
        super().__init__(infer=infer)
        buckets = _one_or_each("buckets", buckets, _check_slots)
        hashes = _one_or_each("hashes", hashes, _check_hash)
        lengths = {len(setting) for setting in (buckets, hashes) if isinstance(setting, tuple)}
        if tables is not None:
            lengths.add(check_integer("tables", tables))
        if len(lengths) > 1:
            raise InputError("buckets, hashes and tables disagree about the number of tables.")
        tables = lengths.pop() if lengths else 2
        if not 1 <= tables <= classic.MAX_HASH_TABLES:
            raise InputError(f"There must be from 1 to {classic.MAX_HASH_TABLES} tables, not {tables}.")
        self._set(trace, buckets=buckets, hashes=hashes, tables=tables)

    def native_settings(self, catalogue: Catalogue) -> dict[str, Any]:
        each = [s if isinstance(s, tuple) else (s,) * self.tables for s in (self.buckets, self.hashes)]
        tables = list(map(_hash_table, range(self.tables), *each))
        return super().native_settings(catalogue) | {"tables": tables}


class Multistage(_SeveralTables):
    """PCY with a further pass per table. `buckets` and `hashes` are one value, or one for each table."""

    name = "multistage"


class Multihash(_SeveralTables):
    """PCY with several tables in the first pass. `buckets` and `hashes` are one value, or one for each."""

    name = "multihash"


class GCD(Method):
    """Closed itemsets as common divisors of prime products, with `partitions` mined in separate processes.

    Past `max_divisors` it raises ResultTooLarge.
    """

    name = "gcd"
    partitions: int | None
    max_divisors: int

    def __init__(
        self, partitions: int | None = None, max_divisors: int = 50_000, *, trace: bool = False
    ) -> None:
        self._set(
            trace,
            partitions=check_optional_integer("partitions", partitions),
            max_divisors=check_integer("max_divisors", max_divisors),
        )

    def start(
        self, transactions: Transactions, threads: int | None = None, memory_limit: int | None = None
    ) -> Search:
        from basketry.algorithms.gcd import DivisorSearch

        return DivisorSearch(self, transactions, threads, memory_limit)


_CLASSES: tuple[type[Method], ...] = (
    *(Apriori, AprioriTrim, AprioriRegression, FPGrowth, CTPRO),
    *(Rehash, DHP, PCY, Multistage, Multihash, GCD),
)
_BY_NAME = {kind.name: kind() for kind in _CLASSES}
NAMES = tuple(_BY_NAME)


def resolve(algorithm: Any) -> Method:
    """The method that a name, a method object or a method class stands for."""
    if isinstance(algorithm, Method):
        return algorithm
    if isinstance(algorithm, type) and algorithm in _CLASSES:
        return _BY_NAME[algorithm.name]
    name = algorithm.strip().lower().replace("_", "-") if isinstance(algorithm, str) else algorithm
    if not isinstance(name, str) or name not in _BY_NAME:
        check_choice("algorithm", algorithm, ("auto", *NAMES))
        raise InputError("'auto' is the tuned engine, not a published method.")
    return _BY_NAME[name]
