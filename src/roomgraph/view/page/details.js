// What is selected, and the forms that correct it. A form sends the nodes that it was last shown with, and no others.

const FORMS = new Map([...document.querySelectorAll("form")].map((form) => [form.dataset.kind, form]));
const inputOf = (form) => form.querySelector("input, select");

function linesAbout(node, house) {
  if (node.kind === "floor") return [`${node.children.length} rooms, ${objectsOf(node).length} objects`];
  if (node.kind === "object") {
    const meaning = node.thing && node.thing !== node.label && `read as ${node.thing}`;
    const place = `in the ${nameOf(node.parent)}, in ${whereIs(node, house)}`;
    return [meaning, node.holder, place, node.uses.length && `for ${node.uses.join(", ")}`];
  }
  const judgement = `${node.type ?? node.affordance}, ${node.corrected ? "corrected" : percent(node.confidence)}`;
  const others = (node.alternatives ?? []).map((own) => `, or ${own}`).join("");
  const place = node.kind === "region" ? `in ${whereIs(node, house)}` : house.floors.length > 1 && `on floor ${node.floor}`;
  return [judgement + others, place, tally(objectsOf(node)) || "It is empty."];
}

function showDetails(app) {
  const nodes = app.chosen();
  const node = nodes.length === 1 ? nodes[0] : null;
  const help = "Click a room or an object, or pick from the list. Drag to turn, right-drag to move, scroll to zoom.";
  const title = node ? nameOf(node) + (node.kind === "floor" ? "" : ` [${node.id}]`) : nodes.length && `${nodes.length} objects`;
  const lines = node ? linesAbout(node, app.house) : [nodes.length ? tally(nodes) : help];
  const paragraphs = lines.filter(Boolean).map((textContent) => element("p", { textContent }));
  $("details").replaceChildren(...(title ? [element("h2", { textContent: title })] : []), ...paragraphs);
  showForms(app.house, node, nodes.filter((own) => own.kind === "region" || own.kind === "object").flatMap(objectsOf));
}

function showForms(house, node, picked) {
  const [room, region, object] = ["room", "region", "object"].map((kind) => (node?.kind === kind ? node : null));
  const objects = picked.map((own) => own.id);
  offer("type", room && { node: room.id }, room?.type);
  offer("name", room && { node: room.id }, room?.name);
  offer("affordance", region && { node: region.id }, region?.affordance);
  offer("relabel", object && { objects }, object?.label);
  const neighbours = room?.parent.children.filter((own) => own !== room) ?? [];
  offer("merge", neighbours.length && { node: room.id }, "", { "Rooms of this floor": neighbours });

  $("picked-forms").hidden = !picked.length;
  $("picked").textContent = `Picked: ${tally(picked, 6)}`;
  const home = picked.length ? above(picked[0], "room") : null;
  const rooms = home ? [...home.parent.children, ...house.rooms.filter((own) => own.parent !== home.parent)] : [];
  const others = rooms.filter((own) => own !== home);
  const targets = { "Regions of this room": home?.children ?? [], Rooms: others, "Other regions": others.flatMap((own) => own.children) };
  offer("move", home && { objects }, "", targets);
  for (const kind of ["to new region", "split", "remove"]) offer(kind, home && { objects }, "");
}

// What the user has typed or chosen stays, for as long as the form is about the same nodes.
function offer(kind, subject, value, groups) {
  const form = FORMS.get(kind);
  const input = inputOf(form);
  const isSame = JSON.stringify(subject) === JSON.stringify(form.subject);
  const kept = isSame && input && input.value !== form.given ? input.value : null;
  Object.assign(form, { subject, hidden: !subject, given: value ?? "" });
  if (!input) return;
  const group = ([label, nodes]) => {
    const options = nodes.slice(0, 2000).map((node) => new Option(`${nameOf(node)} [${node.id}]`, node.key));
    return options.length ? [element("optgroup", { label }, ...options)] : [];
  };
  const listed = JSON.stringify(Object.values(groups ?? {}).flat().map((node) => [node.key, nameOf(node)]));
  if (groups && listed !== form.listed) input.replaceChildren(new Option("…", ""), ...Object.entries(groups).flatMap(group));
  form.listed = listed;
  if (input.value !== (kept ?? form.given)) input.value = kept ?? form.given;
}

// The action that a form stands for now. Its text then counts as applied.
function actionOf(form) {
  const { kind } = form.dataset;
  const text = inputOf(form)?.value ?? "";
  const [, layer, id] = /^(room|region) (.*)$/s.exec(text) ?? [null, "room", ""];
  form.given = text;
  if (kind === "move") return { kind: `to ${layer}`, ...form.subject, node: id };
  return { kind, ...form.subject, text: kind === "merge" ? id : text };
}

// The forms in which a name was typed, and not applied.
function typedForms() {
  const isTyped = (form) => inputOf(form)?.tagName === "INPUT" && inputOf(form).value.trim() && inputOf(form).value !== form.given;
  return [...FORMS.values()].filter((form) => form.subject && isTyped(form));
}
