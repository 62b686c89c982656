/* global data, around */
/* exported Snapshot */

const MOST_ARRANGED = 300; // nodes of a folded picture
const GAP = 16, STEM = 17, DROP = 50, FORK = 34; // between cards; under a label; between rows; more for a connector

const ALL_ARCS_FROM = data.nodes.map(() => []);
data.arcs.forEach(({ tail }, arc) => ALL_ARCS_FROM[tail].push(arc));

/**
 * The search after one step, and the pictures that can be made of it.
 *
 * A picture has `boxes` by node and `routes` by arc. It also says which nodes are `detached` from their parents, and
 * which have a `brief` card, without their state.
 */
class Snapshot {
  constructor(number) {
    const step = (this.step = data.steps[number]), stage = (this.stage = data.stages[step.stage]);
    [this.looks, this.styles] = [[], []];
    for (const { looks, styles } of data.steps.slice(0, number + 1)) {
      for (const look of looks) this.looks[look.node] = look;
      for (const style of styles) this.styles[style.arc] = style;
    }
    const range = (first, end) => Array.from({ length: end - first }, (_, n) => first + n);
    this.nodes = range(stage.firstNode, step.nodes);
    this.arcs = range(stage.firstArc, step.arcs);
    this.named = [...new Set(step.focus === null ? step.named : [step.focus, ...step.named])];
    this.pointers = this.spanningTree();
  }

  arcsFrom(node) {
    return ALL_ARCS_FROM[node].filter(arc => arc < this.step.arcs);
  }

  isHeavy(arc) {
    return data.pens[this.styles[arc].style].heavy;
  }

  /** The arc into each node, or null for a root, with parents before children. Heavy arcs are preferred. */
  spanningTree() {
    const pointers = new Map(data.roots.filter(root => root >= this.stage.firstNode && root < this.step.nodes).map(root => [root, null]));
    const isPointer = arc => this.styles[arc].style !== "dropped" && data.arcs[arc].kind !== "meeting";
    for (const accepts of [arc => isPointer(arc) && this.isHeavy(arc), isPointer]) {
      for (const node of pointers.keys()) {
        for (const arc of this.arcsFrom(node).filter(accepts)) {
          for (const head of data.arcs[arc].heads) if (!pointers.has(head)) pointers.set(head, arc);
        }
      }
    }
    return pointers;
  }

  parent(node) {
    const arc = this.pointers.get(node) ?? null;
    return arc === null ? undefined : data.arcs[arc].tail;
  }

  childrenOf(nodes) {
    const arcs = nodes.flatMap(node => (node === null ? [] : this.arcsFrom(node)));
    return arcs.flatMap(arc => data.arcs[arc].heads.filter(head => this.pointers.get(head) === arc));
  }

  withAncestors(nodes) {
    const found = new Set(nodes);
    for (const node of found) if (this.parent(node) !== undefined) found.add(this.parent(node));
    return [...found];
  }

  withStatus(...statuses) {
    return this.nodes.filter(node => statuses.includes(this.looks[node].status));
  }

  /** Everything, as Graphviz has laid it out. */
  whole() {
    const { corners, routes } = this.stage;
    return {
      boxes: new Map(this.nodes.map((node, n) => [node, [...corners[n], ...data.nodes[node].size]])),
      routes: new Map(this.arcs.map((arc, n) => [arc, routes[n]])),
      detached: new Set(), brief: new Set(), isWhole: true,
    };
  }

  /** Ever smaller parts of the tree, each a trunk that holds the named nodes, and the children of some parents. */
  *foldedTrees() {
    const line = this.withAncestors([...this.named, ...this.withStatus("path", "solution")]);
    const unfinished = this.withAncestors([...line, ...this.withStatus("open", "generated")]);
    const foldings = [[unfinished, unfinished], [line, line], [line, this.named], [line, [this.step.focus]], [line, []]];
    for (const [trunk, parents] of foldings) {
      if (trunk.length > MOST_ARRANGED) continue;
      const shown = new Set([...trunk, ...this.childrenOf(parents)]);
      if (shown.size <= MOST_ARRANGED) yield this.arranged(shown);
    }
  }

  /** Little but the named nodes, in rows that wrap at a width. The last always fits. */
  *closeUps(width) {
    const { named, step: { focus } } = this, family = [...named, ...this.childrenOf([focus])];
    for (const shown of [family, named]) {
      yield this.arranged(new Set(shown), width);
      yield this.arranged(new Set(shown), width, shown.filter(node => node !== focus));
    }
    yield this.arranged(new Set(named), width, named);
    yield this.arranged(new Set(named), width, named, false);
  }

  /** Each row holds the children of the row above, and the labels of its other arcs. */
  arranged(shown, width = Infinity, brief = [], hasArcs = true) {
    const picture = { boxes: new Map(), routes: new Map(), brief: new Set(brief) };
    const isLinked = node => hasArcs && shown.has(this.parent(node));
    const tops = [...shown].filter(node => !isLinked(node));
    tops.sort((a, b) => data.nodes[a].backward - data.nodes[b].backward || a - b);
    picture.detached = new Set(tops.filter(node => hasArcs && this.parent(node) !== undefined));
    const labels = new Map(); // where each arc's label would like to stand
    let row = tops.map(node => ({ node, size: sizeOf(node, picture), room: 0, drop: GAP, wish: 0 })), top = 0;
    while (row.length) {
      for (const line of wrapped(row, width)) {
        top += Math.max(...line.map(slot => slot.drop));
        for (const { node, arc, x, size } of spread(line, width)) {
          if (node !== undefined) picture.boxes.set(node, [x - size[0] / 2, top, ...size]);
          if (arc !== undefined) labels.set(arc, [...(labels.get(arc) ?? []), [x, top]]);
        }
        top += Math.max(...line.map(slot => slot.size[1]));
      }
      row = row.flatMap(({ node }) => (hasArcs && node !== undefined ? this.arcsFrom(node) : [])).flatMap(arc => this.slots(arc, shown, picture));
    }
    for (const [arc, places] of labels) picture.routes.set(arc, route(data.arcs[arc], places, picture.boxes));
    return picture;
  }

