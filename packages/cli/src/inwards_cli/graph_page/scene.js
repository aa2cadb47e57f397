// What one view shows: the rows inside and round the open part, and the links between them.

const ROOM = { map: { inside: 17, outside: 4 }, matrix: { inside: 36, outside: 10 } };

const newTally = () => ({ imports: [], typeOnly: 0, violations: 0, accepted: 0 });

function count(tally, at) {
  tally.imports.push(at);
  if (data.marks[at] & TYPE_ONLY) tally.typeOnly++;
  if (isFlagged[at]) for (const verdict of verdictsOn.get(at)) tally[verdict.isAccepted ? "accepted" : "violations"]++;
}

function rowsByModule(rows) {
  const rowOf = new Array(names.length).fill(null);
  for (const row of rows) for (const part of row.parts) for (const module of part.modules) rowOf[module] = row;
  return rowOf;
}

// Call `visit` for each import that starts or ends inside the open part.
function eachImport(rows, withLibraries, visit) {
  const rowOf = rowsByModule(rows);
  for (let at = 0; at < importCount; at++) {
    const target = data.targets[at];
    const tail = rowOf[importerOf[at]];
    const head = rowOf[target];
    if (!tail || !head || !(tail.isInside || head.isInside)) continue;
    const isWanted = !isLibrary(target) || isFlagged[at] || withLibraries(target);
    if (isWanted) visit(tail, head, at);
  }
}

function rowFor(part, isInside) {
  const name = part.isInit ? `${part.name}.__init__` : part.name;
  const label = isInside ? part.label : name;
  return { part, parts: [part], isInside, name, label, layer: part.layer, weight: 0, trouble: 0 };
}

// Keep one page of the rows that matter most, and fold the others into one row.
function capped(rows, room, page, noun) {
  if (rows.length <= room + 1) return rows;
  const ranked = rows.toSorted((a, b) => b.trouble - a.trouble || b.weight - a.weight);
  const start = (page % Math.ceil(rows.length / room)) * room;
  const kept = ranked.splice(start, room);
  const name = `${figure(ranked.length)} ${noun}`;
  const parts = ranked.map((row) => row.part);
  const layer = parts.every((part) => part.layer === parts[0].layer) ? parts[0].layer : undefined;
  return [...kept, { parts, layer, name, label: name, isInside: rows[0].isInside, isRest: true }];
}

function linked(rows, withLibraries) {
  const links = [];
  for (const row of rows) Object.assign(row, { out: new Map(), within: newTally() });
  eachImport(rows, withLibraries, (tail, head, at) => {
    if (tail !== head && !tail.out.has(head)) {
      links.push(tail.out.set(head, { tail, head, ...newTally() }).get(head));
    }
    count(tail === head ? tail.within : tail.out.get(head), at);
  });
  return links;
}

const weightOf = (tail, head) => tail.out.get(head)?.imports.length ?? 0;

// Put importers above what they import, so that few arrows, and light ones, point up.
function flowing(rows) {
  const left = rows.toSorted((a, b) => a.name.localeCompare(b.name));
  const order = [];
  while (left.length) {
    const share = (row) => {
      const into = sum(left, (other) => weightOf(other, row));
      const out = sum(left, (other) => weightOf(row, other));
      return into ? out / (into + out) : (out ? 2 : -1);
    };
    const shares = left.map(share);
    order.push(...left.splice(shares.indexOf(Math.max(...shares)), 1));
  }
  for (const row of [...order, ...order]) settleIn(order, row);
  return order;
}

// Move one row to where the least weight points up, if that is better than where it is.
function settleIn(order, row) {
  const from = order.indexOf(row);
  order.splice(from, 1);
  const costs = [0];
  for (const other of order) costs.push(costs.at(-1) + weightOf(row, other) - weightOf(other, row));
  const least = Math.min(...costs);
  order.splice(costs[from] === least ? from : costs.indexOf(least), 0, row);
}

