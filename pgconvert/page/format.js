// Numbers as text, and the table cells that show them. Names only ever become text nodes.

/** @type {Record<string, number | undefined>} */
const NANOSECONDS = {nanoseconds: 1, microseconds: 1e3, milliseconds: 1e6, seconds: 1e9};

/**
 * @param {number} amount
 * @param {number} step
 * @param {string[]} units
 */
function inBestUnit(amount, step, units) {
  let index = 0;
  for (; amount >= step && index + 1 < units.length; ++index) amount /= step;
  return `${amount.toFixed(index === 0 ? 0 : 2)} ${units[index]}`;
}

/**
 * @param {number} size Not negative.
 * @param {string} unit
 */
function formatSize(size, unit) {
  const scale = NANOSECONDS[unit];
  if (size !== 0 && typeof scale === "number") return inBestUnit(size * scale, 1000, ["ns", "µs", "ms", "s"]);
  if (size !== 0 && unit === "bytes") return inBestUnit(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
  return size.toLocaleString("en-US");
}

/**
 * @param {Costs} costs
 * @param {number} amount
 * @returns {[string, string]} The amount and its share. 0.00% and 100.00% mean none and all.
 */
function formatCost(costs, amount) {
  const sign = amount < 0 ? "\u2212" : amount > 0 && costs.isSigned ? "+" : "";
  let percent = 100 * Math.abs(amount) / (costs.reference || 1);
  if (percent > 0 && percent < 100) percent = Math.min(Math.max(percent, 0.01), 99.99);
  return [sign + formatSize(Math.abs(amount), costs.unit), `${sign}${percent.toFixed(2)}%`];
}

/**
 * @param {Costs} costs
 * @param {number} amount
 */
function describeCost(costs, amount) {
  const [text, share] = formatCost(costs, amount);
  return `${text} (${share})`;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {Costs} costs
 * @param {number} amount
 * @param {number} whole The amount at which the bar is full.
 */
function costCell(costs, amount, whole) {
  if (amount === 0) return element("td", "cost");
  const [text, share] = formatCost(costs, amount);
  const direction = !costs.isSigned ? "" : amount > 0 ? " more" : " less";
  const cell = element("td", "cost" + direction, text, " ", element("small", "", share));
  cell.style.setProperty("--size", `${100 * Math.abs(amount) / whole}%`);
  return cell;
}

/**
 * @param {Profile} profile
 * @param {number} func
 * @param {HTMLElement[]} cells
 */
function functionRow(profile, func, cells) {
  const full = profile.nameOf(func);
  const name = element("td", "name", element("button", "", full.length > 48 ? profile.briefNameOf(func) : full));
  name.title = full;
  const row = element("tr", "function", ...cells, name, element("td", "object", profile.objectOf(func)));
  row.dataset.function = String(func);
  return row;
}
