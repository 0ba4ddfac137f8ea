"use strict";
// This file draws. It knows nothing of the page's controls.

const data = JSON.parse(document.getElementById("data").textContent);
const COLOURS = 10;
const DASHES = ["", "7 3", "2 2", "9 3 2 3", "4 4", "12 3", "1 4"];
const SHAPES = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.5-3.5h7v7h-7z",
  "M0-4.5 4.5 3.5h-9z",
  "M0-5 4.5 0 0 5-4.5 0z",
  "M0 4.5 4.5-3.5h-9z",
];
const MARGIN = { top: 8, right: 14, bottom: 40 };
// The width of a character, for the room that labels need.
const CHARACTER = 7.5;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// format keeps the digits that matter in a range of some size.
function format(value, range) {
  if (value === null) return "-";
  if (range < 1e-4 || Math.abs(value) >= 1e15) return String(Number(value.toPrecision(5)));
  return Number.isInteger(value) ? String(value) : value.toFixed(Math.max(0, 3 - Math.round(Math.log10(range))));
}

// lookOf tells strategies apart in three ways, so that any one of them will do.
function lookOf(strategy) {
  const i = data.strategies.indexOf(strategy);
  return {
    style: `color: var(--c${i % COLOURS})`,
    dashes: DASHES[i % DASHES.length],
    // Once the ten colours repeat, each has another shape.
    shape: SHAPES[(i + 2 * Math.floor(i / 10)) % SHAPES.length],
    isHollow: Math.floor(i / SHAPES.length) % 2 === 1,
  };
}

function marker(look, x, y) {
  return svg("path", { class: look.isHollow ? "marker hollow" : "marker", d: look.shape, transform: `translate(${x} ${y})` });
}

function swatch(strategy) {
  const look = lookOf(strategy);
  const line = svg("path", { class: "line", d: "M0 7H38", "stroke-dasharray": look.dashes });
  return svg("svg", { width: 38, height: 14, style: look.style, "aria-hidden": "true" }, line, marker(look, 19, 7));
}

// ticks returns about so many round values.
function ticks(low, high, count) {
  const rough = (high - low) / count;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const stride = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough * 0.999);
  const values = [];
  for (let n = Math.ceil(low / stride); n * stride <= high && values.length <= count + 1; n++) {
    values.push(Number((n * stride).toPrecision(12)));
  }
  return values;
}

// newFrame maps a window of a chart to the pixels within its axes.
function newFrame(view, width) {
  const height = Math.max(260, Math.min(400, width * 0.55));
  const yTicks = ticks(view.bottom, view.top, 7);
  const left = 26 + CHARACTER * Math.max(1, ...yTicks.map((tick) => String(tick).length));
  const inner = { width: width - left - MARGIN.right, height: height - MARGIN.top - MARGIN.bottom };
  const share = (value) => (value - view.bottom) / (view.top - view.bottom);
  return {
    view, width, height, left, inner, yTicks,
    x: (value) => (inner.width * value) / view.right,
    // What is beyond the frame is clipped, and need only stay beyond it.
    y: (value) => inner.height * (1 - Math.max(-1, Math.min(2, share(value)))),
    shows: (value) => value !== null && share(value) >= 0 && share(value) <= 1,
  };
}

function drawAxes(chart, frame) {
  const { width, height } = frame.inner;
  const parts = [];
  for (const tick of ticks(0, frame.view.right, Math.max(3, width / 80))) {
    parts.push(svg("line", { class: "rule", x1: frame.x(tick), x2: frame.x(tick), y2: height }));
    parts.push(svg("text", { x: frame.x(tick), y: height + 16, "text-anchor": "middle" }, String(tick)));
  }
  for (const tick of frame.yTicks) {
    parts.push(svg("line", { class: "rule", x2: width, y1: frame.y(tick), y2: frame.y(tick) }));
    parts.push(svg("text", { x: -6, y: frame.y(tick) + 4, "text-anchor": "end" }, String(tick)));
  }
  if (frame.shows(chart.goal)) {
    parts.push(svg("line", { class: "goal", x2: width, y1: frame.y(chart.goal), y2: frame.y(chart.goal) }));
    const below = frame.y(chart.goal) < height / 2;
    parts.push(svg("text", { x: 4, y: frame.y(chart.goal) + (below ? 13 : -4) }, chart.goalLabel));
  }
  const turned = `translate(${12 - frame.left} ${height / 2}) rotate(-90)`;
  parts.push(svg("text", { x: width / 2, y: height + 34, "text-anchor": "middle" }, chart.xLabel));
  parts.push(svg("text", { transform: turned, "text-anchor": "middle" }, chart.yLabel));
  parts.push(svg("rect", { class: "frame", width, height }));
  return parts;
}

// stairs returns the corners of a line, in which each value holds until the next. missing is the pixel for none.
function stairs(chart, values, frame, missing) {
  const corners = [];
  let last = null;
  values.forEach((value, i) => {
    const x = frame.x(chart.x[i]).toFixed(1);
    const y = value === null ? missing : frame.y(value).toFixed(1);
    if (last !== null) corners.push(`${x},${last}`);
    if (y !== null && y !== last) corners.push(`${x},${y}`);
    last = y;
  });
  return corners;
}

