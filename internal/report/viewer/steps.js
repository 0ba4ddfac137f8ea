// Draws the table of a function's steps, and says in words what the one at hand did.

const phaseNames = {
  b: "branch chaining", c: "common subexpressions", d: "unreachable code", e: "empty blocks", h: "dead assignments",
  i: "block reordering", j: "loop jumps", k: "register allocation", l: "loop transformations", m: "merge blocks",
  o: "evaluation order", q: "strength reduction", r: "reverse branches", s: "instruction selection", u: "useless jumps",
};
const phaseTitle = (phase) => (Object.hasOwn(phaseNames, phase) ? `${phase} ${phaseNames[phase]}` : phase);
const metricsOf = (view) => Object.keys(view.steps[0]?.metrics ?? {}).sort().reverse();
const signed = (n) => (n > 0 ? "+" : "−") + number(Math.abs(n));

// A step that changed nothing has neither code nor figures of its own.
const stateAt = (view, n) => view.steps.slice(0, n + 1).findLast((step) => step.blocks) ?? {};

function titleOfView(view) {
  const last = stateAt(view, view.steps.length).metrics?.size, baseline = view.baseline?.size;
  return last === undefined || baseline === undefined ? view.name : `${view.name} (${number(baseline)} → ${number(last)})`;
}

// The sizes of the functions, with the rest, add up to the size in the run's summary.
function describeTarget(target) {
  const ofFunctions = target.views.reduce((sum, view) => sum + (stateAt(view, view.steps.length).metrics?.size ?? 0), 0);
  if (!target.size || target.size <= ofFunctions) return target.summary;
  return `${target.summary} Its functions take ${number(ofFunctions)} of its ${number(target.size)} bytes, with any entries that they have in an unwind table. The rest is data, tables and padding.`;
}

function describeChange(view, at, lines) {
  const blocks = view.steps[at].blocks, before = stateAt(view, at - 1).blocks;
  if (!blocks) return "changed nothing";
  if (lines.added + lines.removed > 0) return `added ${lines.added} and removed ${lines.removed} of the lines`;
  return blocks.length === before.length ? "changed no line but for its numbers" : `made ${blocks.length} blocks of ${before.length}`;
}

function drawSteps(view, at, onChoose) {
  const table = byId("steps"), metrics = metricsOf(view), hadFocus = table.contains(document.activeElement);
  table.replaceChildren();
  const head = add(add(table, "thead"), "tr"), body = add(table, "tbody");
  add(head, "th", "Phase", { class: "name" });
  for (const metric of metrics) add(head, "th", metric);
  let before = view.steps[0]?.metrics;
  view.steps.forEach((step, i) => {
    const row = add(body, "tr", "", { class: step.blocks ? "" : "dormant", tabindex: i === at ? 0 : -1, "aria-current": i === at });
    add(row, "td", i ? `${i}. ${phaseTitle(step.phase)}` : "Start", { class: "name" });
    if (!step.blocks) add(row, "td", "no change", { colspan: metrics.length });
    for (const metric of step.blocks ? metrics : []) {
      const change = step.metrics[metric] - before[metric];
      add(row, "td", (change ? `(${signed(change)}) ` : "") + number(step.metrics[metric]));
    }
    before = step.metrics ?? before;
    row.onclick = () => onChoose(i);
  });
  if (view.baseline) {
    const foot = add(add(table, "tfoot"), "tr");
    add(foot, "th", "The baseline", { class: "name" });
    for (const metric of metrics) add(foot, "th", number(view.baseline[metric] ?? NaN));
  }
  if (hadFocus) body.rows[at]?.focus();
}

function describeStep(view, at, lines) {
  if (view.steps.length === 0) return "This target has no code to show.";
  const before = stateAt(view, at - 1).metrics, after = stateAt(view, at).metrics;
  const figures = metricsOf(view).map((metric) => {
    const change = before && before[metric] !== after[metric] ? `${number(before[metric])} → ` : "";
    const baseline = view.baseline?.[metric] === undefined ? "" : ` (the baseline has ${number(view.baseline[metric])})`;
    return `${metric} ${change}${number(after[metric])}${baseline}`;
  });
  const what = at === 0 ? "Before the first step" : `Step ${at}, ${phaseTitle(view.steps[at].phase)}, ${describeChange(view, at, lines)}`;
  return `${what}: ${figures.join(", ")}.`;
}
