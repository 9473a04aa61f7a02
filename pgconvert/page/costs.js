// Adds up one value. A sample counts once towards a function, a call or a line, however often its stack holds it.

/** @typedef {{self: number, inclusive: number}} Cost */

class Costs {
  /**
   * In a comparison the base's values are negative, so costs are changes, and sizes are before plus after.
   * @param {Profile} profile
   * @param {number} value
   * @param {number} thread -1 for all.
   */
  constructor(profile, value, thread) {
    const {parent, func, end, description} = profile;
    this.profile = profile;
    this.unit = description.values[value].unit;
    this.self = new Float64Array(parent.length);
    this.selfSize = new Float64Array(parent.length);
    this.before = 0;
    for (let sample = 0; sample < profile.sampleNode.length; ++sample) {
      if (thread >= 0 && profile.sampleThread[sample] !== thread) continue;
      const amount = profile.sampleValues[sample * description.values.length + value];
      this.self[profile.sampleNode[sample]] += amount;
      this.selfSize[profile.sampleNode[sample]] += Math.abs(amount);
      if (amount < 0) this.before -= amount;
    }
    const [inclusive, size] = [this.self.slice(), this.selfSize.slice()];
    for (let node = parent.length - 1; node > 0; --node) {
      inclusive[parent[node]] += inclusive[node];
      size[parent[node]] += size[node];
    }
    this.inclusive = inclusive;
    this.size = size;
    this.isSigned = this.before > 0;
    /** What shares are relative to. */
    this.reference = thread < 0 ? description.values[value].reference : (description.baseTitle && this.before) || size[0];

    this.functionSelf = new Float64Array(description.functions.length);
    this.functionInclusive = this.functionSelf.slice();
    const countedUntil = new Uint32Array(description.functions.length);
    for (let node = 1; node < parent.length; ++node) {
      if (size[node] === 0) continue;
      this.functionSelf[func[node]] += this.self[node];
      if (node < countedUntil[func[node]]) continue;
      this.functionInclusive[func[node]] += inclusive[node];
      countedUntil[func[node]] = end[node];
    }
    /** The functions that have a cost. */
    this.functions = [...description.functions.keys()].filter(f => this.functionSelf[f] || this.functionInclusive[f]);
  }

  /**
   * @param {Uint8Array} isChosen Indexed by function.
   * @returns {number} The cost of the stacks that hold one of them.
   */
  inclusiveOf(isChosen) {
    const {func, end} = this.profile;
    let total = 0;
    for (let node = 1; node < func.length; node = isChosen[func[node]] ? end[node] : node + 1) {
      if (isChosen[func[node]]) total += this.inclusive[node];
    }
    return total;
  }

  /**
   * @param {number} chosen
   * @returns {Record<"callers" | "callees" | "places", Map<number, Cost>>} Callers and callees are keyed by function.
   */
  breakDown(chosen) {
    const {func, parent, end, place} = this.profile;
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
