// The tracks of threads and processes, on which the user selects threads and a range of time.

const TRACK_HEIGHT = 17;
const LABEL_WIDTH = 176;
const OVERVIEW_HEIGHT = 22;
const SHORTEST_DRAG = 3;
const NARROWEST_LONG_WAIT = 16;
const FRAMES_IN_A_TOOLTIP = 14;
const ACTIVITY_NAMES = ["running", "in the kernel", "running, not sampled", "waiting"];

/**
 * @typedef {object} TimelineView
 * @property {ActivityView} activity
 * @property {TimeRange} window
 * @property {SampleSelection} selection
 * @property {Uint8Array | null} marks By node.
 * @property {Palette} palette
 *
 * @typedef {{y: number, height: number, full: number}} Lane `full` threads fill its height.
 */

class Timeline {
  /**
   * @param {Profile} profile
   * @param {Store} store
   */
  constructor(profile, store) {
    this.profile = profile;
    this.store = store;
    this.allRows = this.rows = trackRowsOf(profile);
    this.hasHeadings = this.allRows.some(({process}) => process);
    this.rowsView = new ScrollingCanvas("tracks", TRACK_HEIGHT, 0);
    this.overview = /** @type {HTMLCanvasElement} */ (byId("overview"));
    this.scale = new TimeScale({start: 0, end: 1}, LABEL_WIDTH, 1);
    /** @type {TimelineView | null} */
    this.view = null;
    /** @type {{x: number, time: string | null} | null} Where the button went down, and the range dragged since. */
    this.drag = null;
    this.redraw = memoized((/** @type {unknown[]} */ ...inputs) => inputs && this.drawAll());

    for (const canvas of [this.overview, this.rowsView.canvas]) {
      canvas.addEventListener("pointerdown", event => {
        if (event.button !== 0) return;
        this.drag = {x: event.offsetX, time: null};
        canvas.setPointerCapture(event.pointerId);
      });
      canvas.addEventListener("pointermove", event => this.drag ? this.dragTo(event.offsetX) : this.showTooltip(event));
      canvas.addEventListener("pointerup", event => this.release(event));
      canvas.addEventListener("pointercancel", () => {
        this.drag = null;
        store.render(store.state);
      });
      canvas.addEventListener("pointerleave", () => byId("tooltip").hidden = true);
    }
    this.rowsView.frame.addEventListener("scroll", () => this.drawTracks());
    new ResizeObserver(() => this.view && this.show(this.view)).observe(this.rowsView.frame);
  }

  /** @param {TimelineView} view */
  show(view) {
    const {activity, window, selection: {threads, range}, marks, palette} = this.view = view;
    this.rows = this.allRows.filter(({lifetime}) => lifetime.start <= window.end && lifetime.end >= window.start);
    this.rowsView.setRowCount(this.rows.length);
    const {clientWidth, clientHeight} = this.rowsView.frame;
    this.scale = new TimeScale(window, LABEL_WIDTH, clientWidth - LABEL_WIDTH - MARGIN);
    this.redraw(activity, window, threads, marks, palette, clientWidth, clientHeight);

    const band = byId("band");
    band.hidden = !range || (range.start === window.start && range.end === window.end);
    if (!range) return;
    const [left, right] = [this.scale.xOf(range.start), this.scale.xOf(range.end)];
    Object.assign(band.style, {left: `${left}px`, width: `${right - left}px`});
    band.dataset.length = formatDuration(range.end - range.start);
  }

  drawAll() {
    if (!this.view) return;
    const {activity, marks, palette} = this.view;
    const context = prepareCanvas(this.overview, this.rowsView.frame.clientWidth, AXIS_HEIGHT + OVERVIEW_HEIGHT);
    this.scale.drawAxis(context, palette);
    const columns = activity.columns(this.profile.description.threads.keys(), this.scale, marks, false);
    const uses = Float32Array.from({length: this.scale.width}, (_, x) =>
        columns.subarray(x * FIELDS_OF_A_COLUMN, x * FIELDS_OF_A_COLUMN + Activity.waiting).reduce((sum, part) => sum + part));
    // A few peaks are cut off, so that they do not flatten the rest.
    const most = Math.max(uses.sort()[Math.floor(0.98 * uses.length)], 1);
    const lane = {y: AXIS_HEIGHT + 1, height: OVERVIEW_HEIGHT - 3, full: most};
    this.drawColumns(context, palette, columns, lane);
    context.fillStyle = palette.faint;
    context.fillText("CPU use of all threads", 14, AXIS_HEIGHT + 15);
    this.drawTracks();
  }