function ordered(rows) {
  const isExternal = (row) => ["libraries", "library"].includes(row.part?.kind);
  const rankOf = (row) => (isExternal(row) ? -2 : (row.layer?.rank ?? data.layers.length));
  // Where some rows span several layers, the imports are a better guide than the ranks.
  const isRanked = rows.every((row) => row.layer || row.isRest || isExternal(row) || row.part.kind === "rest");
  const level = (row) => (isRanked ? rankOf(row) : Math.min(rankOf(row), 0));
  return flowing(rows).toSorted((a, b) => level(b) - level(a));
}

function isAbove(row, scope, inside) {
  if (row.layer && scope.layer && row.layer.rank !== scope.layer.rank) return row.layer.rank > scope.layer.rank;
  return sum(inside, (other) => weightOf(row, other) - weightOf(other, row)) > 0;
}

function reachedFrom(from) {
  const seen = new Set([from]);
  for (const row of seen) {
    for (const [head, link] of row.out) {
      // A folded row stands for many parts, so a way through it proves nothing.
      if (link.imports.length > link.typeOnly && !head.isRest) seen.add(head);
    }
  }
  return from.isRest ? new Set() : seen;
}

function toneOf(tally) {
  if (tally.violations) return "bad";
  return tally.accepted ? "debt" : tally.closesCycle ? "cycle" : "";
}

function summaryOf(link) {
  return [
    counted(link.imports.length, "import"),
    link.violations && counted(link.violations, "violation"),
    link.accepted && `${figure(link.accepted)} in the baseline`,
    link.closesCycle && "closes a cycle",
  ]
    .filter(Boolean)
    .join(", ");
}

function sceneOf(scope, { view, page, libraries, problems }) {
  const lineage = lineageOf(scope);
  const isAmongLibraries = lineage[1]?.kind === "libraries";
  const withLibraries = (library) =>
    scope.kind === "library" || ((libraries || isAmongLibraries) && !standard.has(names[library]));
  let inside = (scope.children.length ? scope.children : [scope]).map((part) => rowFor(part, true));
  let outside = lineage
    .flatMap((part) => part.parent?.children.filter((sibling) => sibling !== part) ?? [])
    .flatMap((part) => (part.kind === "libraries" ? part.children : [part]))
    .map((part) => rowFor(part, false));
  eachImport([...inside, ...outside], withLibraries, (tail, head, at) => {
    const weight = tail === head ? 0.01 : 1;
    tail.weight += weight;
    head.weight += weight;
    if (isFlagged[at] && verdictsOn.get(at).some((verdict) => !verdict.isAccepted)) {
      tail.trouble++;
      head.trouble++;
    }
  });
  const isOptional = (row) => row.part !== scope && ["libraries", "library", "rest"].includes(row.part.kind);
  inside = capped(inside.filter((row) => row.weight || !isOptional(row)), ROOM[view].inside, page, "more");
  outside = capped(outside.filter((row) => row.weight), ROOM[view].outside, 0, "others");
  let links = linked([...inside, ...outside], withLibraries);
  const above = outside.filter((row) => isAbove(row, scope, inside));
  const below = outside.filter((row) => !above.includes(row));
  let rows = [above, inside, below].flatMap(ordered);
  const reached = new Map(rows.map((row) => [row, reachedFrom(row)]));
  for (const link of links) {
    const isUpward = rows.indexOf(link.head) < rows.indexOf(link.tail);
    link.closesCycle = isUpward && link.imports.length > link.typeOnly && reached.get(link.head).has(link.tail);
  }
  if (problems) {
    links = links.filter(toneOf);
    const involved = new Set(links.flatMap((link) => [link.tail, link.head]));
    rows = rows.filter((row) => involved.has(row) || toneOf(row.within));
  }
  rows.forEach((row, place) => (row.place = place));
  return { scope, rows, links };
}
