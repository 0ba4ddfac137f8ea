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

// Returns the lines of before that are gone, by the line of after that follows them, and
// the lines of after that are new, from their longest common subsequence.
function compare(before, after) {
  const removed = Array.from({ length: after.length + 1 }, () => []), added = new Set();
  const a = before.map(essence), b = after.map(essence), width = b.length + 1;
  if (a.length * b.length > 25e6) return { removed, added };
  const common = new Uint16Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; i--)
    for (let j = b.length - 1; j >= 0; j--)
      common[i * width + j] = a[i] === b[j] ? common[(i + 1) * width + j + 1] + 1 : Math.max(common[(i + 1) * width + j], common[i * width + j + 1]);
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) i++, j++;
    else if (j === b.length || (i < a.length && common[(i + 1) * width + j] >= common[i * width + j + 1])) removed[j].push(before[i++]);
    else added.add(j++);
  }
  return { removed, added };
}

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
      const row = add(code, "div", line, { class: added.has(n++) ? "line added" : "line" });
      row.onclick = () => onEdit(row, `${block.label}.${i}`);
    });
  }
  drawRemoved(n);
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
    add(graph, "rect", "", { x: left, y: top, width, height, rx: 4, fill: `hsl(35 100% ${100 - 35 * heat}%)` }).onclick = () => byId("block-" + block.label).scrollIntoView();
    add(graph, "text", block.label + (block.runs < 0 ? "" : " ×" + number(block.runs)), { x: left + width / 2, y: top + 16 });
    for (const to of new Set(block.successors)) {
      const j = rows.get(to), side = j > i ? 1 : -1, x = j > i ? left + width : left, y = j * pitch + 7;
      const bend = x + side * Math.min(85, 22 + 9 * Math.abs(j - i));
      const d = j === i + 1 ? `M${left + width / 2} ${top + height}V${j * pitch}m-4-6l4 6 4-6` : `M${x} ${top + 18}C${bend} ${top + 18} ${bend} ${y} ${x} ${y}m${6 * side}-4l${-6 * side} 4 ${6 * side} 4`;
      add(graph, "path", "", { d, class: j > i ? "" : "back" });
    }
  });
}
