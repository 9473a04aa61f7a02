// Lays out the boxes of the two charts over time: the stacks of one thread, and the processes.

/**
 * @typedef {object} TimeBox
 * @property {number} x
 * @property {number} width
 * @property {TimeRange} range
 * @property {number} func -1 if it is no function.
 * @property {number} process -1 if it is no process.
 * @property {boolean} isWait The thread did nothing but wait in it.
 */

/** In pixels. Preemptions leave many narrow gaps, which would cut boxes into pieces too small for a name. */
const WIDEST_BRIDGED_GAP = 8;

/**
 * Each column of pixels shows one sample. Neighbours with the same callers and function are one box.
 * @param {ActivityView} activity
 * @param {number} thread
 * @param {TimeScale} scale
 * @returns {TimeBox[][]} By depth.
 */
function stackBoxes(activity, thread, scale) {
  const {time, node, first} = activity.samples;
  /** @type {TimeBox[][]} */
  const rows = [];
  /** @type {TimeBox[]} The boxes that reach up to the current column. */
  const open = [];
  activity.sampleByColumn(thread, scale).forEach((sample, column) => {
    if (sample < 0) return;
    const x = scale.left + column;
    if (open.length > 0 && x - open[0].x - open[0].width > WIDEST_BRIDGED_GAP) open.length = 0;
    const functions = activity.tree.functionsAt(node[sample]).reverse();
    const isWait = activity.activityOf(sample) === Activity.waiting;
    functions.forEach((func, depth) => {
      if (open[depth]?.func !== func) {
        open.length = depth;
        const start = Math.max(time[sample], scale.range.start);
        open.push({x, width: 0, range: {start, end: start}, func, process: -1, isWait});
        (rows[depth] ??= []).push(open[depth]);
      }
      const box = open[depth];
      box.width = x + 1 - box.x;
      box.range.end = Math.min(activity.endOf(sample, first[thread + 1]), scale.range.end);
      box.isWait &&= isWait;
    });
    open.length = functions.length;
  });
  return rows;
}

/**
 * Each process takes the first row that is free when it starts, so a build is as tall as it was parallel.
 * @param {ProcessTrack[]} processes
 * @param {TimeScale} scale
 * @returns {TimeBox[][]}
 */
function processBoxes(processes, scale) {
  /** @type {TimeBox[][]} */
  const rows = [];
  for (const process of [...processes.keys()].sort((a, b) => processes[a].start - processes[b].start)) {
    const range = processes[process];
    if (range.end <= scale.range.start || range.start >= scale.range.end || !(range.pid || range.name)) continue;
    const x = scale.xOf(range.start);
    const box = {x, width: Math.max(scale.xOf(range.end) - x, 1), range, func: -1, process, isWait: false};
    rows.find(row => row[row.length - 1].range.end <= range.start)?.push(box) ?? rows.push([box]);
  }
  return rows;
}
