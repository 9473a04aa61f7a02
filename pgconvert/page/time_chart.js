// Draws boxes in the order of time: the flame chart of one thread, or the processes.

/**
 * @typedef {object} ChartView
 * @property {ActivityView} activity
 * @property {TimeRange} range
 * @property {number[] | null} threads The chosen ones.
 * @property {boolean} showsProcesses
 * @property {number} selected A function, or -1.
 * @property {Matches | null} matches
 * @property {Palette} palette
 */

class TimeChart {
  /**
   * @param {Profile} profile
   * @param {Store} store
   */
  constructor(profile, store) {
    this.profile = profile;
    this.store = store;
    this.rowsView = new ScrollingCanvas("chart", ROW_HEIGHT, AXIS_HEIGHT + 2);
    this.scale = new TimeScale({start: 0, end: 1}, MARGIN, 1);
    /** @type {ChartView | null} */
    this.view = null;
    /** @type {TimeBox[][]} */
    this.rows = [];
    /** @type {TimeBox | null} */
    this.cursor = null;
    this.thread = -1;

    const {canvas, frame} = this.rowsView;
    canvas.addEventListener("mousemove", event => this.point(this.boxAt(event)));
    canvas.addEventListener("mouseleave", () => this.point(null));
    canvas.addEventListener("click", event => event.detail < 2 && this.choose(this.boxAt(event)));
    frame.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.view && !frame.hidden && this.show(this.view)).observe(frame);
  }

  /** @param {ChartView} view */
  show(view) {
    const {activity, range, threads, showsProcesses, matches} = view;
    const {description} = this.profile;
    const [last, lastThread] = [this.view, this.thread];
    this.view = view;
    this.scale = new TimeScale(range, MARGIN, this.rowsView.frame.clientWidth - 2 * MARGIN);
    this.thread = showsProcesses ? -1 : activity.busiestOf(threads ?? [...description.threads.keys()], range);
    this.rows = showsProcesses ? processBoxes(description.processes, this.scale) :
                this.thread < 0 ? [] : stackBoxes(activity, this.thread, this.scale);
    this.rowsView.setRowCount(this.rows.length);
    if (this.thread !== lastThread || range !== last?.range) {
      const isFork = (/** @type {TimeBox[]} */ row) => row.some(({func}) => func !== row[0].func && func >= 0);
      this.rowsView.skipTo(Math.max(this.rows.findIndex((row, depth) => depth > 0 && isFork(row)), 0));
    }
    const matchedRow = matches === last?.matches ? -1 : this.rows.findIndex(row => row.some(({func}) => matches?.functions[func]));
    if (matchedRow >= 0) this.rowsView.reveal(matchedRow);
    this.point(null);
  }

  draw() {
    if (!this.view) return;
    const {threads, selected, matches, palette} = this.view;
    const {processes, threads: tracks} = this.profile.description;
    const chosen = new Set(threads?.map(thread => tracks[thread].process));
    const context = this.rowsView.draw((rowContext, row, y) => {
      for (const box of this.rows[row]) {
        const {func, isWait} = box;
        const process = processes[box.process];
        const hueOf = (/** @type {string} */ name) => HUES[[...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % HUES.length];
        drawBox(rowContext, palette, box, y, {
          colour: process ? palette.shade(hueOf(process.name), box.process) :
                  isWait && !matches ? palette.activities[Activity.waiting] : palette.ofFunction(func, matches),
          label: room => process ? fitCommand(rowContext, process.command, room) : fitName(rowContext, this.profile, func, room),
          isPointedAt: box === this.cursor,
          isSelected: process ? chosen.has(box.process) : func === selected,
        });
      }
    });
    this.scale.drawAxis(context, palette);
  }

  /** @param {MouseEvent} event */
  boxAt({offsetX, offsetY}) {
    const row = offsetY < AXIS_HEIGHT ? undefined : this.rows[this.rowsView.rowAt(offsetY)];
    return row?.find(({x, width}) => x <= offsetX && offsetX < x + width) ?? null;
  }

  /** @param {TimeBox | null} box */
  choose(box) {
    if (!box) return;
    if (box.process < 0) {
      return this.store.change({function: String(box.func), thread: String(this.thread), time: formatRange(box.range)});
    }
    const thread = formatIndexes(this.profile.threadsOf[box.process]);
    this.store.change({thread: thread === this.store.state.thread ? "" : thread});
  }

  /** @param {TimeBox | null} box */
  point(box) {
    const {profile, view} = this;
    const {processes, threads} = profile.description;
    this.cursor = box;
    if (box && box.process >= 0) {
      showStatus(profile.processLabelOf(box.process), describeProcess(processes[box.process]), "");
    } else if (box) {
      const {start, end} = box.range;
      showStatus(`${box.isWait ? "waiting for " : ""}about ${formatDuration(end - start)} from ${formatMoment(start)}`,
                 profile.nameOf(box.func), profile.objectOf(box.func));
    } else if (view?.showsProcesses) {
      showStatus(formatCount(this.rows.flat().length, "process", "processes"), "", "Click one to choose its threads.");
    } else {
      showStatus(threads[this.thread]?.label ?? "no thread", "",
                 view?.threads?.length === 1 ? "" : "This thread ran for longest. Click a thread's name to see another.");
    }
    this.draw();
  }
}

/**
 * A command that does not fit loses its directories, and then its options, since the operands tell most.
 * @param {CanvasRenderingContext2D} context
 * @param {string} command
 * @param {number} width
 */
function fitCommand(context, command, width) {
  const words = command.split(" ").map(word => word.startsWith("-") ? word : baseName(word));
  const operands = new Set(words.filter((word, i) => i === 0 || /^[^-.].*\./.test(word)));
  const forms = [command, words.join(" "), [...operands].join(" ")];
  return forms.find(form => fitsIn(context, form, width)) ?? fitText(context, `${forms[2]} …`, width);
}
