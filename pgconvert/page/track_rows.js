// The rows of the timeline, which are also the entries of the thread chooser.

/**
 * @typedef {object} TrackRow
 * @property {string} label
 * @property {number[]} threads
 * @property {TimeRange} lifetime
 * @property {ProcessTrack | null} process Set if the row is the first of its process.
 * @property {boolean} isHeading The threads have rows of their own below it.
 */

/** A thread counts as idle if it ran for less than this share of the busiest one in its process. */
const IDLE_SHARE = 0.01;

/**
 * @param {Profile} profile
 * @param {number[]} threads
 */
function withIdleThreadsLast({samples}, threads) {
  if (!(samples instanceof TimedSamples)) return threads;
  const most = threads.reduce((best, thread) => Math.max(best, samples.countOf(thread)), 0);
  const isIdle = (/** @type {number} */ thread) => Number(samples.countOf(thread) < IDLE_SHARE * most);
  return [...threads].sort((a, b) => isIdle(a) - isIdle(b));
}

/**
 * A process with one thread has one row. One with more has a heading, unless it is the only process.
 * @param {Profile} profile
 * @returns {TrackRow[]}
 */
function trackRowsOf(profile) {
  const {processes, threads} = profile.description;
  const isAlone = profile.threadsOf.filter(members => members.length > 0).length === 1;
  return processes.flatMap((process, index) => {
    const members = profile.threadsOf[index];
    const isSingle = members.length === 1 && !isAlone;
    /** @type {TrackRow[]} */
    const rows = withIdleThreadsLast(profile, members).map(thread => ({
      label: threads[thread].label, threads: [thread], lifetime: threads[thread], process: isSingle ? process : null, isHeading: false,
    }));
    if (isAlone || members.length < 2) return rows;
    return [{label: profile.processLabelOf(index), threads: members, lifetime: process, process, isHeading: true}, ...rows];
  });
}
