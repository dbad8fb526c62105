"""The README's chart: every core case as a dot, and each task's geometric mean as a bar."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from bench.records import Record, by_group, mean_ratio
from bench.tables import times

TASKS = {
    "count": "Count itemsets\n(one thread)",
    "frequent": "Frequent itemsets",
    "closed": "Closed itemsets",
    "maximal": "Maximal itemsets",
    "rules_single": "Rules",
}
BAR, INK = "#9ec5e8", "#17324d"


def draw(records: list[Record], path: Path) -> None:
    groups = by_group([record for record in records if record.group in TASKS and record.ratio])
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    axes = figure.subplots()
    for row, members in enumerate(groups.values()):
        mean, ratios = mean_ratio(members) or 1, [record.ratio or 1 for record in members]
        axes.barh(row, mean - 1, left=1, height=0.62, color=BAR)
        axes.plot(ratios, [row] * len(ratios), "o", color=INK, markersize=4, alpha=0.75)
        place = axes.get_yaxis_transform()
        axes.text(1.02, row, times(mean), transform=place, va="center", weight="bold", size=12, color=INK)
    axes.axvline(1, color=INK, linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.minorticks_off()
    axes.set_yticks(range(len(groups)), [TASKS[task] for task in groups])
    axes.invert_yaxis()
    axes.tick_params(left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.set_title("Speed relative to the fastest other library on each case", loc="left", weight="bold")
    axes.set_xlabel("Dots are public data sets and bars their geometric mean; logarithmic scale")
    # A fixed salt and no date keep the file the same for the same results.
    with matplotlib.rc_context({"svg.hashsalt": "basketry"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
