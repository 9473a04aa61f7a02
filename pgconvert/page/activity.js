// What threads were doing over time, reduced to the columns of pixels that show it.

/** @typedef {TimeRange & {sample: number}} Wait */

const MARKED = 4;
const FIELDS_OF_A_COLUMN = 5;

class ActivityView {
  /**
   * @param {TimedSamples} samples
   * @param {StackTree} tree Samples that this tree has filtered out are ignored.
   */
  constructor(samples, tree) {
    this.samples = samples;
    this.tree = tree;
    this.activities = Uint8Array.from(samples.kinds, ({activity}) => activity);
    const {interval, hasCpuTime} = samples.description.timeline ?? {interval: 0, hasCpuTime: false};
    /** The time that a sample stands for, or 0 if that is its weight. */
    this.interval = hasCpuTime ? 0 : interval;
  }

  /** @param {number} sample */
  activityOf(sample) {
    const {nodeOf} = this.tree;
    return nodeOf && nodeOf[this.samples.node[sample]] < 0 ? Activity.none : this.activities[this.samples.kind[sample]];
  }

  /** @param {number} sample */
  durationOf(sample) {
    return this.samples.length[sample] || this.interval || this.samples.weight[sample];
  }

  /**
   * A sample's weight divided by its duration. It is below 1 for time that is spread over a longer span.
   * @param {number} sample
   */
  densityOf(sample) {
    const length = this.samples.length[sample];
    return length === 0 ? 1 : this.samples.weight[sample] / length;
  }

  /**
   * @param {Iterable<number>} threads
   * @param {TimeScale} scale
   * @param {Uint8Array | null} marks By node of the tree.
   * @param {boolean} withWaits
   * @returns {Float32Array} For each column, how many threads were in each activity on average, and then how many in
   *     a marked stack.
   */
  columns(threads, {range, width, perPixel}, marks, withWaits) {
    const {first, time, node} = this.samples;
    const {nodeOf} = this.tree;
    const columns = new Float32Array(width * FIELDS_OF_A_COLUMN);
    for (const thread of threads) {
      for (let sample = first[thread], last = first[thread + 1]; sample < last && time[sample] < range.end; ++sample) {
        const activity = this.activityOf(sample);
        if (activity === Activity.none || (activity === Activity.waiting && !withWaits)) continue;
        const from = (time[sample] - range.start) / perPixel;
        const to = Math.min(from + this.durationOf(sample) / perPixel, width);
        const density = this.densityOf(sample);
        // A sum of short waits does not tell when a function was on the stack.
        const isMarked = marks !== null && (density >= 1 || activity !== Activity.waiting) && marks[nodeOf ? nodeOf[node[sample]] : node[sample]] !== 0;
        for (let column = from > 0 ? from | 0 : 0; column < to; ++column) {
          const amount = (Math.min(to, column + 1) - Math.max(from, column)) * density;
          columns[column * FIELDS_OF_A_COLUMN + activity] += amount;
          if (isMarked) columns[column * FIELDS_OF_A_COLUMN + MARKED] += amount;
        }
      }
    }
    return columns;
  }

  /**
   * @param {number} thread
   * @param {TimeScale} scale
   * @returns {Int32Array} For each column, the sample that fills most of it, or -1.
   */
  sampleByColumn(thread, {range, width, perPixel}) {
    const {first, time} = this.samples;
    const chosen = new Int32Array(width).fill(-1);
    const filled = new Float32Array(width);
    for (let sample = first[thread], last = first[thread + 1]; sample < last && time[sample] < range.end; ++sample) {
      if (this.activityOf(sample) === Activity.none || this.densityOf(sample) < 0.5) continue;
      const from = (time[sample] - range.start) / perPixel;
      const to = Math.min((this.endOf(sample, last) - range.start) / perPixel, width);
      for (let column = Math.max(Math.floor(from), 0); column < to; ++column) {
        // A sum that is spread over a span is chosen only if the column has no real sample.
        const amount = (Math.min(to, column + 1) - Math.max(from, column)) * (this.densityOf(sample) < 1 ? 0.01 : 1);
        if (amount <= filled[column]) continue;
        filled[column] = amount;
        chosen[column] = sample;
      }
    }
    return chosen;
  }

  /**
   * Samples do not come at exactly even intervals, so each is extended to the next unless the gap is a whole
   * interval.
   * @param {number} sample
   * @param {number} last The index after its thread's samples.
   */
  endOf(sample, last) {
    const {time, kind, description} = this.samples;
    const end = time[sample] + this.durationOf(sample);
    let following = sample + 1;
    while (following < last && (this.activities[kind[following]] === Activity.none || this.densityOf(following) < 1)) ++following;
    const next = following < last ? time[following] : Infinity;
    return next > time[sample] && Math.abs(next - end) < 0.9 * (description.timeline?.interval ?? 0) ? next : end;
  }

  /**
   * A long wait is recorded in pieces, which this joins.
   * @param {number} thread
   * @param {number} shortest
   * @returns {Wait[]} In the order of time.
   */
  waitsOf(thread, shortest) {
    const {first, time, length, kinds, kind} = this.samples;
    /** @type {Wait[]} */
    const waits = [];
    let wait = null;
    for (let sample = first[thread]; sample < first[thread + 1]; ++sample) {
      const {waitPart} = kinds[kind[sample]];
      if (waitPart === WaitPart.none || this.activityOf(sample) === Activity.none) continue;
      if (!wait || waitPart === WaitPart.first) wait = {start: time[sample], end: time[sample], sample};
      wait.end += length[sample];
      if (wait.end - wait.start >= shortest && waits[waits.length - 1] !== wait) waits.push(wait);
    }
    return waits;
  }

  /**
   * @param {number[]} threads
   * @param {TimeRange} range
   * @returns {number} The thread that ran for longest, or -1 if none is given.
   */
  busiestOf(threads, range) {
    const scale = new TimeScale(range, 0, 1);
    const times = threads.map(thread => this.columns([thread], scale, null, false)).map(sums => sums[Activity.running] + sums[Activity.kernel]);
    return threads[times.reduce((best, amount, i) => amount > times[best] ? i : best, 0)] ?? -1;
  }
}
