// The tree of stacks, and what --focus, --ignore, --hide and --collapse-recursion make of it.

/**
 * @typedef {object} Place A line in a function.
 * @property {number} func
 * @property {number} file -1 if it is unknown.
 * @property {number} line 0 if it is unknown.
 *
 * @typedef {object} Filters Each has a flag for each place, or is null if it is not in use.
 * @property {Uint8Array | null} focus
 * @property {Uint8Array | null} ignore
 * @property {Uint8Array | null} hide
 * @property {boolean} collapses
 */

const LONGEST_CYCLE = 32;

/**
 * Collapses a repeated function or cycle. The innermost frame is kept, since its line has the cost.
 * @param {Int32Array} func By node, like the next.
 * @param {Uint32Array} parent
 * @param {number} caller
 * @param {number} callee A function.
 * @returns {number} The node below which the call belongs.
 */
function callerWithoutRecursion(func, parent, caller, callee) {
  for (let earlier = caller, between = 0; earlier > 0 && between < LONGEST_CYCLE; earlier = parent[earlier], ++between) {
    if (func[earlier] !== callee) continue;
    let [inner, outer] = [caller, parent[earlier]];
    while (inner !== earlier && func[inner] === func[outer]) [inner, outer] = [parent[inner], parent[outer]];
    if (inner === earlier) return parent[earlier];
  }
  return caller;
}

/** Nodes are numbered in preorder, so node 0 is the root. Siblings may have the same place. */
class StackTree {
  /**
   * @param {Place[]} places
   * @param {Uint32Array} parent
   * @param {Uint32Array} place
   * @param {Int32Array | null} nodeOf In a filtered tree, the node for each of the samples' nodes, or -1.
   */
  constructor(places, parent, place, nodeOf) {
    this.places = places;
    this.parent = parent;
    this.place = place;
    this.nodeOf = nodeOf;
    const functionOf = Int32Array.from(places, ({func}) => func);
    const func = this.func = new Int32Array(parent.length).fill(-1);
    /** The node after each one's subtree. */
    const end = this.end = new Uint32Array(parent.length);
    for (let node = parent.length - 1; node >= 0; --node) {
      if (node > 0) func[node] = functionOf[place[node]];
      end[node] ||= node + 1;
      end[parent[node]] ||= end[node];
    }
  }

  /**
   * @param {Uint8Array} flags By place.
   * @returns {Uint8Array} By node: whether its stack holds a place with a flag.
   */
  stacksWith(flags) {
    const {parent, place} = this;
    const found = new Uint8Array(parent.length);
    for (let node = 1; node < parent.length; ++node) found[node] = found[parent[node]] | flags[place[node]];
    return found;
  }

  /**
   * @param {number} sampled A node that samples refer to.
   * @returns {number[]} The functions of its stack, innermost first.
   */
  functionsAt(sampled) {
    const functions = [];
    for (let node = this.nodeOf?.[sampled] ?? sampled; node > 0; node = this.parent[node]) functions.push(this.func[node]);
    return functions;
  }

  /** @param {Filters} filters */
  filtered({focus, ignore, hide, collapses}) {
    if (!focus && !ignore && !hide && !collapses) return this;
    const {parent, place, func} = this;
    const count = parent.length;
    /** The node itself, or its nearest ancestor that is not hidden. */
    const shown = new Uint32Array(count);
    const newParent = new Uint32Array(count);
    for (let node = 1; node < count; ++node) {
      const caller = shown[parent[node]];
      shown[node] = hide?.[place[node]] ? caller : node;
      newParent[node] = collapses ? callerWithoutRecursion(func, newParent, caller, func[node]) : caller;
    }

    const sizes = new Uint32Array(count).fill(1);
    for (let node = count - 1; node > 0; --node) {
      if (shown[node] === node) sizes[newParent[node]] += sizes[node];
    }
    const [parents, places] = [new Uint32Array(sizes[0]), new Uint32Array(sizes[0])];
    const [numbers, nextChild] = [new Uint32Array(count), new Uint32Array(count).fill(1)];
    const [isFocused, isIgnored] = [focus, ignore].map(flags => flags && this.stacksWith(flags));
    const nodeOf = new Int32Array(count).fill(-1);
    for (let node = 1; node < count; ++node) {
      if (shown[node] === node) {
        const number = numbers[node] = nextChild[newParent[node]];
        nextChild[newParent[node]] += sizes[node];
        nextChild[node] = number + 1;
        parents[number] = numbers[newParent[node]];
        places[number] = place[node];
      }
      if (shown[node] !== 0 && isFocused?.[node] !== 0 && !isIgnored?.[node]) nodeOf[node] = numbers[shown[node]];
    }
    return new StackTree(this.places, parents, places, nodeOf);
  }
}
