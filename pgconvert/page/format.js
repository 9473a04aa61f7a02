// Formats numbers and times as text.

/** @type {Record<string, number | undefined>} */
const NANOSECONDS = {nanoseconds: 1, microseconds: 1e3, milliseconds: 1e6, seconds: 1e9};
const COUNT_FORMAT = new Intl.NumberFormat("en-US");

/**
 * @param {number} number
 * @param {number} least
 * @param {number} most
 */
function clamp(number, least, most) {
  return Math.min(Math.max(number, least), most);
}

/**
 * Like printf, it rounds a tie to the even digit, so that the page and the terminal agree.
 * @param {number} number Not negative.
 * @param {number} digits
 */
function toFixed(number, digits) {
  const isTie = number * 2 ** (digits + 1) % 2 === 1;
  const lower = Math.floor(number * 10 ** digits);
  return (isTie && lower % 2 === 0 ? lower / 10 ** digits : number).toFixed(digits);
}

/**
 * @param {number} amount
 * @param {number} step
 * @param {string[]} units
 */
function inBestUnit(amount, step, units) {
  let index = 0;
  for (; amount >= step && index + 1 < units.length; ++index) amount /= step;
  return `${toFixed(amount, index === 0 ? 0 : 2)} ${units[index]}`;
}

/**
 * @param {number} size Not negative.
 * @param {string} unit
 */
function formatSize(size, unit) {
  const scale = NANOSECONDS[unit];
  if (size !== 0 && typeof scale === "number") return inBestUnit(size * scale, 1000, ["ns", "µs", "ms", "s"]);
  if (size !== 0 && unit === "bytes") return inBestUnit(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
  return COUNT_FORMAT.format(size);
}

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [plural]
 */
function formatCount(count, noun, plural = `${noun}s`) {
  return `${formatSize(count, "")} ${count === 1 ? noun : plural}`;
}

/** @param {number} amount */
function signOf(amount) {
  return amount < 0 ? "\u2212" : amount > 0 ? "+" : "";
}

/** @param {number} ratio Not negative. */
function formatRatio(ratio) {
  return ratio >= 100 ? `${Number(ratio.toPrecision(3))}x` : `${toFixed(100 * ratio, 1)}%`;
}

/** @param {number} nanoseconds */
function formatDuration(nanoseconds) {
  return formatSize(Math.round(nanoseconds), "nanoseconds");
}

/** @param {number} nanoseconds Since the recording began. */
function formatMoment(nanoseconds) {
  return `${(nanoseconds / 1e9).toFixed(3)} s`;
}

/**
 * Keeps full precision, and drops trailing zeros.
 * @param {number} nanoseconds
 */
function formatSeconds(nanoseconds) {
  return (nanoseconds / 1e9).toFixed(9).replace(/\.?0+$/, "");
}

/** @param {ProcessTrack} process */
function describeProcess({command, start, end, exitStatus}) {
  return `${formatDuration(end - start)} from ${formatMoment(start)}${exitStatus ? `, exit status ${exitStatus}` : ""}: ${command}`;
}

/**
 * @param {Costs} costs
 * @param {number} amount
 * @returns {[string, string]} The amount and its share. 0.00% and 100.00% mean none and all.
 */
function formatCost(costs, amount) {
  const sign = amount < 0 || costs.isSigned ? signOf(amount) : "";
  let percent = 100 * Math.abs(amount) / (costs.reference || 1);
  if (percent > 0 && percent < 100) percent = clamp(percent, 0.01, 99.99);
  return [sign + formatSize(Math.abs(amount), costs.unit), `${sign}${toFixed(percent, 2)}%`];
}

/**
 * @param {Costs} costs
 * @param {number} amount
 */
function describeCost(costs, amount) {
  const [text, share] = formatCost(costs, amount);
  return `${text} (${share})`;
}
