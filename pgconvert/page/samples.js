// The samples, either summed or with their times, and their sums for a selection. Times are in nanoseconds.

/**
 * @typedef {{start: number, end: number}} TimeRange The end is excluded.
 * @typedef {{threads: number[] | null, range: TimeRange | null}} SampleSelection Null stands for all.
 *
 * @typedef {object} Sums
 * @property {Float64Array} self By node.
 * @property {Float64Array} selfSize The same without signs. It is the same array if nothing can be negative.
 * @property {number} count The number of samples, without those of a base.
 */

const Activity = {running: 0, kernel: 1, unsampled: 2, waiting: 3, none: 4};
const WaitPart = {none: 0, first: 1, further: 2};

class VarintReader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  next() {
    let byte = this.bytes[this.at++];
    let number = byte & 127;
    for (let scale = 128; byte > 127; scale *= 128) number += ((byte = this.bytes[this.at++]) & 127) * scale;
    return number;
  }

  /** The sign is in the lowest bit. */
  nextSigned() {
    const isNegative = this.bytes[this.at] & 1;
    return Math.floor(this.next() / 2) * (isNegative ? -1 : 1);
  }

  /** @param {number} count */
  list(count) {
    return Array.from({length: count}, () => this.next());
  }
}

class SummedSamples {
  /**
   * @param {VarintReader} reader A count, and for each sum the step from the last one's node, the thread and the values.
   * @param {Description} description
   * @param {number} nodeCount
   */
  constructor(reader, description, nodeCount) {
    this.description = description;
    this.nodeCount = nodeCount;
    const width = description.values.length;
    this.node = new Uint32Array(reader.next());
    this.thread = new Uint32Array(this.node.length);
    this.values = new Float64Array(this.node.length * width);
    for (let sample = 0, node = 0; sample < this.node.length; ++sample) {
      this.node[sample] = node += reader.next();
      this.thread[sample] = reader.next();
      for (let value = 0; value < width; ++value) this.values[sample * width + value] = reader.nextSigned();
    }
  }

  /**
   * @param {number} value
   * @param {SampleSelection} selection
   * @returns {Sums}
   */
  sum(value, {threads}) {
    const {node, thread, values, description: {countValue, values: {length: width}}} = this;
    const chosen = threads && new Set(threads);
    const sums = {self: new Float64Array(this.nodeCount), selfSize: new Float64Array(this.nodeCount), count: 0};
    for (let sample = 0; sample < node.length; ++sample) {
      if (chosen && !chosen.has(thread[sample])) continue;
      const amount = values[sample * width + value];
      sums.self[node[sample]] += amount;
      sums.selfSize[node[sample]] += Math.abs(amount);
      if (countValue >= 0) sums.count += Math.max(values[sample * width + countValue], 0);
    }
    return sums;
  }
}

/** Samples are ordered by thread, and then by time. A span has a length, over which its weight is spread evenly. */
class TimedSamples {
  /**
   * @param {VarintReader} reader The unit of time; the number of threads, and of each one's samples; the kinds; and
   *     then the columns: kinds, steps in time, nodes, and weights. A weight is the change since the last sample of
   *     its kind. That of a span is followed by the length, which is 0 if it equals the weight.
   * @param {Description} description
   * @param {number} nodeCount
   */
  constructor(reader, description, nodeCount) {
    this.description = description;
    this.nodeCount = nodeCount;
    const tick = reader.next();
    let count = 0;
    /** The index of each thread's first sample, and then the number of samples. */
    const first = this.first = [0, ...reader.list(reader.next()).map(size => count += size)];
    /** A sample adds `perSample` and `perWeight` times its weight to each value. */
    const kinds = this.kinds = Array.from({length: reader.next()}, () => ({
      activity: reader.next(),
      isSpan: reader.next() !== 0,
      waitPart: reader.next(),
      perSample: reader.list(description.values.length),
      perWeight: reader.list(description.values.length),
    }));
    const kind = this.kind = new Uint16Array(count);
    const time = this.time = new Float64Array(count);
    const node = this.node = new Uint32Array(count);
    const weight = this.weight = new Float64Array(count);
    const length = this.length = new Float64Array(count);
    for (let sample = 0; sample < count; ++sample) kind[sample] = reader.next();
    for (let thread = 0; thread + 1 < first.length; ++thread) {
      for (let sample = first[thread], now = 0; sample < first[thread + 1]; ++sample) time[sample] = now += reader.next() * tick;
    }
    for (let sample = 0; sample < count; ++sample) node[sample] = reader.next();
    const lastWeights = new Float64Array(kinds.length);
    for (let sample = 0; sample < count; ++sample) {
      weight[sample] = lastWeights[kind[sample]] += reader.nextSigned();
      if (kinds[kind[sample]].isSpan) length[sample] = reader.next() || weight[sample];
    }
    /**
     * Each thread's spans. They are listed separately, since they are few and a time range must check each.
     */
    this.spans = first.slice(1).map((last, thread) => {
      const spans = [];
      for (let sample = first[thread]; sample < last; ++sample) {
        if (length[sample] !== 0) spans.push(sample);
      }
      return {samples: Int32Array.from(spans), ends: Float64Array.from(spans, span => time[span] + length[span])};
    });
    /** What each sample adds to a value. */
    this.amountsOf = memoized((/** @type {number} */ value) => {
      const amounts = new Float64Array(count);
      for (let sample = 0; sample < count; ++sample) {
        const {perSample, perWeight} = kinds[kind[sample]];
        amounts[sample] = perSample[value] + weight[sample] * perWeight[value];
      }
      return amounts;
    });
  }

