"""The plot of a comparison: each algorithm's time against the minimum support."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from basketry.extras import require

if TYPE_CHECKING:
    from basketry.results.comparison import Run

_X_TITLE, _Y_TITLE = "Minimum support (%)", "Seconds to find the itemsets"
_MARKERS = "osD^v<>"


def _curves(runs: Sequence[Run]) -> dict[str, tuple[list[float], list[float]]]:
    """One for each algorithm and kind."""
    several_kinds = len({run.kind for run in runs}) > 1
    points: dict[str, dict[float, float]] = {}
    for run in runs:
        remarks = [run.kind] * several_kinds + ["approximate"] * (not run.exact)
        name = f"{run.algorithm} ({', '.join(remarks)})" if remarks else run.algorithm
        if run.itemset_seconds is not None:
            points.setdefault(name, {})[100 * run.min_support] = run.itemset_seconds
    return {name: (sorted(at), [at[x] for x in sorted(at)]) for name, at in points.items()}


def figure(runs: Sequence[Run]) -> Any:
    plot = require("plotly.graph_objects", "plot").Figure()
    for number, (name, (x, y)) in enumerate(_curves(runs).items()):
        plot.add_scatter(x=x, y=y, name=html.escape(name, False), mode="lines+markers", marker_symbol=number)
    plot.update_xaxes(title=_X_TITLE, autorange="reversed")
    plot.update_yaxes(title=_Y_TITLE, type="log")
    return plot.update_layout(template="plotly_white", showlegend=True)


def image(runs: Sequence[Run]) -> Any:
    """Plotly needs a browser to draw an image, and Matplotlib does not."""
    plot = require("matplotlib.figure", "plot").Figure(figsize=(9, 5), dpi=150, layout="constrained")
    axes, curves = plot.subplots(), _curves(runs)
    for number, (name, (x, y)) in enumerate(curves.items()):
        axes.plot(x, y, marker=_MARKERS[number % len(_MARKERS)], label=name)
    axes.set(xlabel=_X_TITLE, ylabel=_Y_TITLE, yscale="log")
    axes.invert_xaxis()
    if curves:
        plot.legend(loc="outside right upper", frameon=False)
    return plot
