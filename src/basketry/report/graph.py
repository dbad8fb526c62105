"""Rules as a graph in three layers: the items on their left, the rules, and the items on their right.

Unlike a force layout, layers give every label a line of its own, however long product names are.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basketry.ragged import Ragged
from basketry.report.figures import ACCENT, ROW_HEIGHT, Spec, label_axis, make_figure, plot_text, rule_markers
from basketry.report.view import RuleView, Shown

_SWEEPS = 8
_CURVE = np.linspace(0, 1, 17)
_EDGE_COLOUR = "rgba(93, 107, 122, 0.35)"


class _Layer(NamedTuple):
    """The items of one side. Edge e joins rule `rules[e]` to the item with the code `codes[items[e]]`."""

    codes: NDArray[Any]
    items: NDArray[np.intp]
    rules: NDArray[np.intp]


def _layer(side: Ragged) -> _Layer:
    codes, items = np.unique(side.codes, return_inverse=True)
    return _Layer(codes, items, np.repeat(np.arange(len(side)), side.sizes()))


def _components(layers: list[_Layer], n_rules: int) -> NDArray[np.intp]:
    """For each rule, the best rule that it is connected to."""
    components = np.arange(n_rules)
    while True:
        before = components.copy()
        for layer in layers:
            of_item = np.full(len(layer.codes), n_rules)
            np.minimum.at(of_item, layer.items, components[layer.rules])
            np.minimum.at(components, layer.rules, of_item[layer.items])
        if (components == before).all():
            return components


def _mean_by(groups: NDArray[np.intp], values: NDArray[Any]) -> NDArray[np.float64]:
    return np.bincount(groups, values) / np.bincount(groups)


def _spread(*keys: NDArray[Any]) -> NDArray[np.float64]:
    """Even places from 0 to 1, in the order of the last key first."""
    return (np.argsort(np.lexsort(keys)) + 0.5) / max(len(keys[0]), 1)


def _arrange(layers: list[_Layer], n_rules: int) -> tuple[NDArray[np.float64], list[NDArray[np.float64]]]:
    """Move each node towards the mean place of its neighbours, which removes most crossings."""
    components = _components(layers, n_rules)
    rules = _spread(components)
    for _ in range(_SWEEPS):
        items = [_spread(_mean_by(layer.items, rules[layer.rules])) for layer in layers]
        pulls = [_mean_by(layer.rules, at[layer.items]) for layer, at in zip(layers, items, strict=True)]
        rules = _spread(pulls[0] + pulls[1], components)
    return rules, [_spread(_mean_by(layer.items, rules[layer.rules])) for layer in layers]


def _edges(x: int, rules: NDArray[np.float64], items: NDArray[np.float64]) -> Spec:
    eased = _CURVE**2 * (3 - 2 * _CURVE)
    curves = (rules[:, None] + (items - rules)[:, None] * eased).round(4).tolist()
    return {
        "type": "scatter",
        "mode": "lines",
        "x": [*(x * _CURVE).tolist(), None] * len(curves),
        "y": [y for curve in curves for y in (*curve, None)],
        "line": {"color": _EDGE_COLOUR, "width": 1.2},
        "hoverinfo": "skip",
    }


def _item_nodes(x: int, labels: list[Any], layer: _Layer, places: NDArray[np.float64]) -> Spec:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [x] * len(labels),
        "y": places.tolist(),
        "yaxis": "y" if x < 0 else "y2",
        "customdata": layer.codes.tolist(),
        "marker": {
            "color": ACCENT,
            "symbol": "square" if x < 0 else "triangle-right",
            "size": 7 if x < 0 else 11,
        },
        "hovertext": list(map(plot_text, labels)),
        "hoverinfo": "text",
    }


def _rule_nodes(shown: Shown, places: NDArray[np.float64]) -> Spec:
    support = shown.columns["support"]
    colour_bar = {
        "orientation": "h",
        "len": 0.35,
        "y": 0,
        "yanchor": "top",
        "title": {"text": "lift&#160;&#160;", "side": "right"},
    }
    sizes = (19 * np.sqrt(support / support.max(initial=1e-300))).clip(7).tolist()
    markers = rule_markers(
        shown, size=sizes, opacity=1, line={"width": 1, "color": "white"}, colorbar=colour_bar
    )
    return markers | {"x": [0] * len(shown), "y": places.tolist()}


def graph_figure(view: RuleView, max_rules: int) -> Any:
    shown = view.top(max_rules)
    layers = [_layer(shown.antecedent), _layer(shown.consequent)]
    rules, items = _arrange(layers, len(shown))
    edges, nodes, axes = [], [], []
    for x, layer, places in zip((-1, 1), layers, items, strict=True):
        labels = [shown.labels[code] for code in layer.codes.tolist()]
        edges.append(_edges(x, rules[layer.rules], places[layer.items]))
        nodes.append(_item_nodes(x, labels, layer, places))
        axes.append(label_axis(labels, places.tolist(), range=[1, 0]))
    headings = {
        "tickvals": [-1, 0, 1],
        "ticktext": ["<b>if</b>", "<b>rule</b>", "<b>then</b>"],
        "side": "top",
    }
    return make_figure(
        [*edges, *nodes, _rule_nodes(shown, rules)],
        shown.caption,
        xaxis=headings | {"range": [-1.03, 1.03], "showgrid": False, "fixedrange": True},
        yaxis=axes[0],
        yaxis2=axes[1] | {"overlaying": "y", "side": "right"},
        margin={"t": 56},
        height=120 + ROW_HEIGHT * max(len(rules), *map(len, items), 4),
    )
