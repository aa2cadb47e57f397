// The controls. The address holds the state, so Back works and a view can be linked to.

const MAX_RESULTS = 12;
let state, scene, selected;

function findPart(by, { name, kind }) {
  const parts = [...treeOf(by).parts.values()];
  const stands = (part) => [part, ...(part.skipped ?? [])].some((each) => each.name === name);
  return parts.find((part) => part.kind === kind && part.name === name) ?? parts.find(stands);
}

// Beside tests and scripts, the product would be a single box, so it starts out open.
const startOf = (by) => (by === "package" && data.product ? `/${data.product}` : "");

function readState() {
  const given = new URLSearchParams(location.hash.slice(1));
  const by = data.groupings.includes(given.get("by")) ? given.get("by") : data.by;
  const start = given.has("by") ? "" : ((data.focus && findPart(by, data.focus)?.id) ?? startOf(by));
  return {
    by,
    at: given.get("at") ?? start,
    view: given.get("view") === "matrix" ? "matrix" : "map",
    page: Math.max(0, parseInt(given.get("page")) || 0),
    libraries: given.has("libraries"),
    problems: given.has("problems"),
  };
}

function go(changes) {
  const pairs = Object.entries({ ...state, ...changes }).filter(([, value]) => value);
  location.hash = new URLSearchParams(pairs).toString();
}

const actions = {
  open: (part) => go({ at: part.id, page: 0 }),
  enter(row) {
    if (row.isRest && row.isInside) return go({ page: state.page + 1 });
    if (!row.isRest && row.part !== scene.scope) return actions.open(row.part);
    const touching = scene.links.filter((link) => link.tail === row || link.head === row);
    const tally = newTally();
    for (const link of touching) for (const at of link.imports) count(tally, at);
    actions.select({ title: `To and from ${row.name}`, ...tally });
  },
  select(link) {
    const panel = byId("details");
    const hadFocus = panel.contains(document.activeElement);
    for (const element of selected?.elements ?? []) element.classList.remove("selected");
    for (const element of link?.elements ?? []) element.classList.add("selected");
    selected = link;
    panel.replaceChildren(html("div", {}, link ? linkDetails(link, actions) : sceneDetails(scene, actions)));
    panel.scrollTop = 0;
    if (hadFocus) panel.focus();
  },
};

function drawChoice(id, key, options) {
  const element = byId(id);
  if (!element.children.length) {
    const choose = (value) => go({ [key]: value, page: 0, at: key === "by" ? startOf(value) : state.at });
    const button = ([value, label]) => html("button", { value, onclick: () => choose(value) }, label);
    element.append(...options.map(button));
    element.hidden = options.length < 2;
  }
  for (const button of element.children) button.setAttribute("aria-pressed", button.value === state[key]);
}

function draw() {
  const left = scene?.scope;
  state = readState();
  const { root, parts } = treeOf(state.by);
  scene = sceneOf(parts.get(state.at) ?? root, state);
  const crumb = (part) =>
    html("button", { class: "plain", "aria-current": part === scene.scope ? "location" : null, onclick: () => actions.open(part) }, part.label);
  byId("trail").replaceChildren(...lineageOf(scene.scope).map(crumb));
  drawChoice("groupings", "by", data.groupings.map((by) => [by, `${by[0].toUpperCase()}${by.slice(1)}s`]));
  drawChoice("views", "view", [["map", "Map"], ["matrix", "Matrix"]]);
  for (const key of ["problems", "libraries"]) byId(key).checked = state[key];
  const picture = state.view === "map" ? drawMap : drawMatrix;
  const nothing = html("p", { class: "empty" }, state.problems ? "No violation or cycle here." : "Nothing here.");
  byId("stage").replaceChildren(scene.rows.length ? picture(scene, actions) : nothing);
  byId("caption").textContent = scene.caption ?? "";
  byId("stage").scrollTo(0, 0);
  actions.select(null);
  if (document.body.classList.contains("keyboard") && document.activeElement === document.body) {
    (scene.rows.find((row) => row.part === left) ?? scene.rows.find((row) => row.isInside))?.element.focus();
  }
}

function matchesOf(query) {
  const words = query.toLowerCase().replace(/\.pyi?\s*$/, "").replaceAll("/", ".").split(/\s+/).filter(Boolean);
  const last = words.at(-1);
  const found = [];
  for (const part of words.length ? treeOf(state.by).parts.values() : []) {
    const name = (part.skipped ? `${part.name} ${part.prefix.slice(0, -1)}` : part.name).toLowerCase();
    if (part.isInit || !words.every((word) => name.includes(word))) continue;
    const end = name.slice(name.lastIndexOf(".") + 1);
    const fit = name === last || end === last ? 0 : end.startsWith(last) ? 1 : 2;
    found.push({ part, score: fit * 1000 + name.length });
  }
  return found.sort((a, b) => a.score - b.score).slice(0, MAX_RESULTS).map(({ part }) => part);
}

function wireSearch() {
  const [input, list] = [byId("search"), byId("results")];
  let [matches, current] = [[], 0];
  const choose = (part) => {
    input.value = "";
    input.blur();
    actions.open(part);
  };
  const show = () => {
    const option = (part, at) =>
      html(
        "li",
        { id: `match-${at}`, role: "option", "aria-selected": at === current, onmousedown: () => choose(part) },
        html("span", {}, shortened(part.name, 52)),
        html("i", {}, part.kind),
      );
    list.replaceChildren(...(matches.length ? matches.map(option) : [html("li", { class: "muted" }, "No match")]));
    list.hidden = !input.value.trim() || document.activeElement !== input;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", matches.length ? `match-${current}` : "");
  };
  for (const event of ["input", "focus", "blur"]) {
    input.addEventListener(event, () => {
      [matches, current] = [matchesOf(input.value), 0];
      show();
    });
  }
  input.addEventListener("keydown", (event) => {
    event.stopPropagation();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") input.blur();
    else if (event.key === "Enter" && matches.length) choose(matches[current]);
    else if (step && matches.length) current = (current + step + matches.length) % matches.length;
    else return;
    event.preventDefault();
    show();
  });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") byId("search").focus();
  else if (event.key === "m") go({ view: state.view === "map" ? "matrix" : "map", page: 0 });
  else if (event.key === "Escape" && selected) actions.select(null);
  else if (event.key === "Escape" && scene.scope.parent) actions.open(scene.scope.parent);
  else if (event.key === "ArrowDown" && event.target === document.body) scene.rows[0]?.element.focus();
  else return;
  event.preventDefault();
}

function switchTheme() {
  const root = document.documentElement;
  const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = now === "dark" ? "light" : "dark";
}

function drawTotals() {
  const open = verdicts.filter((verdict) => !verdict.isAccepted).length;
  const own = sum(data.targets, (target) => (isLibrary(target) ? 0 : 1));
  filled(byId("totals"), {}, [
    html("span", {}, `${counted(hasFile.size, "module")} · ${counted(own, "import")} between them`),
    open && html("span", { class: "amount bad" }, counted(open, "violation")),
    verdicts.length - open && html("span", { class: "amount debt" }, `${figure(verdicts.length - open)} in the baseline`),
  ]);
}

for (const key of ["problems", "libraries"]) byId(key).addEventListener("change", () => go({ [key]: byId(key).checked }));
byId("theme").addEventListener("click", switchTheme);
addEventListener("keydown", () => document.body.classList.add("keyboard"), true);
addEventListener("pointerdown", () => document.body.classList.remove("keyboard"), true);
addEventListener("keydown", onKey);
addEventListener("hashchange", draw);
wireSearch();
drawTotals();
draw();
