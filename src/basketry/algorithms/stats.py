"""The core's flat statistics, put in the shape that `result.stats` shows."""

from typing import Any

Figures = dict[str, Any]


def recorded_since(before: Figures, after: Figures) -> Figures:
    """What one job added to a context's counts and lists."""
    added = {}
    for name, value in after.items():
        if name not in ("seconds", "peak_memory") and value != before.get(name):
            is_list = isinstance(value, list)
            added[name] = value[len(before.get(name, ())) :] if is_list else value - before.get(name, 0)
    return added


def arranged(recorded: Figures) -> Figures:
    figures: Figures = {"frequent": []} | recorded
    if "rows" in figures:
        # The last level may be prepared for and then have nothing to join.
        figures["rows"] = figures["rows"][: len(figures["candidates"]) - 1]
    if "try_level" in figures:
        levels = figures.pop("try_level")
        for name, flat in (("table_sizes", "try_size"), ("collisions", "try_collisions")):
            figures[name] = [[] for _ in range(levels[-1])]
            for level, value in zip(levels, figures.pop(flat), strict=True):
                figures[name][level - 1].append(value)
    if "fit_size" in figures:
        fields = ("size", "intercept", "slope", "sigma")
        fits = zip(*(figures.pop(f"fit_{field}") for field in fields), strict=True)
        figures["fits"] = [dict(zip(fields, fit, strict=True)) for fit in fits]
    return figures
