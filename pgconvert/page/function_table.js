// The sortable table of functions.

const ROWS_AT_ONCE = 100;
const COLUMNS = [
  {key: "self", label: "Self", className: "cost"},
  {key: "inclusive", label: "Inclusive", className: "cost"},
  {key: "name", label: "Function", className: "name"},
  {key: "object", label: "Object", className: "object"},
];
const CHANGE_HEADINGS = ["before", "after", "change", "margin"];

/**
 * @param {Change} change
 * @param {string} unit
 */
function changeCells(change, unit) {
  if (change.before === 0 && change.after === 0) return CHANGE_HEADINGS.map(() => element("td", "change"));
  const cells = [formatSize(change.before, unit), formatSize(change.after, unit), change.describeGrowth(),
                 change.describeMargin(unit) + (change.isNoise ? " ~" : "")].map(text => element("td", "change", text));
  cells[3].title = change.isNoise ? "The change is within noise." : change.margin !== null ? "The change is beyond noise." :
      "A margin needs sample counts or several runs. For one thread or a filter, give that option to pgconvert.";
  return cells;
}

class FunctionTable {
  /**
   * @param {Profile} profile
   * @param {(key: string) => void} sortBy
   */
  constructor(profile, sortBy) {
    this.profile = profile;
    /** @type {number[]} */
    this.functions = [];
    this.addRows = () => {};
    this.headings = COLUMNS.map(({key, label, className}) => {
      const button = element("button", "", label);
      button.addEventListener("click", () => sortBy(key));
      return element("th", className, button);
    });
    this.changeHeadings = profile.description.baseTitle ? CHANGE_HEADINGS.map(text => element("th", "change", text)) : [];
    byId("headings").append(...this.headings.slice(0, 2), ...this.changeHeadings, ...this.headings.slice(2));
    byId("more").addEventListener("click", () => this.addRows());
  }

  /**
   * In a comparison, the changes that lie within noise come last.
   * @param {Costs} costs
   * @param {number[]} functions
   * @param {string} key The key of the column to sort by.
   * @param {CostKind} kind
   */
  rank({ofFunction, changes}, functions, key, kind) {
    const [first, second] = [ofFunction[kind], ofFunction[kind === "self" ? "inclusive" : "self"]];
    const textOf = (/** @type {number} */ f) => key === "name" ? this.profile.nameOf(f) : this.profile.objectOf(f);
    const noisy = new Set(changes && functions.filter(f => changes.of(f, kind).isNoise));
    return functions.sort((a, b) =>
        (key !== kind && Number(textOf(a) > textOf(b)) - Number(textOf(a) < textOf(b))) ||
        Number(noisy.has(a)) - Number(noisy.has(b)) ||
        Math.abs(first[b]) - Math.abs(first[a]) || Math.abs(second[b]) - Math.abs(second[a]) || first[b] - first[a]);
  }

  /**
   * @param {Costs} costs
   * @param {Matches | null} matches
   * @param {string} sort A column's key. A leading minus reverses the order.
   * @param {number} rowCount How many to show at first.
   */
  fill(costs, matches, sort, rowCount) {
    const key = COLUMNS.find(column => column.key === sort.replace("-", ""))?.key ?? "self";
    const kind = key === "inclusive" ? key : "self";
    const isReversed = sort.startsWith("-");
    this.functions = this.rank(costs, costs.functions.filter(f => !matches || matches.functions[f]), key, kind);
    if (isReversed) this.functions.reverse();
    this.headings.forEach((heading, i) => {
      heading.removeAttribute("aria-sort");
      if (COLUMNS[i].key === key) heading.setAttribute("aria-sort", (key === kind) === isReversed ? "ascending" : "descending");
    });
    document.body.classList.toggle("compared", costs.changes !== null);
    for (const heading of this.changeHeadings) heading.hidden = !costs.changes;
    if (costs.changes) this.changeHeadings[0].textContent = `${kind === "self" ? "self" : "incl."} before`;

    const rows = byId("rows");
    this.addRows = () => {
      for (const func of this.functions.slice(rows.children.length, 2 * rows.children.length || rowCount)) {
        rows.append(this.rowOf(costs, func, kind));
      }
      const left = this.functions.length - rows.children.length;
      byId("more").hidden = left === 0;
      byId("more").textContent = `Show more (${formatSize(left, "")} left)`;
    };
    rows.replaceChildren();
    this.addRows();
    byId("functions").scrollTop = 0;
  }

  /**
   * @param {Costs} costs
   * @param {number} func
   * @param {CostKind} ranked
   */
  rowOf(costs, func, ranked) {
    const {changes} = costs;
    const cells = /** @type {CostKind[]} */ (["self", "inclusive"]).map(kind => {
      const cell = costCell(costs, costs.ofFunction[kind][func], changes ? costs.largest : costs.reference);
      cell.classList.toggle("noise", changes?.of(func, kind).isNoise ?? false);
      return cell;
    });
    const change = changes?.of(func, ranked);
    const row = functionRow(this.profile, func, change ? [...cells, ...changeCells(change, costs.unit)] : cells);
    row.classList.toggle("noise", change?.isNoise ?? false);
    return row;
  }

  /**
   * Tab stops at one row, and the arrow keys go on from there.
   * @param {number} selected
   */
  mark(selected) {
    const current = this.functions.indexOf(selected);
    const rows = [...byId("rows").children];
    rows.forEach((row, i) => {
      row.setAttribute("aria-current", String(i === current));
      row.querySelector("button")?.setAttribute("tabindex", i === (rows[current] ? current : 0) ? "0" : "-1");
    });
    if (document.body.scrollHeight <= innerHeight) rows[current]?.scrollIntoView({block: "nearest"});
  }
}
