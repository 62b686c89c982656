const $ = id => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const assembled = pieces => pieces.map(piece => data.pieces[piece]).join("");

/** The search tree at one step. Only what is in view has elements, and from afar a node is only its frame. */
class Tree {
  constructor(onPick) {
    const pick = target => {
      const card = target.closest("[data-node]");
      if (card) onPick(+card.dataset.node);
    };
    this.camera = new Camera($("canvas"), () => this.paint(), pick);
    $("canvas").onkeydown = event => event.key === "Enter" && pick(event.target);
    this.elements = new Map();
  }

  show(number, smoothly) {
    const before = this.step;
    [this.step, this.looks, this.styles] = [data.steps[number], [], []];
    for (const step of data.steps.slice(0, number + 1)) {
      for (const look of step.looks) this.looks[look[0]] = look;
      for (const style of step.styles) this.styles[style[0]] = style;
    }
    this.stage = data.stages[this.step.stage];
    this.old = smoothly ? before : this.step;
    const { focus, looks } = this.step, world = this.grown();
    const changed = looks.map(([node]) => node).filter(node => node >= this.stage.firstNode);
    const heart = focus === null ? world : around([this.box(focus)]);
    const action = changed.length ? around([...changed, focus ?? changed[0]].map(node => this.box(node))) : heart;
    const smallest = number === data.steps.length - 1 ? 0.35 : 0.52; // at the end, the whole matters more
    this.camera.follow(world, action, heart, smoothly && before.stage === this.step.stage, smallest);
  }

  box(node) {
    return [...this.stage.corners[node - this.stage.firstNode], ...data.sizes[node]];
  }

  /** The box around what there is so far. */
  grown() {
    const { stage, step } = this, nodes = stage.corners.slice(0, step.nodes - stage.firstNode);
    const arcs = stage.routes.slice(0, step.arcs - stage.firstArc).map(([bounds]) => bounds);
    return nodes.length ? around([...nodes.map((_, n) => this.box(stage.firstNode + n)), ...arcs], 22) : [0, 0, 1, 1];
  }

  toggleFit() {
    const world = this.grown();
    this.camera.chosen = !this.camera.chosen || this.camera.scale !== this.camera.scaleFor(world);
    if (this.camera.chosen) this.camera.fit(world);
    else this.show(data.steps.indexOf(this.step), false);
  }

  paint() {
    const { stage, step, camera } = this, [left, top, width, height] = camera.view, wanted = new Set();
    const inView = ([x, y, w, h]) => x < left + width + 150 && x + w > left - 150 && y < top + height + 30 && y + h > top - 30;
    const place = (layer, id, look, isNew, markup) => {
      const key = `${layer} ${id} ${step.stage} ${detailed}`;
      let element = this.elements.get(key);
      if (!element) {
        element = $(layer).appendChild(document.createElementNS($("canvas").namespaceURI, "g"));
        element.classList.toggle("fresh", isNew);
        this.elements.set(key, element);
      }
      if (element.look !== look) element.innerHTML = markup(element);
      element.look = look;
      wanted.add(key);
    };
    const nodes = [];
    for (let node = stage.firstNode; node < step.nodes; node++) if (inView(this.box(node))) nodes.push(node);
    const detailed = camera.scale > 0.3 || nodes.length < 120;
    $("world").setAttribute("transform", `scale(${camera.scale}) translate(${-left} ${-top})`);
    for (let arc = stage.firstArc; arc < step.arcs; arc++) {
      const [bounds, curves, arrows, x, y] = stage.routes[arc - stage.firstArc], style = this.styles[arc];
      const [stroke, colour, heavy] = data.pens[style[2]], isNew = arc >= this.old.arcs;
      if (!inView(bounds)) continue;
      place(heavy ? "heavy-lines" : "lines", arc, style, isNew, () => detailed
        ? `<path d="${curves}" fill="none"${stroke}/><path d="${arrows}" fill="${colour}"/>`
        : `<path d="${curves}" fill="none" stroke="${colour}" stroke-width="${heavy ? 2.5 : 0.6}" vector-effect="non-scaling-stroke"/>`);
      if (detailed) place("labels", arc, style, isNew, () => `<g transform="translate(${x} ${y})">${assembled(style[1])}</g>`);
    }
    for (const node of nodes) {
      const [, pieces, status] = this.looks[node], [x, y] = this.box(node);
      place("cards", node, this.looks[node], node >= this.old.nodes, element => {
        Object.assign(element.dataset, { node, status, name: data.names[node] });
        element.setAttribute("transform", `translate(${x} ${y})`);
        element.setAttribute("tabindex", detailed ? 0 : -1);
        return assembled(detailed ? pieces : pieces.slice(0, 1));
      });
    }
    for (const [key, element] of this.elements) if (!wanted.has(key) && this.elements.delete(key)) element.remove();
    const halo = step.focus === null ? [0, 0, 0, 0] : around([this.box(step.focus)], 7);
    ["x", "y", "width", "height"].forEach((name, n) => $("halo").setAttribute(name, halo[n]));
  }
}

function around(boxes, margin = 45) {
  const [left, top] = [0, 1].map(n => Math.min(...boxes.map(box => box[n])) - margin);
  const [right, bottom] = [0, 1].map(n => Math.max(...boxes.map(box => box[n] + box[n + 2])) + margin);
  return [left, top, right - left, bottom - top];
}
