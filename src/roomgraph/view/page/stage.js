// The picture in the middle: drawing it, naming what is in it, and what the pointer does.

const NAMED_FROM = { building: 0, room: 0, region: 85, object: 125 }; // pixels a metre
const FAR = 45;
const MOST_LABELS = 120;

class Stage {
  marks = { chosen: [], found: [], route: [] };

  constructor(cloud, onPick) {
    const canvas = $("canvas");
    Object.assign(this, { cloud, onPick, camera: new Camera(canvas), painter: new Painter(canvas) });
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => (this.drag ? this.pull(event) : this.hover(event));
    canvas.onpointerup = (event) => this.release(event);
    canvas.onpointerleave = () => ($("tip").hidden = true);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.roll(event), { passive: false });
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  show(house, floorId) {
    const floors = house.floors.filter((floor) => floorId === ALL_FLOORS || floor.id === floorId);
    const rooms = floors.flatMap((floor) => floor.children);
    const regions = rooms.flatMap((room) => room.children);
    const points = floors.flatMap(extentOf);
    const spans = [0, 1, 2].map((axis) => (points.length ? boundsOf(points.map((point) => point[axis])) : [0, 0]));
    const origin = spans.map(([low, high]) => (low + high) / 2);
    const switches = { coloring: $("coloring").value, hasTree: $("tree").checked, hasPoints: Boolean(this.cloud) && $("points").checked };
    const building = { kind: "building", center: origin, area: house.name };
    const view = (this.view = { house, floors, rooms, regions, objects: floors.flatMap(objectsOf), origin, building, ...switches });
    this.extent = view.hasTree && rooms.length ? [...points, spotOf(building, view)] : points;
    this.span = Math.hypot(...spans.map(([low, high]) => high - low));
    this.shape();
    this.painter.set("points", pointBatches(view, this.cloud));
  }

  // As much detail as suits the camera's distance.
  shape() {
    const { view } = this;
    view.isFar = this.camera.scale < FAR;
    view.shapes = new Map(view.objects.map((object) => [object, shapeOf(object, view.isFar)]).filter(([, shape]) => shape));
    this.painter.set("ground", groundBatches(view));
    this.painter.set("tree", treeBatches(view));
  }

  mark(marks) {
    this.marks = marks;
    this.painter.set("marks", markBatches(this.view, marks));
    this.redraw();
  }