  drawTracks() {
    const {view} = this;
    if (!view) return;
    const {activity, marks, palette, selection} = view;
    const chosen = new Set(selection.threads);
    this.rowsView.draw((context, index, y) => {
      context.font = "11px system-ui, sans-serif";
      const {label, threads, lifetime, process, isHeading} = this.rows[index];
      const isChosen = threads.every(thread => chosen.has(thread));
      context.fillStyle = palette.chosen;
      if (isChosen) context.fillRect(0, y, context.canvas.width, TRACK_HEIGHT);
      context.globalAlpha = isChosen || chosen.size === 0 ? 1 : 0.5;
      const [left, right] = [this.scale.xOf(lifetime.start), this.scale.xOf(lifetime.end)];
      context.fillStyle = palette.rule;
      context.fillRect(left, y + TRACK_HEIGHT - 2, Math.max(right - left, 1), 1);
      if (!isHeading) {
        const columns = activity.columns(threads, this.scale, marks, true);
        const lane = {y: y + 1, height: TRACK_HEIGHT - 2, full: 1};
        this.drawColumns(context, palette, columns, lane);
        for (const wait of this.longWaitsOf(threads[0])) this.drawWait(context, view, wait, y, !process);
      }
      const indent = this.hasHeadings && !process ? 24 : 14;
      context.fillStyle = palette.ink;
      context.fillText(fitText(context, label, LABEL_WIDTH - indent - 4), indent, y + 13);
      if (process) this.drawCommand(context, process.command, isHeading ? [left, left] : [left, right], y + 13);
    });
  }

  /**
   * Writes beside the process's bar, on the side that has more room, or over a bar that leaves none.
   * @param {CanvasRenderingContext2D} context
   * @param {string} command
   * @param {number[]} bar Its left and right edge.
   * @param {number} y
   */
  drawCommand(context, command, [left, right], y) {
    const [before, after] = [left - LABEL_WIDTH, LABEL_WIDTH + this.scale.width - right];
    const room = Math.max(before, after, (right - left) / 3);
    const isBefore = room === before && !fitsIn(context, command, after - 8);
    const isOver = room > Math.max(before, after);
    const text = fitText(context, command, (isOver ? right - left : room) - 8);
    context.fillText(text, isOver ? left + 4 : isBefore ? left - 4 - context.measureText(text).width : right + 4, y);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Palette} palette
   * @param {Float32Array} columns
   * @param {Lane} lane
   */
  drawColumns(context, palette, columns, {y, height, full}) {
    const used = new Float32Array(this.scale.width);
    palette.activities.forEach((colour, activity) => {
      context.fillStyle = colour;
      for (let x = 0; x < used.length; ++x) {
        const part = Math.min(columns[x * FIELDS_OF_A_COLUMN + activity] / full * height, height - used[x]);
        if (part > 0) context.fillRect(LABEL_WIDTH + x, y + height - (used[x] += part), 1, part);
      }
    });
    context.fillStyle = palette.mark;
    for (let x = 0; x < this.scale.width; ++x) {
      const marked = columns[x * FIELDS_OF_A_COLUMN + MARKED];
      const part = clamp(marked / full * height / 2, 2, height / 2);
      if (marked > 0) context.fillRect(LABEL_WIDTH + x, y + height - part, 1, part);
    }
  }

  /** @param {number} thread */
  longWaitsOf(thread) {
    const {range, perPixel} = this.scale;
    const waits = this.view?.activity.waitsOf(thread, NARROWEST_LONG_WAIT * perPixel) ?? [];
    return waits.filter(({start, end}) => start < range.end && end > range.start);
  }