  /** @param {number} thread The result is the number of its samples in which it was running. */
  countOf(thread) {
    return this.first[thread + 1] - this.first[thread] - this.spans[thread].samples.length;
  }

  /**
   * The part of a span's weight that lies before a time. It is rounded as for --time.
   * @param {number} span
   * @param {number} time
   */
  weightBefore(span, time) {
    const [weight, length, part] = [this.weight[span], this.length[span], time - this.time[span]];
    if (part <= 0) return 0;
    return part >= length ? weight : Number(BigInt(weight) * BigInt(part) / BigInt(length));
  }

  /**
   * @param {number} value
   * @param {SampleSelection} selection
   * @returns {Sums}
   */
  sum(value, {threads, range}) {
    const {kinds, kind, node} = this;
    const {start, end} = range ?? {start: 0, end: Infinity};
    const amounts = this.amountsOf(value);
    const self = new Float64Array(this.nodeCount);
    let count = 0;
    for (const thread of threads ?? this.spans.keys()) {
      const [from, to] = [start, end].map(edge => indexNotBelow(this.time, edge, this.first[thread], this.first[thread + 1]));
      addByNode(self, node.subarray(from, to), amounts.subarray(from, to));
      const {samples, ends} = this.spans[thread];
      const [earlier, begun] = [from, to].map(edge => indexNotBelow(samples, edge, 0, samples.length));
      count += to - from - (begun - earlier);
      // Of a span that crosses an edge of the range, only a part counts.
      for (const index of [...indexesAbove(ends, start, 0, earlier), ...indexesAbove(ends, end, earlier, begun)]) {
        const span = samples[index];
        const part = this.weightBefore(span, end) - this.weightBefore(span, start);
        self[node[span]] += part * kinds[kind[span]].perWeight[value] - (span >= from ? amounts[span] : 0);
      }
    }
    return {self, selfSize: self, count};
  }
}

/**
 * Binary search for the first index in [low, high) whose number is at least `limit`, or else `high`.
 * @param {ArrayLike<number>} numbers
 * @param {number} limit
 * @param {number} low
 * @param {number} high
 */
function indexNotBelow(numbers, limit, low, high) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (numbers[middle] < limit) low = middle + 1; else high = middle;
  }
  return low;
}

/**
 * @param {Float64Array} numbers
 * @param {number} limit
 * @param {number} low
 * @param {number} high
 */
function indexesAbove(numbers, limit, low, high) {
  const found = [];
  for (let index = low; index < high; ++index) {
    if (numbers[index] > limit) found.push(index);
  }
  return found;
}

/**
 * A drag spends most of its time in this loop, and browsers optimize a small function sooner.
 * @param {Float64Array} sums
 * @param {Uint32Array} nodes
 * @param {Float64Array} amounts
 */
function addByNode(sums, nodes, amounts) {
  for (let i = 0; i < nodes.length; ++i) sums[nodes[i]] += amounts[i];
}
