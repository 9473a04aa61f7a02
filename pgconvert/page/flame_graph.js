// Draws the flame graph, and moves about in it by mouse and keyboard.

const ROW_HEIGHT = 19;
const MARGIN = 6;
const NARROWEST = 1.5;
const HUES = [28, 44, 10, 95, 170, 205, 335, 65];

/**
 * @typedef {object} FlameView
 * @property {FlameTree} tree
 * @property {Box} zoom
 * @property {number} selected A function, or -1.
 * @property {Uint8Array | null} matches By function, while searching.
 * @property {boolean} isDark
 *
 * @typedef {{box: Box | null, x: number, width: number}} Slot A slot without a box stands for boxes too narrow to draw.
 */

class FlameGraph {
  /**
   * @param {Profile} profile
   * @param {(box: Box, zooms: boolean) => void} choose
   */
  constructor(profile, choose) {
    this.profile = profile;
    this.choose = choose;
    this.frame = byId("flame");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
    /** @type {FlameView | null} */
    this.view = null;
    /** @type {Slot[][]} */
    this.rows = [];
    /** @type {Box | null} Under the pointer, or reached by keys. */
    this.cursor = null;
    this.largestChange = 1;

    // The object with the most frames gets the first colour.
    const {objects, functions} = profile.description;
    const counts = objects.map(() => 0);
    for (const func of profile.func.subarray(1)) ++counts[functions[func][1]];
    const ranked = [...objects.keys()].sort((a, b) => counts[b] - counts[a]);
    this.hues = new Map(ranked.map((object, rank) => [object, HUES[rank % HUES.length]]));

    this.canvas.addEventListener("mousemove", event => this.point(this.boxAt(event)));
    this.canvas.addEventListener("mouseleave", () => this.point(null));
    this.canvas.addEventListener("click", event => {
      const box = this.boxAt(event);
      if (box) choose(box, true);
    });
    this.frame.addEventListener("keydown", event => this.onKey(event));
    this.frame.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.view && this.show(this.view)).observe(this.frame);
  }

  /** @param {FlameView} view */
  show(view) {
    const {tree, zoom} = view;
    const hasMoved = zoom !== this.view?.zoom;
    if (tree !== this.view?.tree) {
      const {functionSelf, functionInclusive, functions} = tree.costs;
      this.largestChange =
          functions.reduce((most, f) => Math.max(most, Math.abs(functionSelf[f]), Math.abs(functionInclusive[f])), 1);
    }
    this.view = view;
    const full = {x: MARGIN, width: this.frame.clientWidth - 2 * MARGIN};
    this.rows = [tree.root, ...zoom.path()].map(box => [{box, ...full}]);
    for (let row = this.rows[zoom.depth]; (row = this.rowBelow(row, tree, full.width / zoom.size)).length > 0;) {
      this.rows.push(row);
    }
    byId("flame-extent").style.height = `${this.rows.length * ROW_HEIGHT + 2 * MARGIN}px`;
    if (hasMoved) {
      // The rows above the first fork say little, so the view starts scrolled past most of them.
      const isFork = (/** @type {Slot[]} */ row) => row.every(({width}) => width < 0.9 * full.width);
      const fork = Math.max(this.rows.findIndex(isFork), zoom.depth);
      const isInSight = fork * ROW_HEIGHT < this.frame.clientHeight / 2;
      this.frame.scrollTop = isInSight ? 0 : (fork - 3) * ROW_HEIGHT;
      this.cursor = zoom.parent && zoom;
    }
    this.point(this.cursor);
  }

  /**
   * @param {Slot[]} row
   * @param {FlameTree} tree
   * @param {number} scale
   */
  rowBelow(row, tree, scale) {
    /** @type {Slot[]} */
    const below = [];
    for (let {box, x} of row) {
      let rest = 0;
      for (const child of box ? tree.childrenOf(box) : []) {
        const width = child.size * scale;
        if (width < NARROWEST) {
          rest += width;
        } else {
          below.push({box: child, x, width});
          x += width;
        }
      }
      if (rest >= NARROWEST) below.push({box: null, x, width: rest});
    }
    return below;
  }

  /**
   * @param {Box} box
   * @param {FlameView} view
   */
  colourOf(box, {tree, matches, isDark}) {
    const grey = isDark ? "#3b3e45" : "#e4e2de";
    if (matches && box.parent) return !matches[box.func] ? grey : isDark ? "#9b4fc4" : "#d9a2f5";
    if (tree.costs.isSigned) {
      const heat = Math.min(Math.abs(box.cost) / this.largestChange, 1) ** 0.6;
      const hue = box.cost > 0 ? 4 : 214;
      return box.cost === 0 ? grey : `hsl(${hue} ${15 + 70 * heat}% ${isDark ? 25 + 19 * heat : 89 - 23 * heat}%)`;
    }
    if (!box.parent || this.profile.pseudoFunctions.has(box.func)) return grey;
    const shade = Math.imul(box.func + 1, 0x9e3779b1) / 2 ** 31;
    const hue = (this.hues.get(this.profile.description.functions[box.func][1]) ?? 0) + 6 * shade;
    return isDark ? `hsl(${hue} 48% ${33 + 4 * shade}%)` : `hsl(${hue} ${hue < 55 ? 88 : 50}% ${73 + 4 * shade}%)`;
  }

  draw() {
    const {canvas, frame, view} = this;
    const context = canvas.getContext("2d");
    if (!view || !context) return;
    canvas.style.width = `${frame.clientWidth}px`;
    canvas.style.height = `${frame.clientHeight}px`;
    canvas.width = frame.clientWidth * devicePixelRatio;
    canvas.height = frame.clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    const ink = view.isDark ? "#f4f4f5" : "#1f2023";
    const first = Math.max(Math.floor((frame.scrollTop - MARGIN) / ROW_HEIGHT), 0);
    this.rows.slice(first, first + frame.clientHeight / ROW_HEIGHT + 2).forEach((row, i) => {
      const y = MARGIN + (first + i) * ROW_HEIGHT - frame.scrollTop;
      context.globalAlpha = first + i < view.zoom.depth ? 0.55 : 1;
      for (const {box, x, width} of row) {
        const inner = width - (width > 4 ? 1 : 0.4);
        context.fillStyle = box ? this.colourOf(box, view) : "#8884";
        context.fillRect(x, y, inner, ROW_HEIGHT - 1);
        if (!box) continue;
        context.fillStyle = context.strokeStyle = ink;
        if (box === this.cursor) context.strokeRect(x + 0.5, y + 0.5, inner - 1, ROW_HEIGHT - 2);
        if (box.parent && box.func === view.selected) context.fillRect(x, y + ROW_HEIGHT - 3, inner, 2);
        if (width > 30) context.fillText(fitText(context, this.profile, box.func, width - 9), x + 4, y + 13);
      }
    });
  }

  /** @param {MouseEvent} event */
  boxAt({offsetX, offsetY}) {
    const row = this.rows[Math.floor((offsetY + this.frame.scrollTop - MARGIN) / ROW_HEIGHT)] ?? [];
    return row.find(({x, width}) => x <= offsetX && offsetX < x + width)?.box ?? null;
  }

  /** @param {Box | null} box */
  point(box) {
    if (!this.view) return;
    this.cursor = box;
    const {costs} = this.view.tree;
    const {cost, size, func} = box ?? this.view.zoom;
    const [before, after] = [size - cost, size + cost].map(twice => formatSize(twice / 2, costs.unit));
    byId("status").replaceChildren(
        element("b", "", describeCost(costs, cost)), costs.isSigned ? `, from ${before} to ${after}` : "", "\u2003",
        this.profile.nameOf(func), "\u2003", element("span", "remark", this.profile.objectOf(func)));
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (!this.view || event.altKey || event.ctrlKey || event.metaKey) return;
    const box = this.cursor ?? this.view.zoom;
    const boxesIn = (/** @type {number} */ depth) => (this.rows[depth] ?? []).flatMap(slot => slot.box ?? []);
    const row = boxesIn(box.depth);
    /** @type {Map<string, Box | null | undefined>} */
    const targets = new Map([
      ["ArrowUp", box.parent],
      ["ArrowDown", boxesIn(box.depth + 1).find(child => child.parent === box)],
      ["ArrowLeft", row[row.indexOf(box) - 1]],
      ["ArrowRight", row[row.indexOf(box) + 1]],
      ["Enter", box],
    ]);
    if (!targets.has(event.key)) return;
    event.preventDefault();
    const target = this.cursor = targets.get(event.key) ?? box;
    const top = target.depth * ROW_HEIGHT;
    const least = top + ROW_HEIGHT + 2 * MARGIN - this.frame.clientHeight;
    this.frame.scrollTop = Math.min(Math.max(this.frame.scrollTop, least), top);
    this.choose(target, event.key === "Enter");
  }
}

/**
 * A name that does not fit loses its template arguments and parameters, then its outer scopes, then its end.
 * @param {CanvasRenderingContext2D} context
 * @param {Profile} profile
 * @param {number} func
 * @param {number} width
 */
function fitText(context, profile, func, width) {
  const fits = (/** @type {string} */ text) => text.length * 3 < width && context.measureText(text).width <= width;
  if (fits(profile.nameOf(func))) return profile.nameOf(func);
  let text = profile.briefNameOf(func).replaceAll("(anonymous namespace)::", "");
  while (!fits(text) && /^[\w.-]+(::|\/)./.test(text)) text = text.replace(/^[\w.-]+(::|\/)/, "");
  if (fits(text)) return text;
  for (text = text.slice(0, width / 5); text && !fits(text + "…");) text = text.slice(0, -1);
  return text + "…";
}