  /**
   * @param {TrackRow | undefined} row
   * @param {number} x
   */
  longWaitAt(row, x) {
    const time = this.scale.timeAt(x);
    return !row || row.isHeading || x < LABEL_WIDTH ? undefined : this.longWaitsOf(row.threads[0]).find(({start, end}) => start <= time && time < end);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {TimelineView} view
   * @param {Wait} wait
   * @param {number} y
   * @param {boolean} hasLabel
   */
  drawWait(context, {activity, marks, palette}, {start, end, sample}, y, hasLabel) {
    const [left, right] = [this.scale.xOf(start), this.scale.xOf(end)];
    context.fillStyle = palette.longWait;
    context.fillRect(left, y + 1, Math.max(right - left - 1, 0), TRACK_HEIGHT - 2);
    context.fillStyle = palette.mark;
    const node = activity.samples.node[sample];
    if (marks?.[activity.tree.nodeOf?.[node] ?? node]) context.fillRect(left, y + TRACK_HEIGHT - 3, right - left, 2);
    const length = formatDuration(Number((end - start).toPrecision(3))).replace(".00", "");
    const place = describePlaceOfWait(this.profile, activity.tree.functionsAt(node));
    const label = [`${length} ${place}`, length].find(form => hasLabel && fitsIn(context, form, right - left));
    context.fillStyle = palette.ink;
    if (label) context.fillText(label, left + Math.min((right - left - context.measureText(label).width) / 2, 4), y + 13);
  }

  /** @param {number} x */
  dragTo(x) {
    const {drag, scale} = this;
    if (!drag || (drag.time === null && Math.abs(x - drag.x) < SHORTEST_DRAG)) return;
    const [start, end] = [Math.min(x, drag.x), Math.max(x, drag.x)].map(edge => scale.timeAt(edge));
    byId("tooltip").hidden = true;
    drag.time = start < end ? formatRange({start, end}, scale.perPixel) : "";
    this.store.preview({time: drag.time});
  }

  /**
   * A click on a long wait selects its time, and any other on a track chooses the threads. One above the tracks ends
   * the selection.
   * @param {PointerEvent} event
   */
  release(event) {
    const {drag, store} = this;
    this.drag = null;
    if (!drag || !this.view) return;
    if (drag.time !== null) return drag.time === store.state.time ? store.render(store.state) : store.change({time: drag.time});
    if (event.target === this.overview) return store.change(event.offsetX < LABEL_WIDTH ? {thread: ""} : {time: ""});
    const row = this.rows[this.rowsView.rowAt(event.offsetY)];
    const wait = this.longWaitAt(row, event.offsetX);
    if (wait) return store.change({time: formatRange(wait, this.scale.perPixel / 10)});
    const clicked = new Set(row?.threads);
    const old = this.view.selection.threads ?? [];
    const others = old.filter(thread => !clicked.has(thread));
    const keepsOthers = event.ctrlKey || event.metaKey || event.shiftKey;
    const turnsOff = old.length - others.length === clicked.size && (keepsOthers || others.length === 0);
    store.change({thread: formatIndexes([...keepsOthers ? others : [], ...turnsOff ? [] : clicked].sort((a, b) => a - b))});
  }

  /** @param {PointerEvent} event */
  showTooltip({target, offsetX, offsetY, clientX, clientY}) {
    const tooltip = byId("tooltip");
    const row = target === this.overview ? undefined : this.rows[this.rowsView.rowAt(offsetY)];
    tooltip.hidden = !row;
    if (!row || !this.view) return;
    const {activity} = this.view;
    const [thread] = row.threads;
    tooltip.replaceChildren(element("b", "", row.label));
    if (row.process) tooltip.append(element("div", "command", describeProcess(row.process)));
    const wait = this.longWaitAt(row, offsetX);
    const sample = wait?.sample ?? (row.isHeading ? -1 : activity.sampleByColumn(thread, this.scale)[Math.floor(offsetX - LABEL_WIDTH)] ?? -1);
    if (sample >= 0) {
      const when = wait ? `for ${formatDuration(wait.end - wait.start)} from ${formatMoment(wait.start)}; click to select that time` :
                          `at ${formatMoment(activity.samples.time[sample])}`;
      const functions = activity.tree.functionsAt(activity.samples.node[sample]);
      tooltip.append(element("div", "remark", `${ACTIVITY_NAMES[activity.activityOf(sample)]} ${when}`),
                     ...functions.slice(0, FRAMES_IN_A_TOOLTIP).map(func => element("div", "", this.profile.labels[func])),
                     functions.length > FRAMES_IN_A_TOOLTIP ? "…" : "");
    }
    tooltip.style.left = `${Math.max(Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 8), 0)}px`;
    tooltip.style.top = `${Math.max(Math.min(clientY + 16, innerHeight - tooltip.offsetHeight - 8), 0)}px`;
  }
}
