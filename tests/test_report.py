"""The figures, and the report page as headless Chromium runs it from a file."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import basketry as bk

BASKETS = Path(__file__).resolve().parents[1] / "examples" / "baskets.csv"
MARKUP = [
    "</script><script>window.ran=1</script>",
    "<img src=x onerror=window.ran=1>",
    '<a href="x">link</a>',
    "<b>bold</b><br>&amp; <!--<script>",
    "$x^2$ %{y} {{ 7*7 }}",
    "Crème 茶",
]

PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const table = () => all("tbody tr").map((row) => [...row.cells].map(
  (cell) => cell.children.length ? [...cell.children].map((chip) => chip.textContent) : cell.textContent));
const status = () => texts("#status")[0];
const press = (text) => all("button").find((button) => button.textContent === text).click();
const enter = (id, value) => {
  const field = document.getElementById(id);
  field.value = id === "item" ? [...field.options].find((option) => option.text === value).value : value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
};
setTimeout(async () => {
  const seen = {};
  try { STEPS } catch (error) { problems.push(String(error)); }
  document.head.replaceChildren();
  document.body.textContent = JSON.stringify({ seen, problems });
}, 500);
</script></body>"""
WATCH = """<head><script>const problems = [];
addEventListener("error", (event) => problems.push(event.message ?? "a resource failed"), true);
addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => problems.push("asked for " + event.blockedURI));
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Opens a report with no network, runs `steps` in it, and returns what they put in `seen`."""
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("BASKETRY_DATA") else pytest.skip)("chromium is not installed")

    def run(rules, steps, **options):
        path = rules.report(tmp_path / "report.html", **options)
        before, _, after = path.read_text("utf-8").replace("<head>", WATCH, 1).rpartition("</body>")
        path.write_text(before + PROBE.replace("STEPS", steps) + after, "utf-8")
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--dump-dom"]
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        setting = [
            f"--user-data-dir={tmp_path / 'profile'}",
            "--virtual-time-budget=5000",
            "--window-size=1280,900",
        ]
        done = subprocess.run(
            [chromium, *flags, *offline, *setting, path.as_uri()],
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        result = json.loads(html.unescape(re.search("<body>(.*)</body>", done.stdout, re.DOTALL)[1]))
        assert result["problems"] == []
        return result["seen"]

    return run


@pytest.fixture(scope="module")
def rules():
    return bk.mine_rules(BASKETS, min_support=0.01, min_confidence=0.2)


def sides(rows):
    return [(tuple(row[0]), tuple(row[1])) for row in rows]


def test_search_sort_filter_and_pages(rules, browse):
    seen = browse(
        rules,
        """
        seen.facts = texts("dd"); seen.notice = texts("#partial")[0];
        seen.drawn = ["#items .point", "#scatter .point"].map((selector) => all(selector).length);
        seen.first = table(); press("›"); seen.second = table();
        enter("search", "PARM  sauce"); seen.search = [table(), status()];
        enter("search", "caviar"); seen.nothing = [table(), status()];
        press("Clear"); press("count"); seen.most = table(); press("count"); seen.least = table();
        enter("item", "butter"); enter("side", "right"); seen.item = [table(), status()];
        seen.selected = document.getElementById("scatter").data[0].selectedpoints.length;
        press("Clear"); enter("search", "jam"); press("jam"); seen.chip = texts("#item option:checked");
        """,
        max_rules=100,
    )
    best = rules.best(100)
    assert seen["facts"][::3] == ["2,000", f"{len(rules):,}"]
    assert f"The best 100 of {len(rules):,} rules, by leverage" in seen["notice"]
    assert seen["drawn"] == [20, 100]
    assert sides(seen["first"] + seen["second"]) == [rule[:2] for rule in best[:50]]
    assert seen["first"][0][4:6] == [f"{best[0].confidence:.1%}", f"{best[0].lift:.2f}"]
    both = best.filter(containing=["parmesan", "tomato sauce"])
    assert sides(seen["search"][0]) == [rule[:2] for rule in both[:25]]
    assert seen["search"][1].endswith(f" of {len(both)}")
    assert seen["nothing"] == [[], "No rules match"]
    assert [int(row[2]) for row in seen["most"]] == sorted(best["count"], reverse=True)[:25]
    assert [int(row[2]) for row in seen["least"]] == sorted(best["count"])[:25]
    to_butter = {rule[:2] for rule in best if "butter" in rule.consequent}
    assert set(sides(seen["item"][0])) == to_butter
    assert seen["selected"] == len(to_butter) > 0
    assert seen["chip"] == ["jam"]


def test_labels_stay_text(browse):
    rules = bk.mine_rules([MARKUP, MARKUP, MARKUP[:1]], min_count=1, max_size=2).with_measures("conviction")
    rules = rules.with_columns(**{"<i>own</i>": np.full(len(rules), np.nan)})
    seen = browse(
        rules.filter(antecedent=MARKUP),
        """
        seen.title = [document.title, texts("h1")[0]]; seen.headings = texts("th");
        seen.chips = texts(".chip"); seen.bars = texts("#items .ytick"); seen.graph = texts("#graph .ytick");
        Plotly.Fx.hover("items", [{ curveNumber: 0, pointNumber: 1 }]);
        seen.hover = texts("#items .hovertext")[0];
        press("conviction"); seen.top = table()[0];
        enter("search", "creme"); seen.found = status();
        seen.ran = window.ran ?? all("main img, main i, main a[href], main a[*|href]").length;
        """,
        title=MARKUP[0],
    )
    shortened = {label if len(label) <= 36 else label[:35] + "…" for label in MARKUP}
    assert seen["ran"] == 0
    assert seen["title"] == MARKUP[:1] * 2
    assert "<i>own</i>" in seen["headings"]
    assert set(seen["chips"]) == set(MARKUP)
    assert set(seen["bars"]) == shortened
    assert set(seen["graph"]) <= shortened
    assert seen["hover"].startswith(MARKUP[4])
    assert seen["top"][6:8] == ["∞", ""]
    assert seen["found"] == "1–10 of 10"


def test_no_rules(browse):
    seen = browse(
        bk.mine_rules([["a"], ["b"]], min_support=0.9), "seen.all = [status(), ...texts('header p')]"
    )
    assert seen["all"][0] == "No rules match"
    assert "min_support=0.9" in seen["all"][-1]


def test_figures(rules):
    best = rules.best(30)
    (points,) = rules.plot_scatter(30).data
    assert [points.x, points.y, points.marker.color] == [
        tuple(best[name]) for name in ("support", "confidence", "lift")
    ]
    assert rules.sort("lift").plot_scatter(3).layout.title.text == f"The first 3 of {len(rules):,} rules"
    graph = rules.plot_graph(30)
    assert set(graph.layout.yaxis.ticktext) == {item for rule in best for item in rule.antecedent}
    assert set(graph.layout.yaxis2.ticktext) == {item for rule in best for item in rule.consequent}
    assert graph.data[0].x.count(None) == sum(len(rule.antecedent) for rule in best)
    assert list(rules.plot_items(5).layout.yaxis.ticktext) == list(bk.read(BASKETS).item_counts(5))


def test_graph_edges_join_each_rule_to_its_items(rules):
    graph = rules.plot_graph(12)
    for edges, axis, side in (
        (graph.data[0], graph.layout.yaxis, 0),
        (graph.data[1], graph.layout.yaxis2, 1),
    ):
        ends = np.array(edges.y, float).reshape(edges.y.count(None), -1)[:, [0, -2]]
        place = dict(zip(axis.ticktext, axis.tickvals, strict=True))
        rule_places = zip(graph.data[-1].y, rules.best(12), strict=True)
        np.testing.assert_allclose(
            ends, [(y, place[item]) for y, rule in rule_places for item in rule[side]], atol=1e-4
        )


def test_a_report_never_replaces_a_data_file(rules, tmp_path):
    with pytest.raises(bk.InputError, match="should end in"):
        rules.report(tmp_path / "orders.csv")
    assert not list(tmp_path.iterdir())
