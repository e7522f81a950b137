// Coloured triangles, lines and points, drawn with WebGL.

const BOX_FACES = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
const FACE_LIGHT = [0.6, 1, 0.8, 0.8, 0.68, 0.68];
const BOX_EDGES = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

const mixed = (color, other, share) => color.map((part, index) => part + (other[index] - part) * share);
const lighter = (color, share) => mixed(color, [1, 1, 1], share);
const darker = (color, share) => mixed(color, [0, 0, 0], share);

// Corners of one kind of shape. They are kept from an origin near them, since WebGL draws in float32.
class Batch {
  numbers = [];

  constructor(mode, origin, isOverAll = false) {
    Object.assign(this, { mode, origin, isOverAll });
  }

  add(points, color, opacity = 1) {
    const [x, y, z] = this.origin;
    for (const point of points) this.numbers.push(point[0] - x, point[1] - y, point[2] - z, ...color, opacity);
  }

  polygon(points, color, opacity) {
    for (let next = 2; next < points.length; next++) this.add([points[0], points[next - 1], points[next]], color, opacity);
  }

  box(corners, color, opacity) {
    BOX_FACES.forEach((face, side) => this.polygon(face.map((n) => corners[n]), darker(color, 1 - FACE_LIGHT[side]), opacity));
  }

  edges(corners, color) {
    this.add(BOX_EDGES.map((number) => corners[number]), color);
  }

  // A level band along a path. WebGL's own lines are one pixel wide.
  band(path, width, color, opacity) {
    path.slice(1).forEach((end, index) => {
      const [dx, dy] = minus(end, path[index]);
      const ahead = [dx, dy, 0].map((part) => part / (Math.hypot(dx, dy) || 1));
      const ends = [along(path[index], ahead, -width / 2), along(end, ahead, width / 2)];
      const corner = (which, side) => along(ends[which], [-ahead[1], ahead[0], 0], (side * width) / 2);
      this.polygon([corner(0, -1), corner(1, -1), corner(1, 1), corner(0, 1)], color, opacity);
    });
  }
}

class Painter {
  layers = new Map();

  constructor(canvas) {
    const gl = (this.gl = canvas.getContext("webgl", { alpha: false }));
    if (!gl) return;
    const program = gl.createProgram();
    const sources = {
      VERTEX_SHADER: `attribute vec3 place; attribute vec4 tint; uniform mat4 view; uniform float dots; varying vec4 color;
        void main() { gl_Position = view * vec4(place, 1.0); gl_PointSize = dots; color = tint; }`,
      FRAGMENT_SHADER: "precision mediump float; varying vec4 color; void main() { gl_FragColor = color; }",
    };
    for (const [kind, source] of Object.entries(sources)) {
      const shader = gl.createShader(gl[kind]);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    ["place", "tint"].forEach((name, slot) => gl.bindAttribLocation(program, slot, name));
    gl.linkProgram(program);
    gl.useProgram(program);
    [this.view, this.dots] = ["view", "dots"].map((name) => gl.getUniformLocation(program, name));
    for (const slot of [0, 1]) gl.enableVertexAttribArray(slot);
    for (const feature of [gl.BLEND, gl.POLYGON_OFFSET_FILL]) gl.enable(feature);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.polygonOffset(1, 1); // so that a box's edges show on its faces
  }

  // Layers are drawn in the order in which they were first set.
  set(name, batches) {
    const { gl } = this;
    if (!gl) return;
    for (const { buffer } of this.layers.get(name) ?? []) gl.deleteBuffer(buffer);
    const loaded = batches.map(({ mode, isOverAll, numbers }) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(numbers), gl.STATIC_DRAW);
      return { mode, isOverAll, buffer, count: numbers.length / 7 };
    });
    this.layers.set(name, loaded);
  }

  paint(matrix, scale) {
    const { gl } = this;
    if (!gl) return;
    const [width, height] = [gl.canvas.clientWidth, gl.canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clearColor(0.957, 0.961, 0.969, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix4fv(this.view, false, matrix);
    gl.uniform1f(this.dots, Math.max(1.5, 0.025 * scale) * devicePixelRatio);
    for (const { mode, isOverAll, buffer, count } of [...this.layers.values()].flat()) {
      gl[isOverAll ? "disable" : "enable"](gl.DEPTH_TEST);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 28, 0);
      gl.vertexAttribPointer(1, 4, gl.FLOAT, false, 28, 12);
      gl.drawArrays(gl[mode], 0, count);
    }
  }
}
