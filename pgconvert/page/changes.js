// How the total and each function changed in a comparison, and whether by more than noise.

/** @typedef {"self" | "inclusive"} CostKind */

class Change {
  /**
   * @param {number} difference
   * @param {number} size Before plus after.
   * @param {number | null} margin Null if it is unknown.
   */
  constructor(difference, size, margin) {
    this.difference = difference;
    this.before = (size - difference) / 2;
    this.after = this.before + difference;
    this.margin = margin;
    this.isNoise = margin !== null && Math.abs(difference) <= margin;
  }

  describeGrowth() {
    if (this.difference === 0) return formatRatio(0);
    return this.before === 0 ? "new" : signOf(this.difference) + formatRatio(Math.abs(this.difference) / this.before);
  }

  /** @param {string} unit Used for a new function, whose margin is absolute because it had no cost before. */
  describeMargin(unit) {
    if (this.margin === null) return "unknown";
    return `\u00b1${this.before === 0 ? formatSize(Math.round(this.margin), unit) : formatRatio(this.margin / this.before)}`;
  }
}

/**
 * pgconvert computes the margins, so a margin is valid only while the page's filters do not change that cost.
 */
class Changes {
  /**
   * @param {Costs} costs
   * @param {Costs} whole The costs of all threads, without the page's filters.
   * @param {Margins | null} margins
   */
  constructor(costs, whole, margins) {
    this.costs = costs;
    this.whole = whole;
    this.margins = margins;
    const isWhole = costs.inclusive[0] === whole.inclusive[0] && costs.size[0] === whole.size[0];
    this.total = new Change(costs.inclusive[0], costs.size[0], isWhole && margins ? margins.total : null);
  }

  /**
   * @param {number} func
   * @param {CostKind} kind
   */
  of(func, kind) {
    const {costs, whole, margins} = this;
    const [difference, size] = [costs.ofFunction[kind][func], costs.sizeOfFunction[kind][func]];
    const isWhole = difference === whole.ofFunction[kind][func] && size === whole.sizeOfFunction[kind][func];
    return new Change(difference, size, isWhole && margins ? margins[kind][func] : null);
  }

  /** @param {number} func -1 for the total. */
  isNoise(func) {
    return func < 0 ? this.total.isNoise : this.of(func, "self").isNoise && this.of(func, "inclusive").isNoise;
  }
}
