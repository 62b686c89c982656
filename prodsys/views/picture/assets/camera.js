/* exported Camera, around */

/** Which part of the world a canvas shows. Boxes are [x, y, width, height]. */
class Camera {
  constructor(canvas, onMove, onTap) {
    Object.assign(this, { canvas, onMove, x: 0, y: 0, scale: 1, flight: 0 });
    this.isZoomed = false; // by the reader, whose scale is then kept
    const pointers = new Map();
    const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    let travelled = 0, tapped = null;
    canvas.onpointerdown = event => {
      travelled = pointers.size ? Infinity : 0;
      tapped = event.target;
      pointers.set(event.pointerId, event);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = event => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      pointers.set(event.pointerId, event);
      const other = [...pointers.values()].find(each => each !== event);
      travelled += distance(event, last);
      if (other) return this.zoom(distance(event, other) / distance(last, other) || 1, other);
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      this.jump(this.x - right / this.scale, this.y - down / this.scale, this.scale);
    };
    canvas.onpointerup = canvas.onpointercancel = event => pointers.delete(event.pointerId);
    canvas.onclick = event => travelled < 6 && onTap(tapped ?? event.target, event);
    canvas.addEventListener("wheel", event => {
      event.preventDefault();
      this.zoom(event.deltaMode ? 1.15 ** -Math.sign(event.deltaY) : Math.exp(-event.deltaY / 400), event);
    }, { passive: false });
  }

  get size() {
    const { width, height } = this.canvas.getBoundingClientRect();
    return [width || 1, height || 1];
  }

  get view() {
    const [width, height] = this.size.map(each => each / this.scale);
    return [this.x - width / 2, this.y - height / 2, width, height];
  }

  /** The scale at which a card's text is as large as the page's. */
  get naturalScale() {
    return parseFloat(getComputedStyle(this.canvas).fontSize) / 14;
  }

  jump(x, y, scale) {
    cancelAnimationFrame(this.flight);
    Object.assign(this, { x, y, scale });
    this.onMove();
  }

  glide(x, y, scale) {
    const from = [this.x, this.y, this.scale], began = performance.now();
    const fly = () => {
      const part = Math.min(1, (performance.now() - began) / 250), eased = part * (2 - part);
      this.jump(...[x, y, scale].map((to, n) => from[n] + (to - from[n]) * eased));
      if (part < 1) this.flight = requestAnimationFrame(fly);
    };
    fly();
  }

  /** The point under the pointer, or else the middle, stays where it is. */
  zoom(factor, pointer) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const scale = Math.max(0.001, Math.min(6, this.scale * factor)), shift = 1 / this.scale - 1 / scale;
    const [right, down] = pointer ? [pointer.clientX - left - width / 2, pointer.clientY - top - height / 2] : [0, 0];
    this.isZoomed = true;
    this.jump(this.x + right * shift, this.y + down * shift, scale);
  }

  /** The scale at which a box just fits, unless that would blow it up. */
  scaleFor([, , width, height]) {
    const [across, down] = this.size;
    return Math.min(across / width, down / height, 1.4 * this.naturalScale);
  }

  /** Shows the first of the boxes that fits, or else the last, and as much of the world around it as it can. */
  frame(world, boxes, scale, smoothly) {
    const span = this.size.map(each => each / scale);
    const box = boxes.find(([, , width, height]) => width <= span[0] + 1 && height <= span[1] + 1) ?? boxes.at(-1);
    const [x, y] = [this.x, this.y].map((middle, n) => {
      const half = span[n] / 2;
      if (world[n + 2] <= span[n] + 1) return world[n] + world[n + 2] / 2;
      const isInView = box[n] >= middle - half && box[n] + box[n + 2] <= middle + half;
      const wanted = isInView && smoothly ? middle : box[n] + box[n + 2] / 2;
      return Math.max(world[n] + half, Math.min(wanted, world[n] + world[n + 2] - half));
    });
    const isNear = Math.hypot(x - this.x, y - this.y) * scale < 2 * this.size[0];
    if (smoothly && isNear && !matchMedia("(prefers-reduced-motion)").matches) this.glide(x, y, scale);
    else this.jump(x, y, scale);
  }
}

function around(boxes, margin) {
  if (!boxes.length) return [0, 0, 1, 1];
  const [left, top] = [0, 1].map(n => Math.min(...boxes.map(box => box[n])) - margin);
  const [right, bottom] = [0, 1].map(n => Math.max(...boxes.map(box => box[n] + box[n + 2])) + margin);
  return [left, top, right - left, bottom - top];
}
