"use strict";
// Draws one step: its code with what changed, and its graph. Text goes in only as text.

const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en", { maximumFractionDigits: 4 });

function add(parent, tag, text = "", attributes = {}) {
  const child = document.createElementNS(parent.namespaceURI, tag);
  child.textContent = text;
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  return parent.appendChild(child);
}

// Blocks and LLVM's values are numbered anew after each phase, which is no change.
const essence = (line) => line.replace(/\bL\d+|%\d+/g, "_");

// Returns the lines of before that are gone, by the line of after that follows them, and the lines of after that are new.
function compare(before, after) {
  const removed = Array.from({ length: after.length + 1 }, () => []), added = new Set();
  const a = before.map(essence), b = after.map(essence);
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  while (a.length > same && b.length > same && a.at(-1) === b.at(-1)) a.pop(), b.pop();
  const isRemoved = (a.length - same) * (b.length - same) > 25e6 ? byNearness(a, b) : bySubsequence(a, b, same);
  for (let i = same, j = same; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) i++, j++;
    else if (j === b.length || (i < a.length && isRemoved(i, j))) removed[j].push(before[i++]);
    else added.add(j++);
  }
  return { removed, added };
}

// Each of these returns whether, where a[i] and b[j] differ, it is a[i] that has been removed. This one finds the fewest changes.
function bySubsequence(a, b, same) {
  const width = b.length - same + 1, common = new Uint16Array((a.length - same + 1) * width);
  const at = (i, j) => (i - same) * width + j - same;
  for (let i = a.length - 1; i >= same; i--)
    for (let j = b.length - 1; j >= same; j--)
      common[at(i, j)] = a[i] === b[j] ? common[at(i + 1, j + 1)] + 1 : Math.max(common[at(i + 1, j)], common[at(i, j + 1)]);
  return (i, j) => common[at(i + 1, j)] >= common[at(i, j + 1)];
}

// This one is quick enough for a huge function. It keeps whichever line comes sooner on the other side.
function byNearness(a, b) {
  const distance = (lines, from, line) => {
    const found = lines.slice(from, from + 200).indexOf(line);
    return found < 0 ? Infinity : found;
  };
  return (i, j) => {
    const toRemove = distance(a, i, b[j]), toAdd = distance(b, j, a[i]);
    return toRemove === toAdd ? i / a.length <= j / b.length : toRemove < toAdd;
  };
}

// Returns how many lines are new, and how many are gone. onEdit is null if lines cannot be edited.
function drawCode(blocks, earlier, onEdit) {
  const code = byId("code"), linesOf = (all) => all.flatMap((block) => block.lines ?? []);
  const { removed, added } = compare(linesOf(earlier), linesOf(blocks));
  const drawRemoved = (n) => removed[n].forEach((line) => add(code, "div", line, { class: "line removed" }));
  let n = 0;
  code.replaceChildren();
  for (const block of blocks) {
    add(code, "div", block.label + ":", { class: "label", id: "block-" + block.label, "data-runs": block.runs < 0 ? "" : "ran " + number(block.runs) + "×" });
    (block.lines ?? []).forEach((line, i) => {
      drawRemoved(n);
      const row = add(code, "div", line, { class: added.has(n) ? "line added" : "line" });
      if (onEdit) {
        row.tabIndex = n === 0 ? 0 : -1;
        row.onclick = () => onEdit(row, `${block.label}.${i}`);
      }
      n++;
    });
  }
  drawRemoved(n);
  return { added: added.size, removed: removed.flat().length };
}

// Blocks stand in the order of the code. Jumps forward curve to the right, and jumps back to the left.
function drawGraph(blocks) {
  const graph = byId("graph"), pitch = 44, height = 24, left = 70, width = 130;
  const rows = new Map(blocks.map((block, i) => [block.label, i])), most = Math.max(1, ...blocks.map((block) => block.runs));
  graph.replaceChildren();
  graph.setAttribute("width", 2 * left + width);
  graph.setAttribute("height", blocks.length * pitch);
  blocks.forEach((block, i) => {
    const top = i * pitch + 1, heat = Math.log1p(Math.max(0, block.runs)) / Math.log1p(most);
    const box = add(graph, "rect", "", { x: left, y: top, width, height, rx: 4, "fill-opacity": 0.45 * heat, tabindex: 0, role: "link", "aria-label": "Block " + block.label });
    box.onclick = () => byId("block-" + block.label).scrollIntoView();
    add(graph, "text", block.label + (block.runs < 0 ? "" : " ×" + number(block.runs)), { x: left + width / 2, y: top + 16 });
    for (const to of new Set(block.successors)) {
      const j = rows.get(to), side = j > i ? 1 : -1, x = j > i ? left + width : left, y = j * pitch + 7;
      const bend = x + side * Math.min(85, 22 + 9 * Math.abs(j - i));
      const d = j === i + 1 ? `M${left + width / 2} ${top + height}V${j * pitch}m-4-6l4 6 4-6` : `M${x} ${top + 18}C${bend} ${top + 18} ${bend} ${y} ${x} ${y}m${6 * side}-4l${-6 * side} 4 ${6 * side} 4`;
      add(graph, "path", "", { d, class: j > i ? "" : "back" });
    }
  });
}
