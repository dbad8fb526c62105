"""The scatter of rules and the bars of items, and the look that all figures share."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from basketry.arguments import check_integer
from basketry.extras import require
from basketry.report.view import RuleView, Shown
from basketry.terminal import printable

if TYPE_CHECKING:
    from basketry.results.origin import Origin

Spec = dict[str, Any]

INK, MUTED, GRID, ACCENT = "#1c2733", "#5d6b7a", "#e8ecf0", "#1f6f8b"
ROW_HEIGHT = 21

_FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif"
_LIFT_COLOURS = ["#f2c14e", "#8fbf7f", "#2f9599", "#23629b", "#2b2468"]
_AXIS = {"gridcolor": GRID, "zeroline": False, "automargin": True, "title": {"standoff": 10}}
_HOVER_ITEMS = 8


def plot_text(label: Any, longest: int = 80) -> str:
    """Plotly reads tags and entities in any text, and a notebook reads mathematics between dollar signs."""
    text = printable(str(label)[: longest + 1])
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    return html.escape(text, quote=False).replace("$", "&#36;")


def label_axis(labels: Sequence[Any], places: Sequence[float], **settings: Any) -> Spec:
    """Labels at numeric places, so that Plotly neither parses nor merges them."""
    ticks = {
        "tickmode": "array",
        "tickvals": list(places),
        "ticktext": [plot_text(label, 36) for label in labels],
    }
    return ticks | {"showgrid": False, "fixedrange": True, "ticklabelstandoff": 6, **settings}


def rule_markers(shown: Shown, **marker: Any) -> Spec:
    """A trace, less its coordinates, with a marker for each rule that is coloured by lift."""
    colour_bar = {"title": {"text": "lift"}, "thickness": 10, "outlinewidth": 0} | marker.pop("colorbar", {})
    colours = {"color": shown.columns["lift"].tolist(), "colorscale": _LIFT_COLOURS, "colorbar": colour_bar}
    return {
        "type": "scatter",
        "mode": "markers",
        "marker": colours | {"showscale": len(shown) > 0} | marker,
        "hovertext": _descriptions(shown),
        "hoverinfo": "text",
    }


def _descriptions(shown: Shown) -> list[str]:
    def spell(items: tuple[Any, ...]) -> str:
        more = [f"{len(items) - _HOVER_ITEMS:,} more"] if len(items) > _HOVER_ITEMS else []
        return "<br>+ ".join([*map(plot_text, items[:_HOVER_ITEMS]), *more])

    sides = [map(spell, side.tuples(shown.labels)) for side in (shown.antecedent, shown.consequent)]
    measures = [shown.columns[name].tolist() for name in ("count", "confidence", "lift")]
    return [
        f"{left}<br><b>→ {right}</b><br>count {count:,} · confidence {confidence:.1%} · lift {lift:.2f}"
        for left, right, count, confidence, lift in zip(*sides, *measures, strict=True)
    ]


def make_figure(traces: list[Spec], title: str, **layout: Any) -> Any:
    look = {
        "font": {"family": _FONT, "size": 12, "color": INK},
        "title": {"x": 0, "xref": "container", "pad": {"l": 4}, "font": {"size": 13, "color": MUTED}},
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "hoverlabel": {"bgcolor": "white", "bordercolor": GRID, "font": {"color": INK}, "align": "left"},
        "hovermode": "closest",
        "showlegend": False,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
    figure = require("plotly.graph_objects", "plot").Figure
    return figure(traces, layout | {"template": {"layout": look}, "title": {"text": title}})


def scatter_figure(view: RuleView, max_rules: int) -> Any:
    shown = view.top(max_rules)
    support, confidence = shown.columns["support"].tolist(), shown.columns["confidence"].tolist()
    markers = rule_markers(
        shown, size=9 if len(shown) < 300 else 7, opacity=0.85, line={"width": 0.5, "color": "white"}
    )
    dimmed = {"unselected": {"marker": {"opacity": 0.07}}}
    return make_figure(
        [markers | dimmed | {"x": support, "y": confidence}],
        shown.caption,
        xaxis={"title": {"text": "support"}, "tickformat": ".3~p"},
        yaxis={"title": {"text": "confidence"}, "tickformat": ".3~p"},
        height=480,
    )


def items_figure(origin: Origin, max_items: int) -> Any:
    counts = origin.item_counts.astype(np.int64)
    codes = np.argsort(-counts, kind="stable")[: check_integer("max_items", max_items)].tolist()
    labels, places = [origin.catalogue.labels[code] for code in codes], list(range(len(codes)))
    shares = (counts[codes] / max(origin.n_transactions, 1)).tolist()
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares,
        "y": places,
        "customdata": codes,
        "marker": {"color": ACCENT},
        "hoverinfo": "text",
        "hovertext": [
            f"<b>{plot_text(label)}</b><br>count {count:,} · support {share:.1%}"
            for label, count, share in zip(labels, counts[codes].tolist(), shares, strict=True)
        ],
    }
    return make_figure(
        [bars],
        f"The commonest {len(codes):,} of {len(counts):,} items" if len(codes) < len(counts) else "All items",
        xaxis={"title": {"text": "support"}, "tickformat": ".3~p", "fixedrange": True, "nticks": 6},
        yaxis=label_axis(labels, places, range=[max(len(codes), 8) - 0.4, -0.6]),
        bargap=0.3,
        height=max(480, 60 + ROW_HEIGHT * len(codes)),
    )
