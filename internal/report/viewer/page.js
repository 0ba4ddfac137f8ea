// Holds which step is shown, and asks the server for the rest.

const { targets, editable, strategies } = JSON.parse(byId("data").textContent);
const names = {
  b: "branch chaining", c: "common subexpressions", d: "unreachable code", e: "empty blocks", h: "dead assignments",
  i: "block reordering", j: "loop jumps", k: "register allocation", l: "loop transformations", m: "merge blocks",
  o: "evaluation order", q: "strength reduction", r: "reverse branches", s: "instruction selection", u: "useless jumps",
};
// A served tab remembers its target, and a search's best that is not yet accepted. The server keeps the steps.
const remember = (key, value) => editable && sessionStorage.setItem(location.pathname + key, JSON.stringify(value));
const recall = (key) => (editable ? JSON.parse(sessionStorage.getItem(location.pathname + key)) : null);
const targetNamed = (name) => targets.find((t) => t.name === name);
let target, at;
const steps = () => target.views[byId("function").selectedIndex]?.steps ?? [];
const sequenceUpTo = (n) => (target.point.sequence ?? []).slice(0, n);

// The server answers in lines of JSON. All but the last are news.
async function ask(path, question, onNews) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(question) });
  let text = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (text + chunk).split("\n");
    text = lines.pop();
    for (const line of lines.map((line) => JSON.parse(line))) {
      if (line.error) throw new Error(line.error);
      if ("result" in line) return line.result;
      onNews(line);
    }
  }
  throw new Error("attune has stopped.");
}

// Runs what the user asked for, and shows its result or why it was refused.
const act = (action) => async (...args) => {
  document.body.ariaBusy = true;
  try {
    byId("message").textContent = (await action(...args)) ?? "";
  } catch (error) {
    byId("message").textContent = error.message;
  }
  document.body.ariaBusy = false;
};

// The steps change only once the server has accepted them.
async function load(chosen, sequence) {
  if (sequence || !chosen.views) {
    const before = chosen.point.sequence ?? [];
    const question = { target: chosen.name, steps: sequence ?? before, replaces: sequence && before };
    chosen.views = (await ask("show", question)) ?? [];
    chosen.point.sequence = sequence ?? chosen.point.sequence;
  }
  target = chosen;
  remember("target", target.name);
  byId("target").value = target.name;
  byId("function").replaceChildren(...target.views.map((view) => new Option(view.name)));
  byId("function").parentNode.hidden = target.views.length === 1 && target.views[0].name === target.name;
  byId("phases").replaceChildren();
  for (const phase of editable ? target.phases : [])
    add(byId("phases"), "button", phase, { title: names[phase], id: "phase-" + phase }).onclick = act(() => append([phase]));
  show(Infinity);
}

const append = (more) => load(target, [...sequenceUpTo(at), ...more]);

function show(n) {
  const all = steps(), table = byId("steps"), metrics = Object.keys(all[0]?.metrics ?? {}).sort().reverse();
  at = Math.max(0, Math.min(n, all.length - 1));
  table.replaceChildren();
  const head = add(table, "tr");
  for (const title of ["Phase", ...metrics]) add(head, "th", title);
  all.forEach((step, i) => {
    const row = add(table, "tr", "", { class: (i === at ? "current " : "") + (step.blocks ? "" : "dormant") });
    add(row, "td", i ? `${i}. ${step.phase} ${Object.hasOwn(names, step.phase) ? names[step.phase] : ""}` : "Start");
    for (const metric of metrics) {
      const first = all[0].metrics[metric], value = step.metrics?.[metric];
      add(row, "td", step.blocks ? number(value) + (first ? ` (${Math.round((100 * value) / first)}%)` : "") : "dormant");
    }
    row.onclick = () => show(i);
  });
  byId("back").disabled = at === 0;
  byId("forward").disabled = at >= all.length - 1;
  const blocksAt = (i) => all.slice(0, i + 1).findLast((step) => step.blocks)?.blocks ?? [];
  drawCode(blocksAt(at), blocksAt(Math.max(0, at - 1)), edit);
  drawGraph(blocksAt(at));
}

function edit(row, place) {
  if (!editable || row.querySelector("input")) return;
  const text = row.textContent;
  row.replaceChildren();
  const input = add(row, "input", "", { value: text, "aria-label": "RTL " + place, spellcheck: false });
  input.select();
  input.onkeydown = (event) => {
    if (event.key === "Enter") act(() => append([`${place}: ${input.value.trim()}`]))();
    if (event.key === "Escape") row.textContent = text;
  };
}

async function search() {
  const from = { target, steps: sequenceUpTo(at) }, budget = Number(byId("budget").value);
  const running = (now) => ([byId("search").disabled, byId("stop").disabled] = [now, !now]);
  running(true);
  byId("accept").disabled = true;
  byId("done").max = budget;
  try {
    const best = await ask("search", { target: target.name, steps: from.steps, strategy: byId("strategy").value, budget }, (news) => {
      byId("done").value = news.trials;
      byId("news").textContent = `${number(news.trials)} trials. The objective is ${number(news.best)}, and the batch compiler's from here ${number(news.baseline)}. ` +
        `The best trial: ${(news.sequence ?? []).join(" ")}${news.stop ? ". Ended: " + news.stop : ""}.`;
    });
    remember("found", { target: from.target.name, steps: [...from.steps, ...(best ?? [])] });
    byId("accept").disabled = false;
  } finally {
    running(false);
  }
}

document.body.classList.toggle("editable", editable);
byId("target").append(...targets.map((t) => new Option(t.name)));
byId("strategy").append(...(strategies ?? []).map((name) => new Option(name, name, name === "auto", name === "auto")));
byId("target").onchange = act((event) => load(targets[event.target.selectedIndex]));
byId("function").onchange = () => show(Infinity);
byId("back").onclick = () => show(at - 1);
byId("forward").onclick = () => show(at + 1);
byId("search").onclick = act(search);
byId("stop").onclick = () => ask("stop", {});
byId("accept").disabled = !recall("found");
byId("accept").onclick = act(() => load(targetNamed(recall("found").target), recall("found").steps));
byId("save").onclick = act(() => ask("save", {}));
document.onkeydown = (event) => {
  if (!event.target.matches("input, select") && /^Arrow(Left|Right)$/.test(event.key)) show(at + (event.key === "ArrowLeft" ? -1 : 1));
};
act(() => load(targetNamed(recall("target")) ?? targets[0]))();
