"use strict";
// Users' text reaches the document through textContent alone.
(() => {
  const PAGE_ROWS = 25;
  const $ = (id) => document.getElementById(id);
  const data = JSON.parse($("data").textContent);
  const labels = new Map(data.labels);
  const spell = (codes) => codes.map((code) => labels.get(code)).join("\n");
  const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  const collator = new Intl.Collator(undefined, { numeric: true });
  const rows = data.antecedents.map((_, row) => row);
  const searchable = rows.map((row) => fold(spell([...data.antecedents[row], ...data.consequents[row]])));
  const state = { rows, first: 0, column: null, descending: false };

  function element(tag, text = "", className = "") {
    return Object.assign(document.createElement(tag), { textContent: text, className });
  }

  function sideColumn(name, sides) {
    const texts = sides.map(spell);
    const chip = (code) => {
      const button = element("button", labels.get(code), String(code) === $("item").value ? "chip chosen" : "chip");
      button.onclick = () => chooseItem(code);
      return button;
    };
    return {
      name,
      className: "side",
      compare: (a, b) => collator.compare(texts[a], texts[b]),
      content: (row) => sides[row].map(chip),
    };
  }

  // One number of decimals for a whole column, enough for three digits of a typical value.
  function numberColumn({ name, whole, values }) {
    const numbers = values.map(Number);
    const isShare = name === "support" || name === "confidence";
    const sizes = numbers.filter((n) => n && isFinite(n)).map(Math.abs).sort((a, b) => a - b);
    const typical = (sizes[sizes.length >> 1] ?? 1) * (isShare ? 100 : 1);
    const digits = whole ? 0 : Math.max(2 - Math.floor(Math.log10(typical)), isShare ? 1 : 2);
    const fixed = { style: isShare ? "percent" : "decimal", minimumFractionDigits: digits, maximumFractionDigits: digits };
    const format = new Intl.NumberFormat("en", digits > 6 && !isShare ? { notation: "scientific" } : fixed);
    return {
      name: name.replaceAll("_", " "),
      className: "",
      ascendsFirst: name === "rank",
      isMissing: (row) => isNaN(numbers[row]),
      compare: (a, b) => (numbers[a] > numbers[b]) - (numbers[a] < numbers[b]),
      content: (row) => [isNaN(numbers[row]) ? "" : format.format(numbers[row])],
    };
  }

  const columns = [
    sideColumn("if", data.antecedents),
    sideColumn("then", data.consequents),
    ...data.columns.map(numberColumn),
  ];

  function drawRows() {
    const shown = state.rows.slice(state.first, state.first + PAGE_ROWS);
    const line = (row) => {
      const cells = element("tr");
      for (const column of columns) {
        cells.appendChild(element("td", "", column.className)).append(...column.content(row));
      }
      return cells;
    };
    document.querySelector("tbody").replaceChildren(...shown.map(line));
    const [first, last, total] = [state.first + 1, state.first + shown.length, state.rows.length];
    const count = (n) => n.toLocaleString("en");
    $("status").textContent = total ? `${count(first)}–${count(last)} of ${count(total)}` : "No rules match";
    $("previous").disabled = first === 1;
    $("next").disabled = last === total;
  }

  function matchingRows() {
    const words = fold($("search").value).split(/\s+/).filter(Boolean);
    const item = $("item").value;
    const sides = { left: [data.antecedents], right: [data.consequents], either: [data.antecedents, data.consequents] };
    const hasItem = (row) => !item || sides[$("side").value].some((side) => side[row].includes(Number(item)));
    return rows.filter((row) => hasItem(row) && words.every((word) => searchable[row].includes(word)));
  }

  function update() {
    const { column, descending } = state;
    state.rows = matchingRows();
    state.first = 0;
    if (column) {
      const missing = column.isMissing ?? (() => false);
      state.rows.sort((a, b) => missing(a) - missing(b) || (descending ? column.compare(b, a) : column.compare(a, b)));
    }
    drawRows();
  }

  function filter() {
    update();
    Plotly.restyle("scatter", { selectedpoints: [state.rows.length < rows.length ? state.rows : null] });
  }

  function chooseItem(code) {
    $("item").value = code;
    filter();
  }

  function sortBy(column, heading) {
    state.descending = state.column === column ? !state.descending : !column.className && !column.ascendsFirst;
    state.column = column;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", state.descending ? "descending" : "ascending");
    update();
  }

  function turnPage(step) {
    state.first += step * PAGE_ROWS;
    drawRows();
  }

  for (const column of columns) {
    const heading = document.querySelector("thead tr").appendChild(element("th", "", column.className));
    heading.appendChild(element("button", column.name)).onclick = () => sortBy(column, heading);
  }
  for (const [code, label] of labels) $("item").append(new Option(label, code));
  $("filters").oninput = filter;
  $("filters").onsubmit = (event) => event.preventDefault();
  $("clear").onclick = () => {
    $("filters").reset();
    filter();
  };
  $("previous").onclick = () => turnPage(-1);
  $("next").onclick = () => turnPage(1);
  drawRows();

  for (const [id, figure] of Object.entries(data.figures)) {
    const buttons = id === "scatter" ? ["zoom2d", "pan2d", "resetScale2d", "toImage"] : ["toImage"];
    const config = { responsive: true, displaylogo: false, modeBarButtons: [buttons] };
    $(id).style.height = `${figure.layout.height}px`;
    Plotly.newPlot(id, figure.data, figure.layout, config);
    $(id).on("plotly_click", ({ points: [point] }) => {
      if (point.customdata === undefined) return;
      chooseItem(point.customdata);
      $("rules").scrollIntoView({ behavior: "smooth" });
    });
  }
})();
