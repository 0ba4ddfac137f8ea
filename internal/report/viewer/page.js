// Holds which step is shown and what can be undone, and asks the server for the rest.

const { targets, served, editable, strategies } = JSON.parse(byId("data").textContent);
// A served tab remembers its target, its actions, and a search's best that is not yet accepted. The server keeps the steps.
const remember = (key, value) => editable && sessionStorage.setItem(location.pathname + key, JSON.stringify(value));
const recall = (key) => (editable ? JSON.parse(sessionStorage.getItem(location.pathname + key)) : null);
const targetNamed = (name) => targets.find((t) => t.name === name);
let target, at;
const view = () => target.views[byId("function").selectedIndex] ?? { steps: [] };
const sequenceUpTo = (n) => (target.point.sequence ?? []).slice(0, n);
// An action is a change of a target's steps from before to after, or else a save.
const actions = recall("actions") ?? { done: [], undone: [] };

// The server answers in lines of JSON. All but the last are news.
async function ask(path, question, onNews) {
  const stopped = new Error("attune view has stopped. Start it again, and open the address that it prints.");
  const response = await fetch(path, { method: "POST", body: JSON.stringify(question) }).catch(() => null);
  if (!response?.ok) throw stopped;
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
  throw stopped;
}

// Shows the result of what the user asked for, or why it was refused.
let underWay = 0;
async function showResult(promise) {
  underWay++;
  document.body.ariaBusy = true;
  try {
    byId("message").textContent = (await promise) ?? "";
  } catch (error) {
    byId("message").textContent = error.message;
  }
  remember("actions", actions);
  byId("undo").ariaDisabled = actions.done.length === 0;
  byId("redo").ariaDisabled = actions.undone.length === 0;
  document.body.ariaBusy = --underWay > 0;
}

// Each action waits for the one before it, since it builds on the steps that this leaves.
let lastAction = Promise.resolve();
const act = (action) => (...args) => (lastAction = showResult(lastAction.then(() => action(...args))));

// The steps change only once the server has accepted them.
async function load(chosen, sequence) {
  if (sequence || !chosen.views) {
    const before = chosen.point.sequence ?? [];
    const question = { target: chosen.name, steps: sequence ?? before, replaces: sequence && before };
    chosen.views = served ? ((await ask("show", question)) ?? []) : [];
    chosen.point.sequence = sequence ?? chosen.point.sequence;
  }
  if (target !== chosen) drawPhases(chosen);
  target = chosen;
  remember("target", target.name);
  byId("target").value = target.name;
  byId("summary").textContent = describeTarget(target);
  byId("function").replaceChildren(...target.views.map((view) => new Option(titleOfView(view))));
  byId("function").parentNode.hidden = target.views.length === 1 && target.views[0].name === target.name;
  show(Infinity);
}

function drawPhases(chosen) {
  byId("phases").replaceChildren();
  for (const phase of editable ? chosen.phases : [])
    add(byId("phases"), "button", phaseTitle(phase), { id: "phase-" + phase }).onclick = act(() => append(phase));
}

async function save(action) {
  const { message, number } = await ask("save", {});
  action.number = number;
  return message;
}

const perform = (action) => (action.target === undefined ? save(action) : load(targetNamed(action.target), action.after));
const revert = (action) => (action.target === undefined ? ask("unsave", action.number) : load(targetNamed(action.target), action.before));

async function begin(action) {
  const message = await perform(action);
  actions.done.push(action);
  actions.undone = [];
  return message;
}

const change = (chosen, after) => begin({ target: chosen.name, before: chosen.point.sequence ?? [], after });
const append = (step) => change(target, [...sequenceUpTo(at), step]);

// Moves the last action from one list to the other. One that fails is dropped, so that those before it can be reached.
async function replay(from, to, run, verb) {
  if (from.length === 0) return `There is nothing to ${verb}.`;
  const action = from.pop(), message = await run(action);
  to.push(action);
  return message;
}

const undo = act(() => replay(actions.done, actions.undone, revert, "undo"));
const redo = act(() => replay(actions.undone, actions.done, perform, "redo"));

