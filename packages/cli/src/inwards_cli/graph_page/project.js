// The project's imports, and its modules as a tree for each way of grouping them.

const data = JSON.parse(byId("data").textContent);
for (const key of ["lines", "kinds"]) data[key] = data[key].split(" ").slice(0, -1).map(Number);
const names = data.modules.concat(data.libraries);
const isLibrary = (module) => module >= data.modules.length;
const standard = new Set(data.standard);
const missing = new Set(data.missing);
const hasFile = new Set(data.fileModules);

// An import is an index into these, and into data.targets, data.lines and data.kinds.
const importCount = data.targets.length;
const fileOf = new Int32Array(importCount);
const importerOf = new Int32Array(importCount);
data.fileSizes.reduce((start, size, file) => {
  fileOf.fill(file, start, start + size);
  importerOf.fill(data.fileModules[file], start, start + size);
  return start + size;
}, 0);
const kindOf = (at) => data.kindNames[data.kinds[at]];
const isTypeOnly = (at) => kindOf(at) === "type-only";

const isLinked = new Uint8Array(names.length);
for (let at = 0; at < importCount; at++) isLinked[importerOf[at]] = isLinked[data.targets[at]] = 1;

// A finding's standing is "violations", "warnings" or "accepted". It is on the import `at`, or else
// at a `place`, which may be in a `module`.
const findings = data.findings.map(({ sentences, ...finding }) => {
  const [message, fix, ...steps] = sentences.map((number) => data.texts[number]);
  return { ...finding, message, fix, steps };
});
const findingsOn = Map.groupBy(findings.filter((finding) => !finding.place), (finding) => finding.at);
const findingsOnNoImport = findings.filter((finding) => finding.place);
const isFlagged = new Uint8Array(importCount);
for (const at of findingsOn.keys()) isFlagged[at] = 1;
for (const { module } of findingsOnNoImport) if (module !== null) isLinked[module] = 1;

// A part is a node of the tree: the project, a layer, a context, a package, a module or a library.
function newPart(kind, name, id) {
  return { kind, name, id, label: name, children: [], modules: [], parent: null };
}

function groupOf(module, by) {
  if (isLibrary(module)) return ["libraries", "libraries"];
  if (by === "layer" && data.layerOf[module] >= 0) return [by, data.layers[data.layerOf[module]].name];
  if (by === "context" && data.contextOf[module] !== null) return [by, data.contextOf[module]];
  return by === "package" ? null : ["rest", `in no ${by}`];
}

function plant(group, module, parts) {
  let parent = group;
  let name = "";
  for (const segment of names[module].split(".")) {
    name += name ? `.${segment}` : segment;
    const id = `${group.id}/${name}`;
    if (!parts.has(id)) {
      parts.set(id, newPart(isLibrary(module) ? "library" : "module", name, id));
      parent.children.push(parts.get(id));
    }
    parent = parts.get(id);
  }
  parent.own = module;
}

// Give a package's __init__.py a part of its own, and skip packages that hold only one package.
function tidy(part) {
  part.prefix = "";
  if (!part.children.length) return;
  part.children.forEach(tidy);
  if (part.kind === "module") {
    part.kind = "package";
    if (isLinked[part.own]) {
      const init = newPart("module", part.name, `${part.id}/`);
      part.children.push(Object.assign(init, { own: part.own, isInit: true }));
      part.own = undefined;
    }
  }
  const inner = part.children.filter((child) => child.kind !== "libraries");
  part.prefix = part.kind === "package" ? `${part.name}.` : "";
  if (part.kind !== "package" && inner.length === 1 && inner[0].kind === "package") {
    let [only] = inner;
    part.skipped = [only];
    while (only.children.length === 1 && only.children[0].kind === "package") {
      part.skipped.push((only = only.children[0]));
    }
    part.children = only.children.concat(part.children.filter((child) => child !== inner[0]));
    part.prefix = only.prefix;
  }
}

function settle(part, parts) {
  parts.set(part.id, part);
  const own = [part, ...(part.skipped ?? [])].map((each) => each.own);
  part.modules = own.filter((module) => module !== undefined);
  for (const child of part.children) {
    child.parent = part;
    if (child.isInit) child.label = "__init__";
    else if (child.name.startsWith(part.prefix)) child.label = child.name.slice(part.prefix.length);
    settle(child, parts);
    for (const module of child.modules) part.modules.push(module);
  }
  part.size = part.modules.filter((module) => hasFile.has(module)).length;
  const layer = data.layerOf[part.modules[0]];
  if (part.modules.every((module) => data.layerOf[module] === layer)) part.layer ??= data.layers[layer];
}

const trees = new Map();

function treeOf(by) {
  if (trees.has(by)) return trees.get(by);
  const root = newPart("project", data.project, "");
  const planted = new Map();
  const group = (kind, name) => {
    const id = `${kind}:${name}`;
    if (!planted.has(id)) root.children.push(planted.set(id, newPart(kind, name, id)).get(id));
    return planted.get(id);
  };
  if (by === "layer") for (const layer of data.layers) group(by, layer.name).layer = layer;
  names.forEach((_, module) => {
    const key = groupOf(module, by);
    plant(key ? group(...key) : root, module, planted);
  });
  tidy(root);
  const parts = new Map();
  settle(root, parts);
  trees.set(by, { root, parts });
  return trees.get(by);
}

function lineageOf(part) {
  return part ? [...lineageOf(part.parent), part] : [];
}

function describe(part) {
  if (part.kind === "library") return standard.has(part.name) ? "standard library" : "library";
  if (part.kind === "module") return missing.has(part.own) ? "missing" : "";
  return part.kind === "libraries" ? "" : counted(part.size, "module");
}
