// What is drawn for the rooms that are shown.

const INK = [0.3, 0.32, 0.37];
const CHOSEN = [0.14, 0.35, 0.77];
const FOUND = [0.88, 0.07, 0.29];
const PASSAGES = { door: [0, 0.55, 0.5], opening: [0.2, 0.72, 0.6], "open plan": [0.5, 0.75, 0.3], stairs: [0.55, 0.3, 0.8], inferred: [0.62, 0.66, 0.72] };
const WALL_HEIGHT = 0.7; // walls and points are cut off, to show what is behind them
const POINTS_HEIGHT = 1.35;
const HIGHEST_FROM_AFAR = 1.2; // from afar, only what starts under this is drawn
const TREE_HEIGHTS = { region: 3.2, room: 5.2, building: 7.5 };

const onTheFloor = (points, room, lift = 0) => points.map(([x, y]) => [x, y, room.level + lift]);
const ring = (points) => [...points, ...points.slice(0, 1)];
const boxOf = (object, margin) => cornersOf(object.center, sidesOf(object).map((side) => side + margin), object.yaw);

// The box that is drawn for an object, or null. Doors are cut off as walls are, and from afar so is everything.
function shapeOf(object, isFar) {
  const [sides, { level }, [x, y, z]] = [sidesOf(object), above(object, "room"), object.center];
  const [base, top] = [z - sides[2] / 2, z + sides[2] / 2];
  if (isFar && (object.inWall || !object.filled || base > level + HIGHEST_FROM_AFAR)) return null;
  const height = isFar || object.inWall ? Math.max(Math.min(top, level + WALL_HEIGHT + 0.02) - base, 0.06) : sides[2];
  return { center: [x, y, base + height / 2], sides: [sides[0], sides[1], height], yaw: object.yaw };
}

function colorOf(region, coloring) {
  if (coloring === "confidence") return region.confidenceColor;
  return coloring === "room" ? region.parent.color : region.color;
}

function floorColor(room, coloring) {
  if (coloring === "region") return lighter(room.color, 0.8);
  return lighter(coloring === "room" ? room.color : room.confidenceColor, 0.65);
}

// `view` has the house, the origin, the shown floors, rooms, regions and objects, and the switches.
function groundBatches(view) {
  const isOneFloor = view.floors.length === 1; // then nothing lies under it, and flat things are simply painted in order
  const flat = new Batch("TRIANGLES", view.origin, isOneFloor);
  const [solid, lines] = [new Batch("TRIANGLES", view.origin), new Batch("LINES", view.origin)];
  const largestFirst = [...view.rooms].sort((a, b) => areaOf(b) - areaOf(a));
  for (const room of largestFirst) flat.add(onTheFloor(room.triangles.flat(), room), floorColor(room, view.coloring));
  for (const room of view.rooms) flat.band(ring(onTheFloor(room.outline, room, 0.01)), view.isFar ? 0.09 : 0.035, darker(room.color, 0.3));
  for (const region of view.isFar ? [] : view.regions) {
    flat.polygon(onTheFloor(region.outline, region.parent, 0.02), colorOf(region, view.coloring), 0.25);
  }
  for (const [object, { center, sides, yaw }] of view.shapes) {
    const [corners, color] = [cornersOf(center, sides, yaw), colorOf(object.parent, view.coloring)];
    if (object.filled && !view.hasPoints) solid.box(corners, lighter(color, 0.15));
    if (!view.isFar) lines.edges(corners, darker(color, view.hasPoints ? 0.15 : 0.45));
  }
  for (const floor of view.floors) {
    for (const wall of view.house.walls.filter((own) => own.floor === floor.id)) solid.box(wallBox(wall, floor), [0.55, 0.57, 0.62]);
  }
  return [flat, solid, lines, passageBatch(view, isOneFloor)];
}

function areaOf(room) {
  return room.triangles.reduce((sum, [a, b, c]) => sum + Math.abs((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])) / 2, 0);
}

function wallBox({ line: [a, b], thickness }, floor) {
  const [dx, dy] = minus(b, a);
  const center = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, floor.level + WALL_HEIGHT / 2];
  return cornersOf(center, [Math.hypot(dx, dy), Math.max(thickness, 0.06), WALL_HEIGHT], Math.atan2(dy, dx));
}

