// The boxes of the flame graph. A box's children are worked out only when it is wide enough to show them.

class Box {
  /**
   * @param {Box | null} parent
   * @param {number} func
   */
  constructor(parent, func) {
    this.parent = parent;
    this.func = func;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.cost = 0;
    this.size = 0;
    /** @type {number[]} */
    this.nodes = [];
    /** @type {number[]} In the inverted view, the sampled node from which each node was reached. */
    this.origins = [];
    /** @type {Box[] | null} */
    this.children = null;
  }

  /** @returns {Box[]} From the root's child down to this box. */
  path() {
    const boxes = [];
    for (let box = /** @type {Box} */ (this); box.parent; box = box.parent) boxes.push(box);
    return boxes.reverse();
  }
}

class FlameTree {
  /**
   * @param {Costs} costs
   * @param {boolean} isInverted
   */
  constructor(costs, isInverted) {
    this.costs = costs;
    this.isInverted = isInverted;
    this.root = Object.assign(new Box(null, -1), {cost: costs.inclusive[0], size: costs.size[0], nodes: [0]});
    /** By node: how much of its subtree, or if inverted whether its stack, holds a match. */
    this.matchedByNode = memoized((/** @type {Matches} */ {places}) => {
      const {tree, size} = costs;
      if (isInverted) return tree.stacksWith(places);
      const matched = new Float64Array(size.length);
      for (let node = size.length - 1; node > 0; --node) {
        if (places[tree.place[node]]) matched[node] = size[node];
        matched[tree.parent[node]] += matched[node];
      }
      return matched;
    });
  }

  /**
   * The part of a box's size that has a match in the box or below it.
   * @param {Box} box
   * @param {Matches} matches
   */
  matchedSize({nodes, origins}, matches) {
    const matched = this.matchedByNode(matches);
    return nodes.reduce((sum, node, i) => sum + matched[node] * (this.isInverted ? this.costs.selfSize[origins[i]] : 1), 0);
  }

  /**
   * Whether zooming into a box leaves a match on the graph.
   * @param {Box} box
   * @param {Matches} matches
   */
  leadsToMatch(box, matches) {
    return !box.parent || box.path().some(({func}) => matches.functions[func]) || this.matchedSize(box, matches) > 0;
  }

  /**
   * @param {Box} box
   * @param {{from: number, to: number}} range Of its children.
   */
  sumOf(box, {from, to}) {
    const children = this.childrenOf(box);
    const sum = {cost: 0, size: 0};
    for (let i = from; i < to; ++i) {
      sum.cost += children[i].cost;
      sum.size += children[i].size;
    }
    return sum;
  }

  /**
   * @param {Box} box
   * @returns {Box[]} The widest first.
   */
  childrenOf(box) {
    if (box.children) return box.children;
    const {self, selfSize, inclusive, size, tree: {func, parent, end}} = this.costs;
    /** @type {Map<number, Box>} */
    const groups = new Map();
    /** @type {(node: number, cost: number, width: number) => Box} */
    const add = (node, cost, width) => {
      let child = groups.get(func[node]);
      if (!child) groups.set(func[node], child = new Box(box, func[node]));
      child.cost += cost;
      child.size += width;
      child.nodes.push(node);
      return child;
    };
    /** @type {(node: number, origin: number) => void} */
    const addInverted = (node, origin) => {
      if (node !== 0 && selfSize[origin] !== 0) add(node, self[origin], selfSize[origin]).origins.push(origin);
    };
    if (!this.isInverted) {
      for (const node of box.nodes) {
        for (let child = node + 1; child < end[node]; child = end[child]) {
          if (size[child] !== 0) add(child, inclusive[child], size[child]);
        }
      }
    } else if (box.parent) {
      box.nodes.forEach((node, i) => addInverted(parent[node], box.origins[i]));
    } else {
      for (let node = 1; node < func.length; ++node) addInverted(node, node);
    }
    return box.children = [...groups.values()].sort((a, b) => b.size - a.size || a.func - b.func);
  }

  /**
   * @param {string} path Functions, separated by dots.
   * @returns {Box} As far along the path as there are boxes.
   */
  find(path) {
    let box = this.root;
    for (const step of path.split(".")) {
      const child = this.childrenOf(box).find(candidate => String(candidate.func) === step);
      if (!child) break;
      box = child;
    }
    return box;
  }
}
