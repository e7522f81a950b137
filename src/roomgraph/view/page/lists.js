// The lists: of every node, of the least confident, of a search's results, and the legend.

const MOST_ROWS = 300;

function row(app, node, { title = nameOf(node), note, before, after } = {}) {
  const button = element("button", { className: "title", onclick: (event) => app.select(node, event, true) });
  button.append(...[node.kind === "region" && swatch(node.color), title, note && element("small", { textContent: note })].filter(Boolean));
  return element("div", { className: app.keys.includes(node.key) ? "row chosen" : "row" }, before, button, after);
}

function* treeRows(app, nodes, depth) {
  for (const node of nodes) {
    const isOpen = app.unfolded.has(node.key);
    const fold = element("button", { className: "fold", textContent: isOpen ? "▾" : "▸", onclick: () => app.toggle(node) });
    fold.ariaLabel = `${isOpen ? "Fold" : "Unfold"} ${nameOf(node)}`;
    fold.style.visibility = node.children.length ? "" : "hidden";
    const made = row(app, node, { title: node.kind === "room" ? `${nameOf(node)} [${node.id}]` : nameOf(node), before: fold });
    made.style.paddingLeft = `${12 * depth}px`;
    yield made;
    if (isOpen) yield* treeRows(app, node.children, depth + 1);
  }
}

function filteredRows(app, words) {
  const textOf = (node) => [nameOf(node), node.id, node.type, node.affordance, node.thing].join(" ").toLowerCase();
  const found = [...app.house.nodes.values()].filter((node) => words.every((word) => textOf(node).includes(word)));
  const isExact = (node) => words.includes(node.id.toLowerCase()) + (nameOf(node).toLowerCase() === words.join(" "));
  found.sort((a, b) => isExact(b) - isExact(a));
  const rows = found.slice(0, MOST_ROWS).map((node) => row(app, node, { note: node.kind !== "floor" && whereIs(node, app.house) }));
  const rest = found.length ? `and ${found.length - MOST_ROWS} more` : "Nothing here is called that.";
  return [...rows, ...(rows.length && found.length <= MOST_ROWS ? [] : [element("p", { className: "quiet", textContent: rest })])];
}

function showList(app) {
  const words = $("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const { floors, rooms } = app.house;
  $("list").replaceChildren(...(words.length ? filteredRows(app, words) : treeRows(app, floors.length > 1 ? floors : rooms, 0)));
}

function showDoubts(app) {
  const nodes = [...app.house.rooms, ...app.house.regions].filter((node) => !node.corrected);
  const first = nodes.sort((a, b) => a.confidence - b.confidence).slice(0, 50);
  const rows = first.map((node) => row(app, node, { title: `${nameOf(node)} ${percent(node.confidence)}`, note: whereIs(node, app.house) }));
  $("doubt-list").replaceChildren(...rows);
}

function showResults(app) {
  const rows = app.places().map(({ node, seen, score, reason }, rank) => {
    const after = element("button", { className: "route", textContent: "Route", onclick: () => app.showRoute(node) });
    const title = `${rank + 1}. ${node.label}: ${seen ? "seen" : percent(score)}`;
    return Object.assign(row(app, node, { title, note: whereIs(node, app.house), after }), { title: reason });
  });
  const nothing = element("p", { className: "quiet", textContent: app.results ? "I don't know where that is." : "" });
  $("results").replaceChildren(...(rows.length ? rows : [nothing]));
  $("start-choice").hidden = !rows.length;
}

function showLegend(view) {
  const scale = [["under 60% sure", [0.88, 0.4, 0.22]], ["about 75%", [0.36, 0.88, 0.22]], ["sure", [0.22, 0.56, 0.88]]];
  const entries = {
    region: view.regions.map((region) => [region.area, region.color]),
    room: view.rooms.map((room) => [`${nameOf(room)} [${room.id}]`, room.color]),
    confidence: scale,
  }[view.coloring];
  const listed = [...new Map(view.coloring === "region" ? entries.sort() : entries)].slice(0, 40);
  const ways = [...new Set(passagesIn(view).map((way) => way.kind))].sort().map((kind) => [kind, PASSAGES[kind]]);
  const line = ([name, color], isDiamond) => {
    const mark = swatch(color);
    if (isDiamond) mark.style.transform = "rotate(45deg) scale(0.85)";
    return element("div", {}, mark, isDiamond && name === "inferred" ? "inferred passage" : name);
  };
  $("legend").replaceChildren(...listed.map((entry) => line(entry, false)), ...ways.map((entry) => line(entry, true)));
}
