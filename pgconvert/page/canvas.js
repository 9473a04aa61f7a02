// Code that the graphs share: a scrolling canvas, the colours, text drawing and the time axis.

const ROW_HEIGHT = 19;
const MARGIN = 6;
const AXIS_HEIGHT = 17;
const HUES = [28, 44, 10, 95, 170, 205, 335, 65];

/**
 * Sizes and clears a canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function prepareCanvas(canvas, width, height) {
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("the browser cannot draw on a canvas");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  return context;
}

/** A frame that scrolls over rows. Its canvas stays in place, and holds only the rows that are in sight. */
class ScrollingCanvas {
  /**
   * @param {string} id
   * @param {number} rowHeight
   * @param {number} top The space above the first row.
   */
  constructor(id, rowHeight, top) {
    this.frame = byId(id);
    this.canvas = /** @type {HTMLCanvasElement} */ (byId(`${id}-canvas`));
    this.extent = byId(`${id}-extent`);
    this.rowHeight = rowHeight;
    this.top = top;
    this.rowCount = 0;
  }

  /** @param {number} count */
  setRowCount(count) {
    this.rowCount = count;
    this.extent.style.height = `${this.top + count * this.rowHeight + 2}px`;
  }

  /** @param {(context: CanvasRenderingContext2D, row: number, y: number) => void} drawRow */
  draw(drawRow) {
    const {clientWidth, clientHeight, scrollTop} = this.frame;
    const context = prepareCanvas(this.canvas, clientWidth, clientHeight);
    for (let row = Math.max(this.rowAt(0), 0); row < this.rowCount && row <= this.rowAt(clientHeight); ++row) {
      drawRow(context, row, this.top + row * this.rowHeight - scrollTop);
    }
    return context;
  }

  /** @param {number} y From the top of the canvas. */
  rowAt(y) {
    return Math.floor((y + this.frame.scrollTop - this.top) / this.rowHeight);
  }

  /** The first and the last row that are wholly in sight. */
  rowsInSight() {
    return [Math.max(this.rowAt(this.rowHeight - 1), 0), this.rowAt(this.frame.clientHeight) - 1];
  }

  /** @param {number} row Scrolls no further than needed. */
  reveal(row) {
    const least = this.top + (row + 1) * this.rowHeight + 2 - this.frame.clientHeight;
    this.frame.scrollTop = Math.min(Math.max(this.frame.scrollTop, least), row * this.rowHeight);
  }

  /** @param {number} row The first row of interest. Most rows above it are scrolled out of sight. */
  skipTo(row) {
    this.frame.scrollTop = row * this.rowHeight < this.frame.clientHeight / 2 ? 0 : (row - 2) * this.rowHeight;
  }
}

class Palette {
  /**
   * @param {Profile} profile
   * @param {boolean} isDark
   */
  constructor(profile, isDark) {
    this.profile = profile;
    this.isDark = isDark;
    this.ink = isDark ? "#f4f4f5" : "#1f2023";
    this.grey = isDark ? "#3b3e45" : "#e4e2de";
    this.match = isDark ? "#9b4fc4" : "#d9a2f5";
    const style = getComputedStyle(document.documentElement);
    const read = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
    this.page = read("page");
    this.faint = read("faint");
    this.rule = read("rule");
    this.chosen = read("chosen");
    this.longWait = read("long-wait");
    this.mark = read("mark");
    /** Indexed by Activity. */
    this.activities = ["running", "kernel", "unsampled", "waiting"].map(read);

    // The object with the most frames gets the first colour.
    const {objects, functions} = profile.description;
    const counts = objects.map(() => 0);
    for (let node = 1, {func} = profile.tree; node < func.length; ++node) ++counts[functions[func[node]][1]];
    const ranked = [...objects.keys()].sort((a, b) => counts[b] - counts[a]);
    this.hues = new Map(ranked.map((object, rank) => [object, HUES[rank % HUES.length]]));
  }

  /**
   * @param {number} hue
   * @param {number} seed Varies the shade.
   */
  shade(hue, seed) {
    const shift = Math.imul(seed + 1, 0x9e3779b1) / 2 ** 31;
    hue += 6 * shift;
    return this.isDark ? `hsl(${hue} 48% ${33 + 4 * shift}%)` : `hsl(${hue} ${hue < 55 ? 88 : 50}% ${73 + 4 * shift}%)`;
  }

