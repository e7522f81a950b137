// A camera without perspective, so that a floor reads like a plan. Lengths are metres, and z is up.

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const minus = (a, b) => a.map((value, axis) => value - b[axis]);
const along = (point, direction, length) => point.map((value, axis) => value + direction[axis] * length);

function boundsOf(numbers) {
  return numbers.reduce(([low, high], number) => [Math.min(low, number), Math.max(high, number)], [Infinity, -Infinity]);
}

class Camera {
  static USUAL_PITCH = 1.3;

  target = [0, 0, 0];
  yaw = 0;
  pitch = Camera.USUAL_PITCH;
  scale = 50; // pixels a metre

  constructor(canvas) {
    this.canvas = canvas;
  }

  get axes() {
    const [cos, sin, level, steep] = [Math.cos(this.yaw), Math.sin(this.yaw), Math.cos(this.pitch), Math.sin(this.pitch)];
    return { right: [cos, sin, 0], up: [-sin * steep, cos * steep, level], back: [sin * level, -cos * level, steep] };
  }

  // A function from a point to its pixel.
  projection() {
    const [{ right, up }, { clientWidth, clientHeight }] = [this.axes, this.canvas];
    return (point) => {
      const offset = minus(point, this.target);
      return [clientWidth / 2 + this.scale * dot(offset, right), clientHeight / 2 - this.scale * dot(offset, up)];
    };
  }

  // A point on the line of sight through a pixel.
  pointAt(x, y) {
    const [{ right, up }, { clientWidth, clientHeight }] = [this.axes, this.canvas];
    return along(along(this.target, right, (x - clientWidth / 2) / this.scale), up, (clientHeight / 2 - y) / this.scale);
  }

  // For WebGL, in column order, from points that are given from `origin`.
  matrix(origin, depth) {
    const [{ right, up, back }, { clientWidth, clientHeight }] = [this.axes, this.canvas];
    const factors = [(2 * this.scale) / clientWidth, (2 * this.scale) / clientHeight, -1 / depth];
    const rows = [right, up, back].map((axis, row) => [...axis, dot(axis, minus(origin, this.target))].map((own) => own * factors[row]));
    return [0, 1, 2, 3].flatMap((column) => [...rows.map((row) => row[column]), Number(column === 3)]);
  }

  // Take in the points, and at least so many metres.
  fit(points, least) {
    if (!points.length) return;
    const spans = Object.values(this.axes).map((axis) => [axis, ...boundsOf(points.map((point) => dot(point, axis)))]);
    this.target = spans.reduce((point, [axis, low, high]) => along(point, axis, (low + high) / 2), [0, 0, 0]);
    const [width, height] = spans.map(([, low, high]) => Math.max(high - low, least));
    this.scale = 0.9 * Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
  }

  turn(dx, dy) {
    this.yaw -= dx / 200;
    this.pitch = Math.min(Math.max(this.pitch + dy / 200, 0.1), Math.PI / 2);
  }

  pan(dx, dy) {
    this.target = this.pointAt(this.canvas.clientWidth / 2 - dx, this.canvas.clientHeight / 2 - dy);
  }

  // What is under the pixel stays there.
  zoom(factor, x, y) {
    const before = this.pointAt(x, y);
    this.scale = Math.min(Math.max(this.scale * factor, 0.05), 2000);
    this.target = along(this.target, minus(before, this.pointAt(x, y)), 1);
  }
}
