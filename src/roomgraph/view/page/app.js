// One tab's view, selection and search. The graph itself is the server's, and is asked for again and again.

const POLL = 700; // milliseconds

function unpacked(cloud) {
  const bytes = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return cloud && { origin: cloud.origin, xyz: new Float32Array(bytes(cloud.xyz).buffer), rgb: bytes(cloud.rgb) };
}

function say(message, isTrouble = false) {
  Object.assign($("status"), { textContent: message, className: isTrouble ? "trouble" : "" });
}

async function ask(path, request) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
  const reply = await fetch(path, options).then((response) => response.json()).catch(() => ({ error: App.STOPPED }));
  if (reply.error) throw new Error(reply.error);
  return reply.answer;
}

class App {
  static STOPPED = "the viewer has stopped; start it again, and your unsaved corrections will be back";

  keys = []; // of the selected nodes
  unfolded = new Set();
  results = null;
  route = [];
  state = { version: null };
  queue = Promise.resolve(); // requests that change or fetch the graph go one at a time, in order

  constructor({ picture, cloud }) {
    this.stage = new Stage(unpacked(cloud), (node, event) => this.select(node, event, false));
    document.body.classList.toggle("offline", Boolean(picture));
    $("points-switch").hidden = !cloud;
    if (!this.stage.painter.gl) say("This browser has no WebGL, so only the names and the lists are shown.", true);
    this.listen();
    if (picture) this.take(picture);
    else this.poll();
  }

  listen() {
    const { stage } = this;
    for (const id of ["coloring", "points"]) $(id).onchange = () => this.showFloor(this.floor);
    $("tree").onchange = () => this.tilt($("tree").checked ? 0.5 : Camera.USUAL_PITCH);
    $("from-above").onclick = () => this.tilt(stage.camera.pitch < 1.57 ? Math.PI / 2 : Camera.USUAL_PITCH);
    $("whole").onclick = () => stage.lookAt();
    $("filter").oninput = () => showList(this);
    $("query").oninput = () => this.search();
    $("query").onkeydown = async (event) => event.key === "Enter" && (await this.search()) && this.select(this.places()[0]?.node, {}, true);
    for (const kind of ["undo", "redo"]) $(kind).onclick = () => this.act({ kind, text: this.state[kind] ?? "" });
    $("save").onclick = () => this.applyTyped().then((isFine) => isFine && this.act({ kind: "save" }));
    for (const form of FORMS.values()) {
      form.onsubmit = (event) => {
        event.preventDefault();
        this.act(actionOf(form));
      };
    }
    onbeforeunload = (event) => (typedForms().length ? event.preventDefault() : undefined);
    onkeydown = (event) => {
      const isTyping = event.target.matches("input:not([type=checkbox])");
      const button = { s: "save", z: !isTyping && (event.shiftKey ? "redo" : "undo"), y: !isTyping && "redo" }[event.key.toLowerCase()];
      if (!button || !(event.ctrlKey || event.metaKey) || !this.state.version) return;
      event.preventDefault();
      $(button).click();
    };
  }

  // The server

  async poll() {
    await (this.queue = this.queue.then(() => this.refresh()));
    setTimeout(() => this.poll(), POLL);
  }

  async refresh() {
    try {
      const [before, state] = [this.state, await ask("state", this.state.version)];
      this.state = state;
      if (this.isCutOff || !before.version) say(state.notices.join(" ") || $("status").textContent.replace(App.STOPPED, ""));
      this.isCutOff = false;
      $("unsaved").hidden = state.saved;
      for (const kind of ["undo", "redo"]) $(kind).title = state[kind] ?? `Nothing to ${kind}`;
      if (state.picture) this.take(state.picture);
    } catch (error) {
      this.isCutOff = true;
      say(error.message, true);
    }
  }

  // Gives whether it was done.
  act(action) {
    this.queue = this.queue.then(async () => {
      const reply = await ask("do", action).catch((error) => ({ trouble: `Nothing was done: ${error.message}.` }));
      await this.refresh();
      say(reply.trouble ?? reply.message, Boolean(reply.trouble));
      return !reply.trouble;
    });
    return this.queue;
  }

  // A name that was typed is not dropped by a save, or by another selection.
  async applyTyped() {
    return (await Promise.all(typedForms().map((form) => this.act(actionOf(form))))).every(Boolean);
  }

  // Gives whether its answer is still the one that is wanted.
  async search() {
    const query = $("query").value.trim();
    const results = query ? await ask("find", { query }).catch((error) => say(error.message, true)) : null;
    if (query !== $("query").value.trim()) return false;
    if (query !== this.query) this.route = [];
    Object.assign(this, { query, results });
    this.showMarks();
    return true;
  }

