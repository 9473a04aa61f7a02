// The sortable table of functions.

const ROWS_AT_ONCE = 100;
const COLUMNS = [
  {key: "self", label: "Self", className: "cost"},
  {key: "inclusive", label: "Inclusive", className: "cost"},
  {key: "name", label: "Function", className: "name"},
  {key: "object", label: "Object", className: "object"},
];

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
    byId("headings").append(...this.headings);
    byId("more").addEventListener("click", () => this.addRows());
  }

  /**
   * @param {Costs} costs
   * @param {Uint8Array | null} matches
   * @param {string} sort A column's key; after a minus, in reverse.
   */
  fill(costs, matches, sort) {
    const {profile} = this;
    const {functionSelf, functionInclusive} = costs;
    const key = sort.replace("-", "");
    const isText = key === "name" || key === "object";
    const [first, second] = key === "inclusive" ? [functionInclusive, functionSelf] : [functionSelf, functionInclusive];
    const textOf = (/** @type {number} */ f) => key === "name" ? profile.nameOf(f) : profile.objectOf(f);
    this.functions = costs.functions.filter(f => !matches || matches[f]).sort((a, b) =>
        (isText && Number(textOf(a) > textOf(b)) - Number(textOf(a) < textOf(b))) ||
        Math.abs(first[b]) - Math.abs(first[a]) || Math.abs(second[b]) - Math.abs(second[a]) || first[b] - first[a]);
    if (sort !== key) this.functions.reverse();
    this.headings.forEach((heading, i) => {
      heading.removeAttribute("aria-sort");
      if (COLUMNS[i].key === key) heading.setAttribute("aria-sort", isText === (sort === key) ? "ascending" : "descending");
    });

    const rows = byId("rows");
    this.addRows = () => {
      for (const f of this.functions.slice(rows.children.length, 2 * rows.children.length || ROWS_AT_ONCE)) {
        const cells = [functionSelf[f], functionInclusive[f]].map(amount => costCell(costs, amount, costs.reference));
        rows.append(functionRow(profile, f, cells));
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