  /**
   * @param {number} func
   * @param {Matches | null} matches
   */
  ofFunction(func, matches) {
    if (matches) return matches.functions[func] ? this.match : this.grey;
    if (func < 0 || this.profile.pseudoFunctions.has(func)) return this.grey;
    return this.shade(this.hues.get(this.profile.description.functions[func][1]) ?? 0, func);
  }

  /**
   * @param {number} change From -1 to 1.
   * @param {boolean} isNoise
   */
  ofChange(change, isNoise) {
    const heat = isNoise ? 0.1 : 0.3 + 0.7 * Math.sqrt(Math.min(Math.abs(change), 1));
    const lightness = this.isDark ? 25 + 19 * heat : 89 - 23 * heat;
    return change === 0 ? this.grey : `hsl(${change > 0 ? 4 : 214} ${15 + 70 * heat}% ${lightness}%)`;
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} width
 */
function fitsIn(context, text, width) {
  return text.length * 3 < width && context.measureText(text).width <= width;
}

/**
 * Cuts the end off a text that is too wide.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} width
 */
function fitText(context, text, width) {
  if (fitsIn(context, text, width)) return text;
  for (text = text.slice(0, Math.max(width / 5, 0)); text && !fitsIn(context, text + "…", width);) text = text.slice(0, -1);
  return text + "…";
}

/**
 * A name that does not fit loses its template arguments and parameters, then its outer scopes, then its end.
 * @param {CanvasRenderingContext2D} context
 * @param {Profile} profile
 * @param {number} func
 * @param {number} width
 */
function fitName(context, profile, func, width) {
  const name = withoutAnonymousScopes(profile.nameOf(func));
  const whole = [name, profile.labels[func] ?? name].find(form => fitsIn(context, form, width));
  if (whole) return whole;
  let text = withoutAnonymousScopes(profile.description.functions[func]?.[2] || name);
  while (!fitsIn(context, text, width) && /^[\w.-]+(::|\/)./.test(text)) text = text.replace(/^[\w.-]+(::|\/)/, "");
  return fitText(context, text, width);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Palette} palette
 * @param {{x: number, width: number}} box
 * @param {number} y
 * @param {{colour: string, label: (room: number) => string, isPointedAt: boolean, isSelected: boolean}} looks
 */
function drawBox(context, palette, {x, width}, y, {colour, label, isPointedAt, isSelected}) {
  const inner = width - (width > 4 ? 1 : 0.4);
  context.fillStyle = colour;
  context.fillRect(x, y, inner, ROW_HEIGHT - 1);
  context.fillStyle = context.strokeStyle = palette.ink;
  if (isPointedAt) context.strokeRect(x + 0.5, y + 0.5, inner - 1, ROW_HEIGHT - 2);
  if (isSelected) context.fillRect(x, y + ROW_HEIGHT - 3, inner, 2);
  if (width > 30) context.fillText(label(width - 9), x + 4, y + 13);
}

/** Maps a range of time to pixels. */
class TimeScale {
  /**
   * @param {TimeRange} range
   * @param {number} left
   * @param {number} width
   */
  constructor(range, left, width) {
    this.range = range;
    this.left = left;
    this.width = Math.max(Math.floor(width), 1);
    this.perPixel = (range.end - range.start) / this.width;
  }

  /** @param {number} time It is moved into the range first. */
  xOf(time) {
    return this.left + clamp((time - this.range.start) / this.perPixel, 0, this.width);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.range.start + clamp(x - this.left, 0, this.width) * this.perPixel;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Palette} palette
   */
  drawAxis(context, palette) {
    const least = Math.max(80 * this.perPixel, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
    context.fillStyle = palette.page;
    context.fillRect(0, 0, context.canvas.width, AXIS_HEIGHT);
    context.fillStyle = palette.faint;
    const first = Math.ceil(this.range.start / step) * step;
    for (let tick = 0; tick * 80 <= this.width && first + tick * step < this.range.end; ++tick) {
      const x = Math.round(this.xOf(first + tick * step));
      context.fillRect(x, 4, 1, AXIS_HEIGHT - 4);
      const label = `${formatSeconds(first + tick * step)} s`;
      if (fitsIn(context, label, this.left + this.width - x)) context.fillText(label, x + 4, 13);
    }
  }
}
