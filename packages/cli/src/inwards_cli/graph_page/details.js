// The side panel: what is wrong in the open part, or the imports behind one link.

const BATCH = 60;

// A list that grows on request, since one link may stand for tens of thousands of imports.
function growingList(items, itemFor, first = BATCH) {
  const list = html("ul", { class: "items" });
  const more = html("button", { class: "more", onclick: () => grow().querySelector("summary, button")?.focus() });
  function grow() {
    const start = list.children.length;
    list.append(...items.slice(start, start + (start ? BATCH : first)).map((item, at) => itemFor(item, start + at)));
    more.textContent = `Show more (${figure(items.length - list.children.length)} left)`;
    more.hidden = list.children.length === items.length;
    return list.children[start];
  }
  grow();
  return [list, more];
}

// Let a long path or name break after its separators.
const breakable = (text) => text.split(/(?<=[./])(?!pyi?:)/).map((piece) => [piece, html("wbr")]).flat();

function importItem(at, isOpen) {
  const kind = kindOf(at);
  const found = (verdictsOn.get(at) ?? []).map((verdict, place) =>
    html(
      "details",
      { class: verdict.isAccepted ? "debt" : "bad", open: isOpen && !place ? "" : null },
      html("summary", {}, html("b", {}, verdict.code), verdict.isAccepted && " (baseline)", " ", breakable(verdict.message)),
      html("p", {}, verdict.fix),
      html("ol", {}, verdict.steps.map((step) => html("li", {}, step))),
    ),
  );
  // A statement has a finding for each name that it lists, and they read much alike.
  const folded = found.length > 2 ? found.splice(1) : [];
  return html(
    "li",
    {},
    html("code", { class: "place" }, breakable(`${data.files[fileOf[at]]}:${lineOf(at)}`)),
    html("code", { class: "target" }, "→ ", breakable(names[data.targets[at]]), kind !== "load-time" && html("i", {}, kind)),
    found,
    folded.length && html("details", {}, html("summary", {}, `${folded.length} more on this import`), folded),
  );
}

function importList(imports, isAlone) {
  const urgency = (at) => Math.max(0, ...(verdictsOn.get(at) ?? []).map((verdict) => (verdict.isAccepted ? 1 : 2)));
  const buckets = [[], [], []];
  for (const at of imports) buckets[2 - urgency(at)].push(at);
  return growingList(buckets.flat(), (at, place) => importItem(at, isAlone && !place), isAlone ? BATCH : 4);
}

const titleOf = ({ tail, head }) => (tail === head ? `Inside ${tail.name}` : `${tail.name} → ${head.name}`);

function linkDetails(link, actions) {
  return [
    html("button", { class: "plain close", "aria-label": "Close", onclick: () => actions.select(null) }, "×"),
    html("h2", {}, breakable(link.title ?? titleOf(link))),
    html("p", { class: "muted" }, summaryOf(link)),
    importList(link.imports, true),
  ];
}

function linkList(links, actions) {
  const item = (link) =>
    html(
      "li",
      {},
      html(
        "button",
        { class: "plain pair", onclick: () => actions.select(link) },
        html("span", {}, breakable(`${link.tail.label} → ${link.head.label}`)),
        html("span", { class: `amount ${toneOf(link)}` }, figure(link.imports.length)),
      ),
    );
  return growingList(links, item, 6);
}

function sceneDetails({ scope, rows, links }, actions) {
  const tallies = [...links, ...rows.map((row) => row.within)];
  const troubled = tallies.filter((tally) => tally.violations || tally.accepted);
  const flagged = troubled.flatMap((tally) => tally.imports.filter((at) => verdictsOn.has(at))).sort((a, b) => a - b);
  const [violations, accepted] = ["violations", "accepted"].map((key) => sum(troubled, (tally) => tally[key]));
  const bySize = links.toSorted((a, b) => a.imports.length - b.imports.length);
  const closing = bySize.filter((link) => link.closesCycle);
  const heaviest = bySize.toReversed();
  const section = (title, body) => html("details", { class: "section", open: "" }, html("summary", {}, title), body);
  const facts = [
    scope.parent && !["rest", "libraries", "library"].includes(scope.kind) && scope.kind,
    scope.kind !== "layer" && scope.layer && `in layer ${scope.layer.name}`,
    describe(scope),
  ];
  const heading = [violations && counted(violations, "violation"), accepted && `${figure(accepted)} in the baseline`];
  const notes = [
    data.otherFindings && `"inwards check" also reports ${counted(data.otherFindings, "finding")} on no import.`,
    data.unread.length && `These could not be read, so imports may be missing: ${data.unread.slice(0, 5).join(", ")}.`,
  ];
  return [
    html("h2", {}, breakable(scope.name)),
    html("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    flagged.length && section(heading.filter(Boolean).join(", "), importList(flagged, false)),
    closing.length &&
      section(`${counted(closing.length, "link closes", "links close")} a cycle`, linkList(closing, actions)),
    heaviest.length && section("Heaviest links", linkList(heaviest, actions)),
    html("p", { class: "muted" }, "Choose a box to open it, or an arrow or a cell for the imports behind it."),
    !scope.parent && notes.filter(Boolean).map((note) => html("p", { class: "muted" }, note)),
  ];
}