  lookAt(points = this.extent) {
    this.camera.fit(points, 4.5);
    this.redraw();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (!this.view) return;
      if (this.view.isFar !== this.camera.scale < FAR) this.shape();
      const depth = 2 * this.span + 30 + Math.hypot(...minus(this.camera.target, this.view.origin));
      this.painter.paint(this.camera.matrix(this.view.origin, depth), this.camera.scale);
      this.name();
    });
  }

  // The weightier first. One that would cover another stays nameless until the camera is nearer.
  name() {
    const { view, marks, camera } = this;
    const isShown = (node) => node.kind !== "floor" && view.floors.includes(above(node, "floor"));
    const near = (nodes) => nodes.filter((node) => camera.scale >= NAMED_FROM[node.kind]).map((node) => [node, node.kind]);
    const bySize = (nodes, size) => [...nodes].sort((a, b) => size(b) - size(a));
    const wanted = [
      ...marks.found.map((node, rank) => [node, "found", String(rank + 1)]).filter(([node]) => isShown(node)),
      ...marks.chosen.filter(isShown).map((node) => [node, "chosen"]),
      ...near(view.hasTree && view.rooms.length ? [view.building] : []),
      ...near(bySize(view.rooms.filter((room) => room.center), areaOf)),
      ...near(bySize(view.regions, (region) => region.children.length).filter((region) => region.children.length > 1)),
      ...near(bySize(view.objects, (object) => Math.hypot(...sidesOf(object)))),
    ];
    const [project, placed, labels] = [camera.projection(), [], []];
    const { clientWidth, clientHeight } = camera.canvas;
    for (const [node, className, given] of wanted) {
      const text = given ?? shortened(node.thing && node.label.length > 16 ? node.thing : nameOf(node));
      const [x, y] = project(spotOf(node, view));
      const half = text.length * (node.kind === "room" ? 4.1 : 3.1) + 4;
      if (x < 0 || y < 0 || x > clientWidth || y > clientHeight || labels.length >= MOST_LABELS) continue;
      const lifts = className === "chosen" || className === "room" ? [0, -20, 20] : [0];
      const isFree = (lift) => placed.every((own) => Math.abs(own.x - x) > own.half + half || Math.abs(own.y - y - lift) > 17);
      const lift = lifts.find(isFree);
      if (lift === undefined || placed.some((own) => own.node === node && !own.given)) continue;
      placed.push({ node, given, x, y: y + lift, half });
      labels.push(element("span", { className, textContent: text, style: `left:${x}px;top:${y + lift}px` }));
    }
    $("labels").replaceChildren(...labels);
  }

  // The nearest object under the pixel, or else the region or the room on the floor there.
  nodeAt(x, y) {
    const { view, camera } = this;
    const [eye, { back }, project] = [camera.pointAt(x, y), camera.axes, camera.projection()];
    const isHere = (node) => Math.hypot(...minus(project(spotOf(node, view)), [x, y])) < 10;
    const inTheTree = view.hasTree && [...view.rooms, ...view.regions].find(isHere);
    let [nearest, height] = [null, -Infinity];
    for (const [object, shape] of view.shapes) {
      const own = object.filled ? heightOfHit(shape, eye, back) : -Infinity;
      if (own > height) [nearest, height] = [object, own];
    }
    const isUnder = (node) => isInside(along(eye, back, (above(node, "room").level - eye[2]) / back[2]), node.outline);
    const floor = view.floors.findLast((own) => own.children.some(isUnder));
    const rooms = (floor?.children ?? []).filter(isUnder).sort((a, b) => areaOf(a) - areaOf(b));
    const isCovered = floor && nearest && above(nearest, "floor").level < floor.level;
    return inTheTree || (!isCovered && nearest) || rooms.flatMap((room) => room.children).find(isUnder) || rooms[0];
  }

  hover({ offsetX, offsetY }) {
    const node = this.view && this.nodeAt(offsetX, offsetY);
    $("tip").hidden = !node;
    if (!node) return;
    const line = [node, node.parent, node.parent.parent].filter((own) => own && own.kind !== "floor");
    $("tip").textContent = line.map(nameOf).join(" · ");
    const isRight = offsetX > this.camera.canvas.clientWidth / 2;
    $("tip").style.cssText = `top:${offsetY + 16}px;left:${offsetX}px;transform:translateX(${isRight ? -100 : 0}%);width:max-content`;
  }

  press(event) {
    event.target.setPointerCapture(event.pointerId);
    this.drag = { x: event.clientX, y: event.clientY, way: 0, pans: event.button !== 0 || event.shiftKey };
  }

  pull({ clientX, clientY }) {
    const { drag, camera } = this;
    const [dx, dy] = [clientX - drag.x, clientY - drag.y];
    Object.assign(drag, { x: clientX, y: clientY, way: drag.way + Math.hypot(dx, dy) });
    if (drag.way < 4) return;
    camera[drag.pans ? "pan" : "turn"](dx, dy);
    $("tip").hidden = true;
    this.redraw();
  }

  release(event) {
    const isClick = this.drag?.way < 4 && event.button === 0;
    this.drag = null;
    if (isClick && this.view) this.onPick(this.nodeAt(event.offsetX, event.offsetY), event);
  }

  roll(event) {
    event.preventDefault();
    this.camera.zoom(Math.exp((-event.deltaY * (event.deltaMode ? 30 : 1)) / 500), event.offsetX, event.offsetY);
    this.redraw();
  }
}

// How far towards the viewer the line of sight leaves a box, or -Infinity if it misses it.
function heightOfHit({ center, sides, yaw }, point, back) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  const local = ([x, y, z]) => [x * cos + y * sin, y * cos - x * sin, z];
  const [start, direction] = [local(minus(point, center)), local(back)];
  let [enters, leaves] = [-Infinity, Infinity];
  sides.forEach((side, axis) => {
    const ends = [-side / 2, side / 2].map((face) => (face - start[axis]) / (direction[axis] || 1e-12));
    [enters, leaves] = [Math.max(enters, Math.min(...ends)), Math.min(leaves, Math.max(...ends))];
  });
  return enters <= leaves ? leaves : -Infinity;
}

function isInside([x, y], outline) {
  const crosses = ([ax, ay], [bx, by]) => ay > y !== by > y && x < ax + ((y - ay) / (by - ay)) * (bx - ax);
  return outline.filter((corner, index) => crosses(corner, outline.at(index - 1))).length % 2 === 1;
}