  /** The places that an arc needs in a row: one for each child that it brings, or else one for its label. */
  slots(arc, shown, picture) {
    const { tail, heads, kind, labelSize } = data.arcs[arc], [left, , across] = picture.boxes.get(tail);
    const ends = [...new Set(heads)].filter(head => shown.has(head));
    const children = ends.filter(head => this.pointers.get(head) === arc);
    const slot = { arc, room: labelSize[0] / (children.length || 1), drop: DROP + (heads.length > 1 ? FORK : 0), wish: left + across / 2 };
    if (children.length) return children.map(node => ({ ...slot, node, size: sizeOf(node, picture) }));
    const isTold = tail === this.step.focus || (this.named.includes(tail) && this.styles[arc].style !== "plain");
    return ends.length && (isTold || kind === "meeting") ? [{ ...slot, size: [0, 0] }] : [];
  }

  /** How many nodes are left out under each node of a picture. */
  foldedCounts({ boxes }) {
    const counts = new Map();
    for (const node of [...this.pointers.keys()].reverse()) {
      const parent = this.parent(node), own = this.looks[node].status === "note" ? 0 : 1;
      if (!boxes.has(node)) counts.set(parent, (counts.get(parent) ?? 0) + own + (counts.get(node) ?? 0));
    }
    return counts;
  }
}

const sizeOf = (node, { brief }) => (brief.has(node) ? data.nodes[node].briefSize : data.nodes[node].size);
const widthOf = slot => Math.max(slot.size[0] + GAP, slot.room + 2);
const totalWidth = slots => slots.reduce((sum, slot) => sum + widthOf(slot), 0);

function wrapped(slots, width) {
  const lines = [[]];
  for (const slot of slots) {
    if (lines.at(-1).length && totalWidth(lines.at(-1)) + widthOf(slot) > width) lines.push([]);
    lines.at(-1).push(slot);
  }
  return lines;
}

/** Gives each slot an x. Neighbours that would overlap form a block, which stands where they wish on average. */
function spread(slots, width) {
  const blocks = [];
  const blockOf = members => {
    const span = totalWidth(members), middle = members.reduce((sum, slot) => sum + slot.wish, 0) / members.length;
    const leeway = Math.max(width - span, 0) / 2;
    return { members, span, left: Math.max(-leeway, Math.min(middle, leeway)) - span / 2 };
  };
  for (const slot of slots) {
    let block = blockOf([slot]);
    while (blocks.length && blocks.at(-1).left + blocks.at(-1).span > block.left) {
      block = blockOf([...blocks.pop().members, ...block.members]);
    }
    blocks.push(block);
  }
  return blocks.flatMap(({ members, left }) =>
    members.map((slot, n) => ({ ...slot, x: left + totalWidth(members.slice(0, n)) + widthOf(slot) / 2 })));
}

/** A stem runs from the tail to the label, above the arc's places, and a branch from there to each head. */
function route({ tail, heads, kind, labelSize }, places, boxes) {
  const [left, top, width, height] = boxes.get(tail), start = [left + width / 2, top + height], half = labelSize[1] / 2;
  const label = [
    places.reduce((sum, [x]) => sum + x, 0) / places.length,
    places[0][1] - STEM - half - (heads.length > 1 ? FORK : 0),
  ];
  const fork = kind === "meeting" ? label : [label[0], label[1] + half], waist = (start[1] + label[1] - half) / 2;
  const tips = [...new Set(heads)].filter(head => boxes.has(head)).map(head => entrance(boxes.get(head), fork));
  const stem = `M${start}C${start[0]},${waist} ${label[0]},${waist} ${label[0]},${label[1] - half}`;
  const arrow = tip => (data.nodes[tail].backward ? arrowhead(tip, fork) : arrowhead(fork, tip));
  const radii = tips.length < 2 ? [] : kind === "outcome" ? [20, 25] : [20];
  return {
    bounds: around([...[start, ...tips].map(point => [...point, 0, 0]), [label[0] - labelSize[0] / 2, label[1] - half, ...labelSize]], 0),
    curves: [stem, ...tips.map(tip => `M${fork}L${tip}`), ...radii.map(radius => bow(fork, tips, radius))].join(""),
    arrows: kind === "cut" || kind === "meeting" ? "" : tips.map(arrow).join(""),
    label,
  };
}

/** Where an arc from a point enters a card: at the middle of its top or its bottom, or else at its side. */
function entrance([left, top, width, height], [x, y]) {
  if (y < top || y > top + height) return [left + width / 2, y < top ? top : top + height];
  return [x < left ? left : left + width, y];
}

const angleTo = (from, to) => Math.atan2(to[0] - from[0], to[1] - from[1]);
const away = ([x, y], angle, distance) => [x + distance * Math.sin(angle), y + distance * Math.cos(angle)];

function arrowhead(from, tip) {
  return `M${tip}L${away(tip, angleTo(tip, from) - 0.5, 10)} ${away(tip, angleTo(tip, from) + 0.5, 10)}Z`;
}

function bow(fork, tips, radius) {
  const angles = tips.map(tip => angleTo(fork, tip)), [first, last] = [Math.min(...angles), Math.max(...angles)];
  return `M${away(fork, first, radius)}A${radius},${radius} 0 ${+(last - first > Math.PI)} 0 ${away(fork, last, radius)}`;
}
