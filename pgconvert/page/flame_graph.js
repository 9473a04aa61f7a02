// Draws the flame graph, and handles navigation by mouse and keyboard.

const NARROWEST = 1.5;
const PARTS_OF_A_CROWD = 8;

/**
 * @typedef {object} FlameView
 * @property {FlameTree} tree
 * @property {Box} zoom
 * @property {string} part The range of the zoomed box's children that is shown. Empty for all.
 * @property {number} selected A function, or -1.
 * @property {Matches | null} matches While searching.
 * @property {Palette} palette
 *
 * @typedef {object} Slot
 * @property {Box} box
 * @property {{from: number, to: number}} [crowd] The slot stands for these children of the box, too narrow to draw.
 * @property {number} depth
 * @property {number} x
 * @property {number} width
 */

class FlameGraph {
  /**
   * @param {Profile} profile
   * @param {Store} store
   */
  constructor(profile, store) {
    this.profile = profile;
    this.store = store;
    this.rowsView = new ScrollingCanvas("flame", ROW_HEIGHT, MARGIN);
    /** @type {FlameView | null} */
    this.view = null;
    /** @type {Slot[][]} */
    this.rows = [];
    /** @type {Slot | null} Under the pointer, or reached by keys. */
    this.cursor = null;

    const {canvas, frame} = this.rowsView;
    canvas.addEventListener("mousemove", event => this.point(this.slotAt(event)));
    canvas.addEventListener("mouseleave", () => this.point(null));
    canvas.addEventListener("click", event => {
      // The first click of a double click has zoomed, so another box is under the pointer by now.
      const slot = event.detail > 1 ? null : this.slotAt(event);
      if (slot) this.choose(slot, true);
    });
    frame.addEventListener("keydown", event => this.onKey(event));
    frame.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.view && !frame.hidden && this.show(this.view)).observe(frame);
  }

  /**
   * @param {Slot} slot
   * @param {boolean} zooms
   */
  choose({box, crowd}, zooms) {
    const selection = box.parent && !crowd ? {function: String(box.func)} : {};
    const zoom = {zoom: box.path().map(step => step.func).join("."), part: crowd ? `${crowd.from}-${crowd.to - 1}` : ""};
    this.store.change(zooms ? {...selection, ...zoom} : selection, zooms ? null : "keys");
  }

  /** @param {FlameView} view */
  show(view) {
    const {tree, zoom, part, matches} = view;
    const last = this.view;
    this.view = view;
    const full = {x: MARGIN, width: this.rowsView.frame.clientWidth - 2 * MARGIN};
    this.rows = [tree.root, ...zoom.path()].map(box => [{box, depth: box.depth, ...full}]);
    const children = tree.childrenOf(zoom);
    const chosen = parseIndexes(part, children.length);
    const shown = chosen ? {from: chosen[0], to: chosen[chosen.length - 1] + 1} : {from: 0, to: children.length};
    const scale = full.width / (chosen ? tree.sumOf(zoom, shown).size : zoom.size);
    for (let row = this.slotsBelow(zoom, shown, MARGIN, scale, view); row.length > 0;) {
      this.rows.push(row);
      row = row.flatMap(({box, crowd, x}) => crowd ? [] : this.slotsBelow(box, {from: 0, to: Infinity}, x, scale, view));
    }
    this.rowsView.setRowCount(this.rows.length);

    const {cursor} = this;
    if (zoom !== last?.zoom || part !== last.part) {
      const fork = this.rows.findIndex(row => row.every(({width}) => width < 0.9 * full.width));
      this.rowsView.skipTo(Math.max(fork, zoom.depth));
      this.cursor = zoom.parent && this.rows[zoom.depth][0];
    } else if (cursor) {
      this.cursor = this.rows[cursor.depth]?.find(({box, crowd}) => box === cursor.box && crowd?.from === cursor.crowd?.from) ?? null;
    }
    if (matches && matches !== last?.matches) this.revealMatch(tree, matches);
    this.point(this.cursor);
  }

  /**
   * @param {Box} parent
   * @param {{from: number, to: number}} range Of its children.
   * @param {number} x
   * @param {number} scale
   * @param {FlameView} view
   */
  slotsBelow(parent, {from, to}, x, scale, {tree, zoom}) {
    const children = tree.childrenOf(parent);
    const end = Math.min(to, children.length);
    /** @type {Slot[]} */
    const slots = [];
    /** @type {(box: Box, size: number, crowd?: Slot["crowd"]) => void} */
    const add = (box, size, crowd) => {
      slots.push({box, crowd, depth: parent.depth + 1, x, width: size * scale});
      x += size * scale;
    };
    let next = from;
    for (; next < end && children[next].size * scale >= NARROWEST; ++next) add(children[next], children[next].size);
    // A crowd is a group of boxes that are too narrow to draw. Zooming into a crowd that fills the whole
    // width would change nothing, so such a crowd is split.
    const step = Math.ceil((end - next) / (parent === zoom && next === from ? PARTS_OF_A_CROWD : 1));
    for (; next < end; next += step) {
      const crowd = {from: next, to: Math.min(next + step, end)};
      add(parent, tree.sumOf(parent, crowd).size, crowd);
    }
    return slots;
  }

  /**
   * The width of a slot that is a match. In a crowd, matches count at any depth.
   * @param {Slot} slot
   * @param {FlameTree} tree
   * @param {Matches} matches
   */
  matchedWidth({box, crowd, width}, tree, matches) {
    if (!crowd) return matches.functions[box.func] ? width : 0;
    const size = tree.childrenOf(box).slice(crowd.from, crowd.to).reduce((sum, child) => sum + tree.matchedSize(child, matches), 0);
    return size && Math.max(width * size / tree.sumOf(box, crowd).size, 2);
  }

  /**
   * Scrolls to the widest match, unless it is in sight.
   * @param {FlameTree} tree
   * @param {Matches} matches
   */
  revealMatch(tree, matches) {
    let best = {depth: 0, width: 0};
    for (const slot of this.rows.flat()) {
      const width = this.matchedWidth(slot, tree, matches);
      if (width > best.width) best = {depth: slot.depth, width};
    }
    const [first, last] = this.rowsView.rowsInSight();
    if (best.width > 0 && (best.depth < first || best.depth > last)) this.rowsView.skipTo(best.depth);
  }

  draw() {
    if (!this.view) return;
    const {tree, zoom, selected, matches, palette} = this.view;
    this.rowsView.draw((context, depth, y) => {
      context.globalAlpha = depth < zoom.depth ? 0.55 : 1;
      for (const slot of this.rows[depth]) {
        const {box, crowd, x, width} = slot;
        if (crowd && matches) {
          context.fillStyle = palette.match;
          context.fillRect(x, y, this.matchedWidth(slot, tree, matches), ROW_HEIGHT - 1);
        }
        if (width < NARROWEST) continue;
        const showsChange = tree.costs.isSigned && !matches;
        drawBox(context, palette, slot, y, {
          colour: showsChange ? palette.ofChange((crowd ? tree.sumOf(box, crowd) : box).cost / tree.costs.largest,
                                                 tree.costs.changes?.isNoise(crowd ? -1 : box.func) ?? false) :
                  crowd ? "#8883" : palette.ofFunction(box.func, matches),
          label: room => crowd ? fitText(context, this.describeCrowd(tree, box, crowd), room) : fitName(context, this.profile, box.func, room),
          isPointedAt: slot === this.cursor,
          isSelected: !crowd && box.func >= 0 && box.func === selected,
        });
      }
    });
  }

  /**
   * @param {FlameTree} tree
   * @param {Box} box
   * @param {{from: number, to: number}} crowd
   */
  describeCrowd(tree, box, {from, to}) {
    const names = tree.childrenOf(box).slice(from, Math.min(to, from + 8)).map(({func}) => this.profile.labels[func]);
    return `${formatCount(to - from, "narrow function")}: ${names.join(", ")}${names.length < to - from ? ", …" : ""}`;
  }

  /** @param {MouseEvent} event */
  slotAt({offsetX, offsetY}) {
    return this.rows[this.rowsView.rowAt(offsetY)]?.find(({x, width}) => x <= offsetX && offsetX < x + width) ?? null;
  }

  /** @param {Slot | null} slot */
  point(slot) {
    if (!this.view) return;
    this.cursor = slot;
    const {tree, tree: {costs}} = this.view;
    const {box, crowd} = slot ?? {box: this.view.zoom, crowd: undefined};
    const {cost, size} = crowd ? tree.sumOf(box, crowd) : box;
    const [before, after] = [size - cost, size + cost].map(twice => formatSize(twice / 2, costs.unit));
    showStatus(describeCost(costs, cost) + (costs.isSigned ? `, from ${before} to ${after}` : ""),
               crowd ? this.describeCrowd(tree, box, crowd) : this.profile.nameOf(box.func),
               crowd ? "" : this.profile.objectOf(box.func));
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (!this.view || event.altKey || event.ctrlKey || event.metaKey || !/^(Arrow|Enter)/.test(event.key)) return;
    event.preventDefault();
    const slot = this.cursor ?? this.rows[this.view.zoom.depth][0];
    const slotsIn = (/** @type {number} */ depth) => (this.rows[depth] ?? []).filter(({width}) => width >= NARROWEST);
    const row = slotsIn(slot.depth);
    const parentOf = (/** @type {Slot} */ {box, crowd}) => crowd ? box : box.parent;
    /** @type {Record<string, Slot | undefined>} */
    const targets = {
      ArrowUp: slotsIn(slot.depth - 1).find(({box, crowd}) => !crowd && box === parentOf(slot)),
      ArrowDown: slot.crowd ? slot : slotsIn(slot.depth + 1).find(child => parentOf(child) === slot.box),
      ArrowLeft: row[row.indexOf(slot) - 1],
      ArrowRight: row[row.indexOf(slot) + 1],
    };
    // If the current box is out of sight, the first key press moves to a box on the screen.
    const [first, last] = this.rowsView.rowsInSight();
    const isInSight = first <= slot.depth && slot.depth <= last;
    const target = (isInSight ? targets[event.key] : slotsIn(first)[0]) ?? slot;
    this.rowsView.reveal(target.depth);
    this.point(target);
    this.choose(target, isInSight && event.key === "Enter");
  }
}
