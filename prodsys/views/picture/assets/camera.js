"use strict";

/** Which part of the world a canvas shows. Boxes are [x, y, width, height]. */
class Camera {
  constructor(canvas, onMove, onTap) {
    Object.assign(this, { canvas, onMove, x: 0, y: 0, scale: 1, chosen: false, flight: 0 });
    const pointers = new Map();
    let travelled = 0, tapped = null;
    canvas.onpointerdown = event => {
      [travelled, tapped] = [pointers.size * Infinity || 0, event.target];
      pointers.set(event.pointerId, event);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = event => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      pointers.set(event.pointerId, event);
      const other = [...pointers.values()].find(each => each !== event);
      const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      travelled += apart(event, last);
      if (other) return this.zoom(apart(event, other) / apart(last, other) || 1, other);
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      this.jump(this.x - right / this.scale, this.y - down / this.scale, this.scale);
    };
    canvas.onpointerup = canvas.onpointercancel = event => {
      if (pointers.delete(event.pointerId) && event.type === "pointerup" && travelled < 6) onTap(tapped);
    };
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
    this.chosen = true;
    this.jump(this.x + right * shift, this.y + down * shift, scale);
  }

  scaleFor([, , width, height]) {
    const largest = parseFloat(getComputedStyle(this.canvas).fontSize) / 10;
    return Math.min(this.size[0] / width, this.size[1] / height, largest);
  }

  fit(box) {
    this.jump(box[0] + box[2] / 2, box[1] + box[3] / 2, this.scaleFor(box));
  }

  /** Shows the whole world if it can be read, and else keeps the action in view, or failing that its heart. */
  follow(world, action, heart, smoothly, smallest) {
    const whole = this.scaleFor(world);
    const close = Math.max(0.6, Math.min(this.scaleFor(action), 0.9));
    const scale = this.chosen ? this.scale : whole >= smallest ? whole : close;
    const [x, y] = [this.x, this.y].map((middle, n) => {
      const span = this.size[n] / scale, within = (low, high) => Math.max(low, Math.min(middle, high));
      if (world[n + 2] <= span + 1) return world[n] + world[n + 2] / 2;
      const box = action[n + 2] <= span ? action : heart;
      const seen = box[n] >= middle - span / 2 && box[n] + box[n + 2] <= middle + span / 2;
      if (!seen || !smoothly) middle = box[n] + box[n + 2] / 2;
      return within(world[n] + span / 2, world[n] + world[n + 2] - span / 2);
    });
    const near = Math.hypot(x - this.x, y - this.y) * scale < 2 * this.size[0];
    if (smoothly && near && !matchMedia("(prefers-reduced-motion)").matches) this.glide(x, y, scale);
    else this.jump(x, y, scale);
  }
}
