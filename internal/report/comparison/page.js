// This file has the controls. Hiding a strategy, or picking one out, holds for every chart.

const hidden = new Set();
let picked = null;
const views = [];

function redrawAll() {
  for (const view of views) view.draw();
}

// A ChartView shows the charts of one table, one at a time, with a legend that reads the lines at one place.
class ChartView {
  constructor(container, charts) {
    this.charts = charts;
    this.holder = html("div");
    this.axis = html("select", { class: "axis" }, ...charts.map((chart, i) => html("option", { value: i }, chart.xLabel)));
    this.whole = html("input", { type: "checkbox", class: "whole" });
    this.place = html("input", { type: "range", min: 0, max: charts[0].x.length - 1, value: charts[0].x.length - 1 });
    this.heading = html("th", { colspan: 2 });
    this.rows = charts[0].lines.map((line) => this.newRow(line.strategy));

    const controls = html("div", { class: "controls" },
      html("label", {}, this.whole, " Whole range"),
      html("label", { class: "place" }, "Read at ", this.place));
    if (charts.length > 1) controls.prepend(html("label", {}, "By ", this.axis));
    const head = html("thead", {}, html("tr", {}, html("th", {}, "show"), html("th", { class: "name" }, "pick out"), this.heading));
    const legend = html("table", { class: "legend" }, head, html("tbody", {}, ...this.rows.map((row) => row.element)));
    container.append(html("div", {}, this.holder, controls), legend);

    this.axis.onchange = () => this.draw();
    this.whole.onchange = () => this.draw();
    this.place.oninput = () => this.read();
    this.holder.onpointermove = (event) => this.pointAt(event);
    this.holder.onpointerdown = (event) => this.pointAt(event);
    new ResizeObserver(() => this.holder.clientWidth !== this.frame?.width && this.draw()).observe(this.holder);
  }

  get chart() {
    return this.charts[this.axis.value];
  }

  newRow(strategy) {
    const show = html("input", { type: "checkbox", "aria-label": `Show ${strategy}` });
    const pick = html("button", { type: "button" }, swatch(strategy), html("span", {}, strategy));
    const value = html("td", { class: "value" });
    const interval = html("td", { class: "interval" });
    show.onchange = () => {
      if (show.checked) hidden.delete(strategy);
      else hidden.add(strategy);
      redrawAll();
    };
    pick.onclick = () => {
      picked = picked === strategy ? null : strategy;
      hidden.delete(strategy);
      redrawAll();
    };
    const element = html("tr", {}, html("td", {}, show), html("td", { class: "name" }, pick), value, interval);
    return { strategy, element, show, pick, value, interval };
  }

  draw() {
    for (const row of this.rows) {
      row.show.checked = !hidden.has(row.strategy);
      row.pick.setAttribute("aria-pressed", row.strategy === picked);
    }
    const width = this.holder.clientWidth;
    if (width === 0) return; // It is folded away, and is drawn when it opens.
    this.frame = newFrame(this.whole.checked ? this.chart.whole : this.chart.focus, width);
    const lines = this.chart.lines.filter((line) => !hidden.has(line.strategy));
    this.holder.replaceChildren(drawChart(this.chart, this.frame, lines, picked));
    this.read();
  }

  pointAt(event) {
    const pixel = event.clientX - this.holder.getBoundingClientRect().left - this.frame.left;
    const distances = this.chart.x.map((x) => Math.abs(this.frame.x(x) - pixel));
    this.place.value = distances.indexOf(Math.min(...distances));
    this.read();
  }

  read() {
    const i = Number(this.place.value);
    const x = this.chart.x[i];
    const place = `${format(x, this.chart.whole.right)} ${this.chart.xLabel}`.replace(" %", "%");
    this.heading.textContent = `at ${place}`;
    this.place.setAttribute("aria-valuetext", place);
    const range = this.chart.focus.top - this.chart.focus.bottom;
    this.chart.lines.forEach((line, k) => {
      const isBeyond = line.middle[i] !== null && !this.frame.shows(line.middle[i]);
      const arrow = line.middle[i] > this.frame.view.top ? "↑ " : "↓ ";
      this.rows[k].value.textContent = (isBeyond ? arrow : "") + format(line.middle[i], range);
      this.rows[k].interval.textContent = `${format(line.low[i], range)} to ${format(line.high[i], range)}`;
    });
    this.holder.querySelector(".cursor").setAttribute("transform", `translate(${this.frame.x(x)})`);
  }
}

for (const container of document.querySelectorAll(".chart")) {
  views.push(new ChartView(container, data.charts[container.dataset.index]));
}
redrawAll();

const ranks = document.getElementById("ranks");
if (ranks) {
  const draw = () => ranks.replaceChildren(drawRanks(data.ranks, ranks.clientWidth));
  draw();
  addEventListener("resize", draw);
}
