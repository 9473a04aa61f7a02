// What the page shows, kept in the address so that it can be reloaded, shared and gone back to.

const DEFAULT_STATE = {value: "", thread: "", inverted: "", zoom: "", search: "", function: "", sort: "self", theme: ""};

/** @typedef {typeof DEFAULT_STATE} State */

/** @returns {State} */
function readState() {
  return {...DEFAULT_STATE, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1)))};
}

/**
 * @param {State} state
 * @param {boolean} isStep Whether the Back button should undo it.
 */
function writeState(state, isStep) {
  const changed = Object.entries(state).filter(([key, text]) => text !== Reflect.get(DEFAULT_STATE, key));
  const hash = `#${new URLSearchParams(changed)}`;
  if (hash === location.hash) return;
  if (isStep) {
    history.pushState(null, "", hash);
  } else {
    history.replaceState(null, "", hash);
  }
}

/**
 * @param {string} text
 * @param {number} count
 * @returns {number} The number in the text if it is below the count, or -1.
 */
function parseIndex(text, count) {
  return /^\d+$/.test(text) && Number(text) < count ? Number(text) : -1;
}