// Each shown passage, with the shown room on whose floor it is marked.
function passagesIn(view) {
  const rooms = new Map(view.rooms.map((room) => [room.id, room]));
  const marked = view.house.passages.map((way) => ({ ...way, room: rooms.get(way.rooms[0]) ?? rooms.get(way.rooms[1]) }));
  return marked.filter((way) => way.room);
}

function passageBatch(view, isOverAll) {
  const marks = new Batch("TRIANGLES", view.origin, isOverAll);
  for (const { kind, position: [x, y], room } of passagesIn(view)) {
    const diamond = (reach) => [[x - reach, y], [x, y - reach], [x + reach, y], [x, y + reach]];
    marks.polygon(onTheFloor(diamond(0.22), room, 0.03), [1, 1, 1]);
    marks.polygon(onTheFloor(diamond(0.16), room, 0.04), PASSAGES[kind]);
  }
  return marks;
}

// Where a node's name stands. With the tree, a region's and a room's are in their layers above the ground.
function spotOf(node, view) {
  if (node.kind === "object") {
    const { center, sides } = view.shapes.get(node) ?? { center: node.center, sides: sidesOf(node) };
    return along(center, [0, 0, 1], sides[2] / 2);
  }
  const [x, y] = node.center ?? view.origin;
  return [x, y, view.hasTree ? view.floors.at(-1).level + TREE_HEIGHTS[node.kind] : above(node, "room").level];
}

function treeBatches(view) {
  if (!view.hasTree || !view.rooms.length) return [];
  const [nodes, lines] = [new Batch("TRIANGLES", view.origin), new Batch("LINES", view.origin)];
  const top = spotOf(view.building, view);
  nodes.box(cornersOf(top, [0.4, 0.4, 0.4], 0), INK);
  for (const node of [...view.rooms, ...view.regions, ...(view.isFar ? [] : view.objects)]) {
    const color = node.kind === "room" ? node.color : colorOf(above(node, "region"), view.coloring);
    const side = node.kind === "room" ? 0.3 : 0.16;
    lines.add([spotOf(node, view), node.kind === "room" ? top : spotOf(node.parent, view)], color, node.kind === "object" ? 0.35 : 0.9);
    if (node.kind !== "object") nodes.box(cornersOf(spotOf(node, view), [side, side, side], 0), color);
  }
  return [nodes, lines];
}

function pointBatches(view, cloud) {
  if (!view.hasPoints || !view.floors.length) return [];
  const points = new Batch("POINTS", view.origin);
  const [low, high] = [view.floors[0].level - 0.4, view.floors.at(-1).level + POINTS_HEIGHT];
  for (let start = 0; start < cloud.xyz.length; start += 3) {
    const point = cloud.origin.map((own, axis) => own + cloud.xyz[start + axis]);
    if (point[2] > low && point[2] < high) points.add([point], [0, 1, 2].map((part) => cloud.rgb[start + part] / 255));
  }
  return [points];
}

// The selection, the results of a search and the route show through whatever hides them.
function markBatches(view, { chosen, found, route }) {
  const [faces, lines] = [new Batch("TRIANGLES", view.origin, true), new Batch("LINES", view.origin, true)];
  const light = (objects, color) => {
    for (const object of objects.filter((own) => view.floors.includes(above(own, "floor")))) {
      if (object.filled) faces.box(boxOf(object, 0.03), color, 0.3);
      lines.edges(boxOf(object, 0.03), color);
    }
  };
  for (const node of chosen.filter((own) => view.floors.includes(above(own, "floor")))) {
    if (node.kind === "room") faces.add(onTheFloor(node.triangles.flat(), node), CHOSEN, 0.16);
    if (node.outline) faces.band(ring(onTheFloor(node.outline, above(node, "room"))), node.kind === "room" ? 0.09 : 0.04, CHOSEN);
    if (node.kind === "region" || node.kind === "object") light(objectsOf(node), CHOSEN);
  }
  light(found, FOUND);
  const isShown = (point) => view.floors.some((floor) => Math.abs(point[2] - floor.level) < 1.6);
  route.slice(1).forEach((point, step) => (isShown(point) || isShown(route[step])) && faces.band([route[step], point], 0.09, FOUND));
  return [faces, lines];
}
