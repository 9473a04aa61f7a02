// Sums the costs of one value type. A sample counts once towards a function, a call or a line, however often
// that appears in its stack.

/** @typedef {{self: number, inclusive: number}} Cost */

/**
 * @param {Sums} sums
 * @returns {{before: number, size: number}} The sum of the negative amounts, and that of all, both without signs.
 */
function totalsOf({self, selfSize}) {
  let [total, size] = [0, 0];
  for (let node = 0; node < self.length; ++node) {
    total += self[node];
    size += selfSize[node];
  }
  return {before: (size - total) / 2, size};
}

/**
 * @param {StackTree} tree
 * @param {Float64Array} amounts By the nodes that samples refer to.
 * @returns {Float64Array} By the nodes of the tree.
 */
function moveToTree({nodeOf, parent}, amounts) {
  if (!nodeOf) return amounts;
  const moved = new Float64Array(parent.length);
  for (let node = 0; node < nodeOf.length; ++node) {
    if (nodeOf[node] >= 0) moved[nodeOf[node]] += amounts[node];
  }
  return moved;
}

/**
 * @param {StackTree} tree
 * @param {Float64Array} amounts By node.
 */
function sumSubtrees({parent}, amounts) {
  const sums = amounts.slice();
  for (let node = parent.length - 1; node > 0; --node) sums[parent[node]] += sums[node];
  return sums;
}

/**
 * @param {StackTree} tree
 * @param {number} functionCount
 * @param {Float64Array} self Indexed by node, as is `inclusive`.
 * @param {Float64Array} inclusive
 * @returns {Record<CostKind, Float64Array>}
 */
function sumByFunction({func, end}, functionCount, self, inclusive) {
  const sums = {self: new Float64Array(functionCount), inclusive: new Float64Array(functionCount)};
  const countedUntil = new Uint32Array(functionCount);
  for (let node = 1; node < func.length; ++node) {
    sums.self[func[node]] += self[node];
    if (node < countedUntil[func[node]]) continue;
    sums.inclusive[func[node]] += inclusive[node];
    countedUntil[func[node]] = end[node];
  }
  return sums;
}

class Costs {
  /**
   * In a comparison the base's values are negative, so costs are changes, and sizes are before plus after.
   * @param {Profile} profile
   * @param {StackTree} tree
   * @param {number} value
   * @param {SampleSelection} selection
   */
  constructor(profile, tree, value, selection) {
    const {description} = profile;
    this.profile = profile;
    this.tree = tree;
    this.unit = description.values[value].unit;
    const sums = profile.samples.sum(value, selection);
    const unfiltered = profile.unfiltered?.sum(value, selection) ?? sums;
    const whole = totalsOf(unfiltered);
    this.sampleCount = unfiltered.count;
    this.isSigned = whole.before > 0 || (description.baseTitle !== "" && value === description.value);
    /** What shares are relative to: the selection's total before any filters, as in the other reports. */
    this.reference = !selection.threads && !selection.range ? description.values[value].reference :
                     (description.baseTitle && whole.before) || whole.size;

    const hasSigns = sums.selfSize !== sums.self;
    const self = this.self = moveToTree(tree, sums.self);
    this.selfSize = hasSigns ? moveToTree(tree, sums.selfSize) : self;
    const inclusive = this.inclusive = sumSubtrees(tree, self);
    const size = this.size = hasSigns ? sumSubtrees(tree, this.selfSize) : inclusive;

    this.ofFunction = sumByFunction(tree, description.functions.length, self, inclusive);
    this.sizeOfFunction = hasSigns ? sumByFunction(tree, description.functions.length, this.selfSize, size) : this.ofFunction;
    /** The functions that have a cost, on either side of a comparison. */
    this.functions = [...description.functions.keys()].filter(f => this.sizeOfFunction.inclusive[f] !== 0);
    /** The largest cost of a function, without its sign. */
    this.largest = this.functions.reduce((most, f) => Math.max(most, Math.abs(this.ofFunction.self[f]), Math.abs(this.ofFunction.inclusive[f])), 1);

    /** @type {Changes | null} */
    this.changes = null;
    if (description.baseTitle === "" || !this.isSigned) return;
    const isUntouched = tree === profile.tree && !selection.threads;
    const untouched = isUntouched ? this : new Costs(profile, profile.tree, value, {threads: null, range: null});
    this.changes = new Changes(this, untouched, description.values[value].margins);
  }

  /**
   * @param {Uint8Array} isChosen By place.
   * @returns {number} The cost of the stacks that hold one of them.
   */
  inclusiveOf(isChosen) {
    const {place, end} = this.tree;
    let total = 0;
    for (let node = 1; node < place.length; node = isChosen[place[node]] ? end[node] : node + 1) {
      if (isChosen[place[node]]) total += this.inclusive[node];
    }
    return total;
  }

  /**
   * @param {number} chosen
   * @returns {Record<"callers" | "callees" | "places", Map<number, Cost>>} Callers and callees are keyed by function.
   */
  breakDown(chosen) {
    const {func, parent, end, place} = this.tree;
    /** @typedef {Map<number, Cost & {countedUntil: number}>} CostsByKey */
    /** @type {Record<"callers" | "callees" | "places", CostsByKey>} */
    const found = {callers: new Map(), callees: new Map(), places: new Map()};
    /** @type {(costs: CostsByKey, key: number, node: number) => void} */
    const add = (costs, key, node) => {
      const cost = costs.get(key) ?? {self: 0, inclusive: 0, countedUntil: 0};
      costs.set(key, cost);
      cost.self += this.self[node];
      if (node < cost.countedUntil) return;
      cost.inclusive += this.inclusive[node];
      cost.countedUntil = end[node];
    };
    for (let node = 1; node < func.length; ++node) {
      if (this.size[node] === 0) continue;
      const caller = func[parent[node]];
      if (caller === chosen) add(found.callees, func[node], node);
      if (func[node] !== chosen) continue;
      add(found.places, place[node], node);
      if (caller >= 0) add(found.callers, caller, node);
    }
    return found;
  }
}