function show(n) {
  const last = view().steps.length - 1, hadFocus = byId("code").contains(document.activeElement);
  at = Math.max(0, Math.min(n, last));
  drawSteps(view(), at, show);
  byId("back").ariaDisabled = at === 0;
  byId("forward").ariaDisabled = at >= last;
  const blocks = stateAt(view(), at).blocks ?? [], earlier = stateAt(view(), Math.max(0, at - 1)).blocks ?? [];
  byId("step").textContent = describeStep(view(), at, drawCode(blocks, earlier, editable ? edit : null));
  drawGraph(blocks);
  const firstChange = byId("code").querySelector(".added, .removed");
  byId("code").scrollTop = firstChange ? firstChange.offsetTop - 60 : 0;
  if (hadFocus) byId("code").querySelector("[tabindex]")?.focus({ preventScroll: true });
}

function edit(row, place) {
  if (row.querySelector("input")) return;
  const text = row.textContent;
  row.replaceChildren();
  const input = add(row, "input", "", { value: text, "aria-label": "RTL " + place, spellcheck: false });
  input.focus();
  input.select();
  const refuse = (error) => `${error.message}\nNothing has changed. Correct the RTL and press Enter, or press Escape.`;
  input.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === "Enter") act(() => append(`${place}: ${input.value.trim()}`).catch(refuse))();
    if (event.key !== "Escape") return;
    row.textContent = text;
    row.focus();
  };
}

async function search() {
  const from = { target, steps: sequenceUpTo(at) }, budget = Math.floor(byId("budget").value);
  const running = (now) => ([byId("search").ariaDisabled, byId("stop").disabled] = [now, !now]);
  if (byId("search").ariaDisabled === "true") return "A search is under way; stop it first.";
  running(true);
  byId("accept").disabled = true;
  byId("done").max = Math.max(1, budget);
  try {
    const best = await ask("search", { target: target.name, steps: from.steps, strategy: byId("strategy").value, budget }, (news) => {
      byId("done").value = news.trials;
      byId("news").textContent = `${number(news.trials)} trials. The objective is ${number(news.best)}, and the batch compiler's from here ${number(news.baseline)}. ` +
        `The best trial: ${(news.sequence ?? []).join(" ")}${news.stop ? ". Ended: " + news.stop : ""}.`;
    });
    remember("found", { target: from.target.name, steps: [...from.steps, ...(best ?? [])] });
    byId("accept").disabled = false;
    if (document.activeElement === byId("stop")) byId("accept").focus();
  } finally {
    running(false);
  }
}

// Up and down move among the lines of the code if one has the focus, and otherwise among the steps if one of those has.
function moveVertically(from, distance) {
  if (from.closest("#steps")) return show(at + distance);
  const lines = [...byId("code").querySelectorAll("[tabindex]")];
  lines[lines.indexOf(from) + distance]?.focus();
}

function onKey(event) {
  const from = event.target, key = (event.ctrlKey || event.metaKey ? "Control+" : "") + event.key.toLowerCase();
  if (event.altKey || from.matches("input, select")) return;
  if (key === "arrowleft" || key === "arrowright") show(at + (key === "arrowleft" ? -1 : 1));
  else if ((key === "arrowup" || key === "arrowdown") && from.matches("#steps tr, .line")) moveVertically(from, key === "arrowup" ? -1 : 1);
  else if (key === "enter" && from.matches(".line, rect")) from.onclick();
  else if (key === "Control+z" && editable) (event.shiftKey ? redo : undo)();
  else return;
  event.preventDefault();
}

document.body.classList.toggle("editable", editable);
byId("target").append(...targets.map((t) => new Option(t.name)));
byId("strategy").append(...(strategies ?? []).map((name) => new Option(name, name, name === "auto", name === "auto")));
byId("target").onchange = act(() => load(targets[byId("target").selectedIndex]));
byId("function").onchange = () => show(Infinity);
byId("back").onclick = () => show(at - 1);
byId("forward").onclick = () => show(at + 1);
byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("search").onclick = () => showResult(search());
byId("stop").onclick = () => ask("stop", {}).catch((error) => (byId("message").textContent = error.message));
byId("accept").disabled = !recall("found");
byId("accept").onclick = act(() => change(targetNamed(recall("found").target), recall("found").steps));
byId("save").onclick = act(() => begin({}));
document.onkeydown = onKey;
act(() => load(targetNamed(recall("target")) ?? targets[0]))();
