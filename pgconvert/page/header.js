// Shows the header above the graphs: the title, the totals, the notes, and the filters that are in use.

/** @type {("focus" | "ignore" | "hide")[]} */
const FILTER_KEYS = ["focus", "ignore", "hide"];

/** @param {Profile} profile */
function showTitle({description: {title, baseTitle, warnings, notes}}) {
  document.title = byId("title").textContent = byId("title").title = title + (baseTitle && ` compared with ${baseTitle}`);
  byId("warnings").append(...warnings.map(warning => element("li", "", warning)));
  byId("notes").hidden = notes.length === 0;
  const summary = element("summary", "", notes.length > 1 ? `${notes.length} notes: ` : "", notes[0] ?? "");
  byId("notes").append(summary, ...notes.slice(1).map(note => element("div", "", note)));
}

/** @param {Costs} costs */
function showFigures(costs) {
  const {figures, countValue} = costs.profile.description;
  const {unit, reference} = costs;
  const total = costs.inclusive[0];
  const change = costs.changes?.total;
  /** @type {Figure[]} */
  const totals = change ? [
    {label: "before", text: formatSize(change.before, unit)},
    {label: "after", text: formatSize(change.after, unit)},
    {label: "change", text: describeCost(costs, total), isBad: total > 0 && !change.isNoise},
  ] : [{label: "total", text: total === reference ? formatSize(total, unit) : describeCost(costs, total)}];
  if ((change ? change.before : costs.size[0]) !== reference) {
    totals.push({label: "shares of", text: formatSize(reference, unit)});
    if (change) totals.push({label: "own change", text: change.describeGrowth()});
  }
  if (change) {
    const verdict = change.margin === null ? "" : change.isNoise ? ", within noise" : ", beyond noise";
    totals.push({label: "margin", text: change.describeMargin(unit) + verdict});
  }
  if (countValue >= 0) totals.push({label: "samples", text: formatSize(costs.sampleCount, "")});
  byId("figures").replaceChildren(...[...totals, ...figures].map(
      ({label, text, isBad}) => element("div", "", element("dt", "", label), element("dd", isBad ? "bad" : "", text))));
  byId("legend").hidden = !costs.isSigned;
}

/**
 * @param {Costs} costs
 * @param {Matches | null} matches
 * @param {number} count Of the matching functions that have a cost.
 */
function showMatched(costs, matches, count) {
  byId("matched").textContent = !matches ? "" : count === 0 ? "no match" :
      `${describeCost(costs, costs.inclusiveOf(matches.places))} in ${formatCount(count, "function")}`;
  byId("search-actions").hidden = !matches || count === 0;
}

/**
 * Each filter is a button that removes it.
 * @param {Store} store
 * @param {...string} texts The state's filters, in the order of FILTER_KEYS.
 */
function showFilters(store, ...texts) {
  byId("filters").replaceChildren(...FILTER_KEYS.flatMap((key, i) => {
    const patterns = texts[i].split("\n").filter(Boolean);
    return patterns.map(pattern => {
      const button = element("button", "", `\u00d7 ${key} ${withoutAnonymousScopes(pattern)}`);
      button.title = `Remove --${key} '${pattern}'`;
      button.addEventListener("click", () => store.change({[key]: patterns.filter(other => other !== pattern).join("\n")}));
      return button;
    });
  }));
}