function drawSeries(chart, line, frame, options) {
  const look = lookOf(line.strategy);
  const series = svg("g", { class: `series ${options.emphasis}`, style: look.style }, svg("title", {}, line.strategy));
  series.dataset.strategy = line.strategy;
  if (options.hasBand) {
    const exists = (values) => values.map((value, i) => (line.middle[i] === null ? null : value));
    const high = stairs(chart, exists(line.high), frame, -frame.inner.height);
    const low = stairs(chart, line.low.map((value, i) => (line.middle[i] === null ? Infinity : value)), frame, 2 * frame.inner.height);
    series.append(svg("polygon", { class: "band", points: [...high, ...low.reverse()].join(" ") }));
  }
  const points = stairs(chart, line.middle, frame, null).join(" ");
  series.append(svg("polyline", { class: "line", points, "stroke-dasharray": look.dashes }));
  // The markers of the lines take turns, so that those of equal lines do not hide each other.
  const visible = chart.x.filter((x) => x <= frame.view.right).length;
  const count = Math.max(2, Math.round(frame.inner.width / 140));
  const offset = (chart.lines.indexOf(line) + 0.5) / chart.lines.length;
  for (let n = 0; n < count; n++) {
    const i = Math.floor(((n + offset) / count) * visible);
    if (frame.shows(line.middle[i])) series.append(marker(look, frame.x(chart.x[i]), frame.y(line.middle[i])));
  }
  return series;
}

// drawChart takes the lines to show, and the strategy that is picked out, if any is.
function drawChart(chart, frame, lines, picked) {
  const hasPick = lines.some((line) => line.strategy === picked);
  const area = svg("svg", frame.inner);
  const pickedLast = [...lines].reverse().sort((a, b) => (a.strategy === picked) - (b.strategy === picked));
  for (const line of pickedLast) {
    const isPicked = line.strategy === picked;
    const emphasis = isPicked ? "picked" : hasPick ? "faint" : "";
    area.append(drawSeries(chart, line, frame, { emphasis, hasBand: hasPick ? isPicked : lines.length <= 3 }));
  }
  area.append(svg("line", { class: "cursor", y2: frame.inner.height }));
  const label = `${chart.yLabel} by ${chart.xLabel}`;
  const inner = svg("g", { transform: `translate(${frame.left} ${MARGIN.top})` }, ...drawAxes(chart, frame), area);
  return svg("svg", { class: "plot", width: frame.width, height: frame.height, role: "img", "aria-label": label }, inner);
}

// drawRanks draws a critical-difference diagram with a row for each strategy, which suits a narrow window too.
function drawRanks(ranks, width) {
  const ROW = 24;
  const TOP = 46;
  const count = ranks.strategies.length;
  const longest = Math.min(Math.max(...ranks.strategies.map((name) => name.length)), Math.floor((width * 0.36) / CHARACTER));
  const left = CHARACTER * longest + 14;
  const right = width - 46 - 9 * ranks.groups.length;
  const x = (rank) => left + ((right - left) * (rank - 1)) / (count - 1);
  const y = (row) => TOP + ROW * (row + 0.5);
  const figure = svg("svg", { width, height: TOP + ROW * count + 4, role: "img", "aria-label": "Mean ranks" });
  for (let rank = 1; rank <= count; rank += Math.ceil(count / ((right - left) / 18))) {
    figure.append(svg("line", { class: "rule", x1: x(rank), x2: x(rank), y1: TOP - 4, y2: TOP + ROW * count }));
    figure.append(svg("text", { x: x(rank), y: TOP - 9, "text-anchor": "middle" }, String(rank)));
  }
  if (ranks.friedman && ranks.friedman.critical_difference <= count - 1) {
    const end = x(1 + ranks.friedman.critical_difference);
    figure.append(svg("path", { class: "frame", d: `M${left} 8v8m0-4H${end}m0-4v8` }));
    figure.append(svg("text", { x: left - 8, y: 16, "text-anchor": "end" }, "CD"));
  }
  ranks.strategies.forEach((name, row) => {
    const look = lookOf(name);
    const short = name.length > longest ? "…" + name.slice(1 - longest) : name;
    figure.append(svg("text", { class: "label", y: y(row) + 4 }, short, svg("title", {}, name)));
    figure.append(svg("g", { style: look.style }, marker(look, x(ranks.meanRanks[row]), y(row))));
    figure.append(svg("text", { x: x(ranks.meanRanks[row]) + 9, y: y(row) + 4 }, ranks.meanRanks[row].toFixed(2)));
  });
  ranks.groups.forEach(([first, last], i) => {
    const at = right + 46 + 9 * i;
    figure.append(svg("line", { class: "group", x1: at, x2: at, y1: y(first) - 5, y2: y(last) + 5 }));
  });
  return figure;
}