  async showRoute(node) {
    try {
      const way = await ask("route", { room: $("start").value, object: node.id });
      const rooms = way.rooms.map((id) => this.house.get("room", id)).filter(Boolean);
      this.route = way.waypoints;
      this.select(node, {}, true);
      this.stage.lookAt([...way.waypoints, ...extentOf(above(node, "room"))]);
      const warning = way.checked ? "" : " It is not checked against walls.";
      say(`${way.length.toFixed(1)} m: ${rooms.map(nameOf).join(" → ")}.${warning}`);
    } catch (error) {
      say(`No route: ${error.message}.`, true);
    }
  }

  // What is shown

  take(picture) {
    const typed = typedForms().map((form) => [form, inputOf(form).value]);
    const isFirst = !this.house?.rooms.length;
    const house = (this.house = new House(picture));
    document.title = $("name").textContent = house.name;
    for (const id of ["types", "affordances"]) $(id).replaceChildren(...house[id].map((name) => new Option(name)));
    const halls = house.floors.flatMap((floor) => floor.children).filter((room) => ["lobby", "hallway"].includes(room.type));
    const start = house.get("room", $("start").value) ?? halls[0];
    $("start").replaceChildren(...house.rooms.map((room) => new Option(`${nameOf(room)} [${room.id}]`, room.id, false, room === start)));
    if (isFirst || (this.floor !== ALL_FLOORS && !house.get("floor", this.floor))) {
      const fullest = house.floors.reduce((a, b) => (objectsOf(b).length > objectsOf(a).length ? b : a), house.floors[0]);
      this.floor = fullest?.id ?? ALL_FLOORS;
      this.unfolded.add(fullest?.key);
    }
    this.showFloor(this.floor);
    if (isFirst) this.stage.lookAt();
    if (this.query) this.search();
    for (const [form, text] of typed.filter(([own]) => !typedForms().includes(own))) {
      if (form.given !== text) say(`"${text}" was not applied: what it was for has changed meanwhile.`, true);
    }
  }

  showFloor(id) {
    this.floor = id;
    const choices = this.house.floors.length > 1 ? [...this.house.floors.map((floor) => floor.id), ALL_FLOORS] : [];
    const buttons = choices.map((own) => {
      const onclick = () => {
        this.showFloor(own);
        this.stage.lookAt();
      };
      return element("button", { textContent: own === ALL_FLOORS ? "All floors" : `Floor ${own}`, ariaPressed: String(own === id), onclick });
    });
    $("floors").replaceChildren(...buttons);
    this.stage.show(this.house, id);
    showLegend(this.stage.view);
    this.showMarks();
  }

  showMarks() {
    this.stage.mark({ chosen: this.chosen(), found: this.places().map((place) => place.node), route: this.route });
    for (const show of [showList, showDoubts, showResults, showDetails]) show(this);
  }

  tilt(pitch) {
    this.stage.camera.pitch = pitch;
    this.showFloor(this.floor);
    this.stage.lookAt();
  }

  chosen() {
    return this.keys.map((key) => this.house.nodes.get(key)).filter(Boolean);
  }

  places() {
    return (this.results ?? []).map((place) => ({ ...place, node: this.house.get("object", place.object) })).filter((place) => place.node);
  }

  select(node, event, goesThere) {
    this.applyTyped();
    const isAdded = node && node.kind !== "floor" && node.kind !== "room" && (event.shiftKey || event.ctrlKey || event.metaKey || $("several").checked);
    this.keys = isAdded ? this.toggled(objectsOf(node)) : node ? [node.key] : [];
    for (let own = node?.parent; own; own = own.parent) this.unfolded.add(own.key);
    if (goesThere && node && above(node, "floor").id !== this.floor) this.showFloor(above(node, "floor").id);
    else this.showMarks();
    if (goesThere && node && !isAdded) this.stage.lookAt(extentOf(node));
    $("list").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  // The keys of the picked objects, with these added, or taken out if they are all in.
  toggled(objects) {
    const picked = this.chosen().filter((node) => node.kind === "region" || node.kind === "object").flatMap(objectsOf);
    const areIn = objects.every((object) => picked.includes(object));
    return [...new Set(areIn ? picked.filter((own) => !objects.includes(own)) : [...picked, ...objects])].map((own) => own.key);
  }

  toggle(node) {
    if (!this.unfolded.delete(node.key)) this.unfolded.add(node.key);
    showList(this);
  }
}

const app = new App(JSON.parse($("data").textContent));
