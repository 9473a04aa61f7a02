// The page's state. It is kept in the URL, so that reloading, sharing a link and the Back button all work.

const DEFAULT_STATE = {
  value: "",
  thread: "",    // indexes and ranges of them, such as 0,2-5
  time: "",      // the selected seconds, as for --time
  window: "",    // the seconds that the timeline shows
  view: "",      // inverted, chart or processes
  zoom: "",      // the functions down to a box, separated by dots
  part: "",      // a range of that box's children
  search: "",
  function: "",
  focus: "",  // focus, ignore and hide hold one pattern per line
  ignore: "",
  hide: "",
  collapse: "",
  pane: "",  // "calls" shows the calls, if there is no room for them beside the source
  sort: "self",
  theme: "",
};

/** @typedef {typeof DEFAULT_STATE} State */

/** The elements whose scroll positions belong to an entry of the history. */
const SCROLLED_IDS = ["tracks", "flame", "chart", "functions", "source"];

class Store {
  /** @param {(state: State, isPreview?: boolean) => void} render */
  constructor(render) {
    this.render = render;
    this.state = Store.read();
    /** @type {string | null} What the user is in the middle of, such as a drag. It makes one entry in the history. */
    this.gesture = null;
    let timer = 0;
    addEventListener("scroll", () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.write(false), 200);
    }, {capture: true});
    addEventListener("popstate", ({state: positions}) => {
      clearTimeout(timer);
      this.gesture = null;
      this.state = {...Store.read(), theme: this.state.theme};
      render(this.state);
      SCROLLED_IDS.forEach((id, i) => positions && (byId(id).scrollTop = positions[i]));
      this.write(false);
    });
  }

  /** @returns {State} */
  static read() {
    return {...DEFAULT_STATE, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1)))};
  }

  /**
   * Makes a change that the Back button undoes. Changes that follow each other in one gesture are undone together.
   * @param {Partial<State>} changes
   * @param {string | null} [gesture]
   */
  change(changes, gesture = null) {
    if (Object.entries(changes).every(([key, text]) => text === Reflect.get(this.state, key))) return;
    const isStep = gesture === null || gesture !== this.gesture;
    this.gesture = gesture;
    if (isStep) this.write(false);
    this.state = {...this.state, ...changes};
    this.write(isStep);
    this.render(this.state);
  }

  /**
   * Shows a change without storing it, since browsers limit how often the URL may be written.
   * @param {Partial<State>} changes
   */
  preview(changes) {
    this.render({...this.state, ...changes}, true);
  }

  /** @param {string} theme The Back button leaves it alone. */
  setTheme(theme) {
    this.render(this.state = {...this.state, theme});
    this.write(false);
  }

  /** @param {boolean} isStep */
  write(isStep) {
    const changed = Object.entries(this.state).filter(([key, text]) => text !== Reflect.get(DEFAULT_STATE, key));
    const address = changed.length > 0 ? `#${new URLSearchParams(changed)}` : location.href.replace(/#.*/, "");
    history[isStep ? "pushState" : "replaceState"](SCROLLED_IDS.map(id => byId(id).scrollTop), "", address);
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

/**
 * @param {string} text Such as 0,2-5.
 * @param {number} count
 * @returns {number[] | null} The indexes below the count, in order, or null if there are none.
 */
function parseIndexes(text, count) {
  const isChosen = new Uint8Array(count);
  for (const [, from, to] of text.matchAll(/(\d+)(?:-(\d+))?/g)) isChosen.fill(1, Number(from), Number(to ?? from) + 1);
  return isChosen.includes(1) ? [...isChosen.keys()].filter(index => isChosen[index]) : null;
}

/** @param {number[]} indexes In order. */
function formatIndexes(indexes) {
  return indexes.map((index, i) => {
    if (indexes[i - 1] !== index - 1) return `,${index}`;
    return indexes[i + 1] === index + 1 ? "" : `-${index}`;
  }).join("").slice(1);
}

/**
 * @param {string} text As for --time.
 * @param {TimeRange | null} whole
 * @returns {TimeRange | null} Cut to the whole, or null if nothing is left of it.
 */
function parseRange(text, whole) {
  const found = /^\s*([\d.]*)s?\s*:\s*([\d.]*)s?\s*$/.exec(text);
  if (!found || !whole) return null;
  const start = Math.max(Math.round(Number(found[1]) * 1e9), whole.start);
  const end = found[2] ? Math.min(Math.round(Number(found[2]) * 1e9), whole.end) : whole.end;
  return start < end ? {start, end} : null;
}

/**
 * @param {TimeRange} range
 * @param {number} [precision] The range is widened to a multiple of the power of ten below this many nanoseconds.
 */
function formatRange({start, end}, precision = 1) {
  const step = 10 ** Math.max(Math.floor(Math.log10(precision)), 0);
  return [Math.floor(start / step), Math.ceil(end / step)].map(steps => formatSeconds(steps * step)).join(":");
}
