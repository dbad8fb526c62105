"""The table of association rules."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from basketry._native.measures import log_fisher
from basketry.input.names import several
from basketry.ragged import Ragged, frozen
from basketry.results import selection
from basketry.results.labelled import Labelled
from basketry.results.origin import Origin
from basketry.results.table import Table

if TYPE_CHECKING:
    from pathlib import Path

    from basketry.evaluation import Scores
    from basketry.ranking import Weights
    from basketry.recommend import RuleIndex
    from basketry.report import RuleView


class Rules(Table):
    """Rules with the columns `antecedent`, `consequent`, `count`, `support`, `confidence` and `lift`."""

    _ROW_NAME = "Rule"
    _NOUN = "rule"
    _RATIOS = ("support", "confidence", "lift")
    _SHOWN_BY = "leverage"

    def __init__(
        self,
        antecedent: Ragged,
        consequent: Ragged,
        count: NDArray[np.int64],
        antecedent_count: NDArray[Any],
        consequent_count: NDArray[Any],
        origin: Origin,
    ) -> None:
        counts = {
            "count": frozen(np.asarray(count, np.int64)),
            "antecedent_count": frozen(np.asarray(antecedent_count, np.uint32)),
            "consequent_count": frozen(np.asarray(consequent_count, np.uint32)),
        }
        super().__init__({"antecedent": antecedent, "consequent": consequent}, counts, origin)

    @property
    def antecedent(self) -> Labelled:
        return self._labelled("antecedent")

    @property
    def consequent(self) -> Labelled:
        return self._labelled("consequent")

    @property
    def antecedent_count(self) -> NDArray[np.uint32]:
        return self._counts["antecedent_count"]

    @property
    def consequent_count(self) -> NDArray[np.uint32]:
        return self._counts["consequent_count"]

    # Measures

    def _measure(self, name: str) -> NDArray[Any] | None:
        from basketry import measures

        measure = measures.find(name)
        context, n = self._origin.context(), self.n_transactions
        return measure and measures.evaluate(measure, context, n, *self._counts.values())

    def _known_names(self) -> list[str]:
        from basketry.measures import CATALOGUE

        return list(dict.fromkeys([*super()._known_names(), *CATALOGUE]))

    def with_measures(self, *names: str | Sequence[str]) -> Self:
        """Add measures from `basketry.measures.CATALOGUE` as columns."""
        flat = [name for given in names for name in several(given)]
        return self.with_columns(**{name: self[name] for name in flat if name not in self.columns})

    # Fewer rules

    def filter(
        self, containing: Any = None, excluding: Any = None, antecedent: Any = None, consequent: Any = None
    ) -> Self:
        """The rules with all of `containing`, none of `excluding`, and only the items given for a side."""
        keep, catalogue = self._matching(containing, excluding), self._origin.catalogue
        for side, allowed in ((self.antecedent, antecedent), (self.consequent, consequent)):
            if allowed is not None:
                keep &= (
                    selection.count_among([side], catalogue.side_codes(allowed), len(catalogue))
                    == side.sizes()
                )
        notes = {} if antecedent is None else {"has_sides": True}
        return self._select(np.flatnonzero(keep), "filter()", **notes)

    def non_redundant(self, min_improvement: float = 0) -> Self:
        """Keep X -> Y if its confidence beats that of each rule here with the same Y and a part of X."""
        from basketry.pruning import non_redundant

        sides, limits = (self.antecedent, self.consequent), self._origin.limits
        keep = non_redundant(*sides, self.count, self.antecedent_count, min_improvement, limits)
        return self._select(np.flatnonzero(keep), "non_redundant()")

    def best_per_itemset(self, by: str = "confidence") -> Self:
        """Keep one rule for each itemset, the best by a column or measure."""
        from basketry.measures import lowest_is_best
        from basketry.pruning import best_per_itemset

        merit = -self[by].astype(float) if lowest_is_best(by) else self[by]
        keep = best_per_itemset(self.antecedent, self.consequent, merit, self._origin.limits)
        return self._select(np.flatnonzero(keep))

    def significant(self, alpha: float = 0.05, adjust: str = "holm", n_tests: int | None = None) -> Self:
        """The rules that pass a one-sided Fisher test, adjusted by "holm", "bonferroni" or "bh".

        `n_tests` defaults to every rule that the search could have returned.
        """
        from basketry import significance

        method, origin = significance.check_arguments(alpha, adjust, n_tests, len(self)), self._origin
        if n_tests is None:
            largest = self._as_mined["largest_size"]
            log_tests = max(
                significance.log_search_space(len(origin.catalogue), origin.parameters, largest), 0.0
            )
        else:
            log_tests = math.log(n_tests)
        log_p = log_fisher(origin.context(), self.n_transactions, *self._counts.values())
        rows = np.flatnonzero(significance.passing(log_p, alpha, method, log_tests))
        test = {"alpha": float(alpha), "method": method, "log_tests": log_tests}
        return self._select(rows, f"significant(alpha={float(alpha):g})", significance=test)

    # Decisions

    def rank(
        self,
        criteria: Sequence[str] | None = None,
        weights: Mapping[str, float] | Sequence[float] | None = None,
        experts: Any = None,
        alpha: float = 0.5,
        cost: Sequence[str] = (),
        normalize: str = "max",
        item_values: Any = None,
        item_profits: Any = None,
    ) -> Self:
        """Order by TOPSIS over several criteria, best first, adding the columns `closeness` and `rank`."""
        from basketry.ranking.rules import rank_rules

        ranking = rank_rules(
            self.antecedent,
            self.consequent,
            self.__getitem__,
            self._origin,
            criteria=criteria,
            weights=weights,
            experts=experts,
            alpha=alpha,
            cost=cost,
            normalize=normalize,
            item_values=item_values,
            item_profits=item_profits,
        )
        own = (*self._counts, *self._RATIOS)
        ranked = self._select(ranking.order, ordered=True, weights=ranking.weights.to_state())
        return ranked.with_columns(
            **{name: values for name, values in ranking.columns.items() if name not in own}
        )

    @property
    def weights(self) -> Weights | None:
        """The weight that `rank` gave each criterion, or None before ranking."""
        if "weights" not in self._notes:
            return None
        from basketry.ranking import Weights

        return Weights.from_state(self._notes["weights"])

    def notes(self) -> list[str]:
        weights = self.weights
        return super().notes() + ([] if weights is None else weights.describe())

    @cached_property
    def _indexes(self) -> dict[str, RuleIndex]:
        return {}

    def _index(self, by: str) -> RuleIndex:
        if by not in self._indexes:
            from basketry.measures import lowest_is_best
            from basketry.recommend import RuleIndex

            self._indexes[by] = RuleIndex(
                self.antecedent, self.consequent, self[by], self.count, self._origin, lowest_is_best(by)
            )
        return self._indexes[by]

    def recommend(
        self, baskets: Any, k: int = 5, by: str = "confidence", *, threads: int | None = None
    ) -> Any:
        """For each basket, up to `k` items that it lacks, each with its score and the rule behind it."""
        return self._index(by).recommend(baskets, k, self, threads=threads)

    def evaluate(self, held_out: Any, target: Any, *, threshold: float = 0.5) -> Scores:
        """How well the rules predict the item `target` in baskets that they were not mined from."""
        return self._index("confidence").evaluate(held_out, target, threshold)

    def _view(self) -> RuleView:
        from basketry.report import RuleView

        added = [name for name, values in self._added.items() if values.dtype.kind in "iuf"]
        return RuleView(
            self.antecedent,
            self.consequent,
            self.__getitem__,
            self._origin,
            best=self._best_rows,
            names=("count", *self._RATIOS, *added),
            order_name=None if self._notes.get("ordered") else self._SHOWN_BY,
            notes=self.notes(),
        )

    def report(
        self, path: str | os.PathLike[str], *, title: str | None = None, max_rules: int = 2000
    ) -> Path:
        """Write one HTML page, with plots and a table to search, that opens offline."""
        from basketry.report import write_report

        return write_report(self._view(), path, title=title, max_rules=max_rules)

    def plot_scatter(self, max_rules: int = 2000) -> Any:
        """A Plotly figure of confidence against support, coloured by lift."""
        from basketry.report import scatter_figure

        return scatter_figure(self._view(), max_rules)

    def plot_graph(self, max_rules: int = 20) -> Any:
        """A Plotly figure of the best rules as a graph of items."""
        from basketry.report import graph_figure

        return graph_figure(self._view(), max_rules)
