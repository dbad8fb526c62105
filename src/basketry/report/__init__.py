"""Plots of rules, and one HTML page that holds them with a table to search."""

from basketry.report.figures import items_figure, scatter_figure
from basketry.report.graph import graph_figure
from basketry.report.page import write_report
from basketry.report.view import RuleView

__all__ = ["RuleView", "graph_figure", "items_figure", "scatter_figure", "write_report"]
