"""The report: one HTML file that needs nothing else."""

import math
import os
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from basketry.atomic import atomic_write
from basketry.errors import InputError
from basketry.extras import require
from basketry.report.figures import items_figure, scatter_figure
from basketry.report.graph import graph_figure
from basketry.report.view import RuleView, Shown
from basketry.terminal import printable

_GRAPH_RULES = 20
_BAR_ITEMS = 20


def check_ready(path: str | os.PathLike[str]) -> None:
    """Ask for the extra, and refuse a name such as that of the data file, which the page would overwrite."""
    require("plotly", "plot")
    require("jinja2", "plot")
    if Path(path).suffix.lower() not in (".html", ".htm", ""):
        raise InputError(f"The report is a web page, so {os.fspath(path)!r} should end in .html.")


def write_report(view: RuleView, path: str | os.PathLike[str], *, title: str | None, max_rules: int) -> Path:
    check_ready(path)
    shown = view.top(max_rules)
    figures = {
        "items": items_figure(view.origin, _BAR_ITEMS),
        "scatter": scatter_figure(view, max_rules),
        "graph": graph_figure(view, min(max_rules, _GRAPH_RULES)),
    }
    environment = require("jinja2", "plot").Environment(autoescape=True)
    page = environment.from_string(_asset("page.html")).render(
        title=printable(title or "Association rules"),
        facts=_facts(view),
        notes=list(map(printable, view.notes)),
        caption=shown.caption,
        has_rules=len(shown) > 0,
        is_partial=len(shown) < len(view.antecedent),
        data={"figures": {name: figure.to_plotly_json() for name, figure in figures.items()}}
        | _table(shown, figures["items"].data[0].customdata),
        style=_asset("page.css"),
        script=_asset("page.js"),
        plotly=require("plotly.offline", "plot").get_plotlyjs(),
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))
    return Path(path)


def _asset(name: str) -> str:
    return resources.files("basketry.report").joinpath(name).read_text("utf-8")


def _facts(view: RuleView) -> dict[str, str]:
    origin = view.origin
    return {
        "Baskets": f"{origin.n_transactions:,}",
        "Items": f"{len(origin.catalogue):,}",
        "Items per basket": f"{origin.item_counts.sum() / max(origin.n_transactions, 1):,.1f}",
        "Rules": f"{len(view.antecedent):,}",
    }


def _table(shown: Shown, commonest: Any) -> dict[str, Any]:
    """Items are codes, with labels for those that occur. JSON has no infinity, so that travels as text."""
    codes = np.union1d(shown.antecedent.codes, shown.consequent.codes).tolist()
    by_code = range(len(shown.labels))
    return {
        "labels": [[code, printable(str(shown.labels[code]))] for code in sorted({*codes, *commonest})],
        "antecedents": shown.antecedent.tuples(by_code),
        "consequents": shown.consequent.tuples(by_code),
        "columns": [
            {
                "name": printable(name),
                "whole": values.dtype.kind in "iu",
                "values": [
                    v if math.isfinite(v) else str(v).replace("inf", "Infinity") for v in values.tolist()
                ],
            }
            for name, values in shown.columns.items()
        ],
    }
