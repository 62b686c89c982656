/* global $, data, assembled, around, Camera, Snapshot */
/* exported Tree */

const LEGIBLE = 11.05 / data.smallestText; // the scale at which every text has 11 pixels
const MARGIN = 12;
const SMALL_GRAPH = 20; // nodes of a graph that keeps the layout in which its arcs run around them
const WIDEST = 1.5; // screens; a tree that is wider is folded further

const boxOf = (picture, nodes, margin = MARGIN) =>
  around(nodes.filter(node => picture.boxes.has(node)).map(node => picture.boxes.get(node)), margin);
const worldOf = ({ boxes, routes }) => around([...boxes.values(), ...[...routes.values()].map(each => each.bounds)], MARGIN);

/** The search tree at one step. Only what is in view has elements, and from afar a node is only its frame. */
class Tree {
  constructor(onPick) {
    const pick = (target, event) => {
      const card = target.closest("[data-node]");
      if (card) onPick(+card.dataset.node, event);
    };
    this.camera = new Camera($("canvas"), () => this.paint(), pick);
    $("canvas").addEventListener("keydown", event => {
      if (event.key === "Enter") pick(event.target, event);
    });
    this.elements = new Map();
    this.showsWhole = false; // since Fit was pressed
  }

  show(number, smoothly) {
    const before = this.snapshot, wasWhole = this.picture?.isWhole;
    this.snapshot = new Snapshot(number);
    this.old = (smoothly ? before : this.snapshot).step;
    this.picture = this.showsWhole ? this.snapshot.whole() : this.fullestLegiblePicture();
    this.folded = this.snapshot.foldedCounts(this.picture);
    const isSameLayout = wasWhole ? this.picture.isWhole && before.stage === this.snapshot.stage : !this.picture.isWhole;
    this.frame(smoothly && isSameLayout);
    this.sizeShown = String(this.camera.size);
  }

  get hasBeenResized() {
    return this.sizeShown !== String(this.camera.size);
  }

  /** Shows the whole tree, at every step from now on. */
  fit(number) {
    [this.showsWhole, this.camera.isZoomed] = [true, false];
    this.show(number, false);
  }

  /** Shows what the step is about, at every step from now on. */
  follow(number) {
    [this.showsWhole, this.camera.isZoomed] = [false, false];
    this.show(number, false);
  }

  /** The picture with the most in it, of those in which the named nodes can all be read at once. */
  fullestLegiblePicture() {
    const { camera, snapshot } = this, scale = camera.isZoomed ? Math.min(camera.scale, LEGIBLE) : LEGIBLE;
    const fits = box => camera.scaleFor(box) >= scale;
    const whole = snapshot.whole(), isSmallGraph = snapshot.stage.isRouted && whole.boxes.size <= SMALL_GRAPH;
    if (fits(boxOf(whole, snapshot.named)) && (isSmallGraph || fits(worldOf(whole)))) return whole;
    let picture = null;
    for (const tree of snapshot.foldedTrees()) {
      if (!fits(boxOf(tree, snapshot.named))) continue;
      picture = tree;
      if (worldOf(tree)[2] * scale <= WIDEST * camera.size[0]) break;
    }
    if (picture) return picture;
    for (picture of snapshot.closeUps(camera.size[0] / scale - 2 * MARGIN)) if (fits(worldOf(picture))) break;
    return picture;
  }

  frame(smoothly) {
    const { camera, picture, snapshot } = this, { named, step: { focus } } = snapshot, world = worldOf(picture);
    const family = [...named, ...snapshot.childrenOf([focus])], parents = named.map(node => snapshot.parent(node));
    const boxes = [boxOf(picture, [...family, ...parents]), boxOf(picture, family), boxOf(picture, named, 44), boxOf(picture, named)];
    let scale = camera.scaleFor(world);
    if (camera.isZoomed) scale = camera.scale;
    else if (!this.showsWhole && scale < LEGIBLE) {
      const wide = boxes.map(box => camera.scaleFor(box)).find(each => each >= LEGIBLE) ?? LEGIBLE;
      scale = Math.max(LEGIBLE, Math.min(wide, 0.85 * camera.naturalScale));
    }
    camera.frame(world, focus === null ? boxes : [...boxes, boxOf(picture, [focus])], scale, smoothly);
  }

  paint() {
    const { picture, camera } = this, [left, top, width, height] = camera.view;
    const isInView = ([x, y, w, h]) => x < left + width + 150 && x + w > left - 150 && y < top + height + 30 && y + h > top - 30;
    const boxes = [...picture.boxes].filter(([, box]) => isInView(box));
    const isDetailed = camera.scale > 0.3 || boxes.length < 120;
    $("world").setAttribute("transform", `scale(${camera.scale}) translate(${-left} ${-top})`);
    this.unused = new Set(this.elements.keys());
    for (const [arc, route] of picture.routes) if (isInView(route.bounds)) this.paintArc(arc, route, isDetailed);
    for (const [node, box] of boxes) this.paintCard(node, box, isDetailed);
    for (const key of this.unused) {
      this.elements.get(key).remove();
      this.elements.delete(key);
    }
    const focus = picture.boxes.get(this.snapshot.step.focus);
    const halo = focus ? around([focus], Math.max(7, 7 / camera.scale)) : [0, 0, 0, 0];
    ["x", "y", "width", "height"].forEach((name, n) => $("halo").setAttribute(name, halo[n]));
  }

  paintArc(arc, { curves, arrows, label }, isDetailed) {
    const { style, pieces } = this.snapshot.styles[arc], { stroke, colour, heavy } = data.pens[style];
    const isNew = arc >= this.old.arcs;
    this.place(heavy ? "heavy-lines" : "lines", arc, isNew, isDetailed
      ? `<path d="${curves}" fill="none"${stroke}/><path d="${arrows}" fill="${colour}"/>`
      : `<path d="${curves}" fill="none" stroke="${colour}" stroke-width="${heavy ? 2.5 : 0.6}" vector-effect="non-scaling-stroke"/>`);
    if (isDetailed) this.place("labels", arc, isNew, `<g transform="translate(${label})">${assembled(pieces)}</g>`);
  }

  paintCard(node, [x, y, width, height], isDetailed) {
    const { detached, brief } = this.picture, look = this.snapshot.looks[node], count = this.folded.get(node);
    const pieces = (brief.has(node) && look.brief) || look.pieces;
    let markup = assembled(isDetailed ? pieces : pieces.slice(0, 1));
    if (count) markup += `<text class="folded" x="${width - 2}" y="${height + 12}">▸${count.toLocaleString("en")}</text>`;
    if (detached.has(node)) markup += `<path class="detached" d="M${width / 2},-2v-10"/>`;
    const card = this.place("cards", node, node >= this.old.nodes, markup);
    Object.assign(card.dataset, { node, status: look.status, name: data.nodes[node].name });
    card.setAttribute("transform", `translate(${x} ${y})`);
    card.setAttribute("tabindex", this.snapshot.named.includes(node) ? 0 : -1);
  }

  /** An element of a layer, which is rewritten only if its markup has changed. */
  place(layer, number, isNew, markup) {
    const key = `${layer} ${number}`;
    let element = this.elements.get(key);
    if (!element) {
      element = $(layer).appendChild(document.createElementNS($("canvas").namespaceURI, "g"));
      element.classList.toggle("fresh", isNew);
      this.elements.set(key, element);
    }
    if (element.markup !== markup) element.innerHTML = element.markup = markup;
    this.unused.delete(key);
    return element;
  }
}
