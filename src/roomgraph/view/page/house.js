"use strict";
// The picture that the server made, with its nodes linked to each other. Users' words reach the page only as text.

const $ = (id) => document.getElementById(id);
const ALL_FLOORS = "all";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

const css = (color) => `rgb(${color.map((part) => Math.round(255 * part))})`;
const percent = (share) => `${Math.round(100 * share)}%`;
const shortened = (text, most = 28) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function swatch(color) {
  const made = element("span", { className: "swatch" });
  made.style.background = css(color);
  return made;
}

class House {
  constructor(picture) {
    Object.assign(this, picture);
    this.nodes = new Map();
    for (const floor of this.floors) this.add(floor, "floor", null);
    for (const room of this.rooms) this.add(room, "room", this.get("floor", room.floor));
    for (const region of this.regions) this.add(region, "region", this.get("room", region.room));
    for (const object of this.objects) this.add(object, "object", this.get("region", object.region));
  }

  add(node, kind, parent) {
    Object.assign(node, { kind, parent, key: `${kind} ${node.id}`, children: [] });
    this.nodes.set(node.key, node);
    parent?.children.push(node);
  }

  get(kind, id) {
    return this.nodes.get(`${kind} ${id}`);
  }
}

// The node itself, or the one above it that is of this kind.
const above = (node, kind) => (!node || node.kind === kind ? node : above(node.parent, kind));
const objectsOf = (node) => (node.kind === "object" ? [node] : node.children.flatMap(objectsOf));

function nameOf(node) {
  if (node.kind === "floor") return `Floor ${node.id}`;
  if (node.kind === "object") return node.label;
  return node.kind === "room" && node.name ? node.name : (node.type ?? node.area) + (node.unsure ? "?" : "");
}

// "bathroom [room_5], floor 1"
function whereIs(node, house) {
  const room = above(node, "room");
  const floor = house.floors.length > 1 ? `floor ${room.floor}` : "";
  return [node === room ? room.id : `${nameOf(room)} [${room.id}]`, floor].filter(Boolean).join(", ");
}

// "table, chair ×4"
function tally(objects, most = 12) {
  const counts = new Map();
  for (const { label } of objects) counts.set(label, (counts.get(label) ?? 0) + 1);
  const listed = [...counts].slice(0, most).map(([label, count]) => (count > 1 ? `${label} ×${count}` : label));
  return listed.join(", ") + (counts.size > most ? `, and ${counts.size - most} more kinds` : "");
}

// An object with no size, or a very thin one, still needs something to see and to click.
const sidesOf = (object) => (object.size ?? [0.22, 0.22, 0.22]).map((side) => Math.max(side, 0.03));

// A box's eight corners. Bit 0 of a corner's number is its x, bit 1 its y, and bit 2 its z.
function cornersOf(center, sides, yaw) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return Array.from({ length: 8 }, (_, number) => {
    const [x, y, z] = sides.map((side, axis) => side * (((number >> axis) & 1) - 0.5));
    return [center[0] + x * cos - y * sin, center[1] + x * sin + y * cos, center[2] + z];
  });
}

// The points that the camera should take in, to show a node.
function extentOf(node) {
  if (node.kind === "object") return cornersOf(node.center, sidesOf(node), node.yaw);
  const outline = node.kind === "room" ? node.outline.map(([x, y]) => [x, y, node.level]) : [];
  return [...outline, ...node.children.flatMap(extentOf)];
}
