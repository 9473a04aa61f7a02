// Finds and creates the page's DOM elements. Names are only ever inserted as text nodes, never as HTML.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no ${id}`);
  return found;
}

/**
 * @param {string} id
 * @param {boolean} isPressed
 */
function setPressed(id, isPressed) {
  byId(id).setAttribute("aria-pressed", String(isPressed));
}

/**
 * Describes the box that is pointed at, in the line below the graph.
 * @param {string} amount
 * @param {string} name
 * @param {string} remark
 */
function showStatus(amount, name, remark) {
  byId("status").replaceChildren(element("b", "", amount), "\u2003", name, "\u2003", element("span", "remark", remark));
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
  // Where there is too little room, the scope is cut first.
  const label = profile.labels[func];
  const scope = /^[^<([]*(::|\/)(?=.)/.exec(label)?.[0] ?? "";
  const name = element("td", "name", element("button", "", element("span", "scope", scope), element("span", "", label.slice(scope.length))));
  name.title = profile.nameOf(func);
  const row = element("tr", "function", ...cells, name, element("td", "object", profile.objectOf(func)));
  row.dataset.function = String(func);
  return row;
}
