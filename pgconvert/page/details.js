// The selected function: its callers, its callees and its source.

const MOST_CALLS = 200;

/**
 * @param {Costs} costs
 * @param {string} heading
 * @param {Map<number, Cost>} calls
 * @param {number} whole
 */
function callList(costs, heading, calls, whole) {
  const ranked = [...calls].filter(([, cost]) => cost.inclusive !== 0)
                     .sort(([, a], [, b]) => Math.abs(b.inclusive) - Math.abs(a.inclusive));
  if (ranked.length === 0) return [];
  const rows = ranked.slice(0, MOST_CALLS)
                   .map(([func, cost]) => functionRow(costs.profile, func, [costCell(costs, cost.inclusive, whole)]));
  const count = ranked.length > MOST_CALLS ? `the top ${MOST_CALLS} of ${ranked.length}` : ranked.length;
  return [element("h3", "", `${heading} (${count})`), element("div", "calls", element("table", "", ...rows))];
}

/**
 * @param {Costs} costs
 * @param {SourceFile} file
 * @param {number[]} lines
 * @param {Map<number, Cost>} byLine
 */
function sourceListing(costs, file, lines, byLine) {
  const whole = [...byLine.values()].reduce((most, cost) => Math.max(most, Math.abs(cost.inclusive)), 1);
  const table = element("table", "source", element("tr", "", ...["self", "inclusive"].map(text => element("th", "cost", text))));
  lines.forEach((line, i) => {
    if (i > 0 && file.lines && lines[i - 1] + 1 !== line) {
      table.append(element("tr", "", element("td", ""), element("td", ""), element("td", "line", "\u22ee")));
    }
    const {self, inclusive} = byLine.get(line) ?? {self: 0, inclusive: 0};
    table.append(element("tr", "", costCell(costs, self, whole), costCell(costs, inclusive, whole),
                         element("td", "line", String(line)), element("td", "", file.lines?.[line] ?? "")));
  });
  return [element("h3", "", file.path + (file.remark ? ` (${file.remark})` : "")), table];
}

/**
 * @param {Costs} costs
 * @param {number} func -1 for none.
 */
function showDetails(costs, func) {
  const {profile} = costs;
  const panel = byId("details");
  panel.scrollTop = 0;
  if (func < 0) return panel.replaceChildren(element("p", "remark", "No function has a cost here."));

  const {callers, callees, places} = costs.breakDown(func);
  const [self, inclusive] = [costs.functionSelf[func], costs.functionInclusive[func]];
  const object = profile.objectOf(func);
  panel.replaceChildren(
      element("h2", "", profile.nameOf(func)),
      element("p", "remark", `self ${describeCost(costs, self)}, inclusive ${describeCost(costs, inclusive)}`,
              object && `, in ${object}`),
      ...callList(costs, "Callers", callers, Math.abs(inclusive) || costs.reference),
      ...callList(costs, "Callees", callees, Math.abs(inclusive) || costs.reference));

  /** @type {Map<number, Map<number, Cost>>} */
  const byFile = new Map();
  for (const [place, cost] of places) {
    const {file, line} = profile.places[place];
    byFile.set(file, (byFile.get(file) ?? new Map()).set(line, cost));
  }
  for (const [id, byLine] of byFile) {
    const file = profile.description.files[id];
    const lines = profile.description.functions[func][3]?.[id] ?? [...byLine.keys()].sort((a, b) => a - b);
    if (file) panel.append(...sourceListing(costs, file, lines, byLine));
  }
  const unplaced = byFile.get(-1)?.get(0)?.self;
  const reason = profile.description.baseTitle ? " Different builds are compared by function." : "";
  if (byFile.has(-1) && byFile.size === 1) {
    panel.append(element("h3", "", "Source"), element("p", "remark", "No source lines are known." + reason));
  } else if (unplaced) {
    panel.append(element("p", "remark", `${describeCost(costs, unplaced)} of the self cost is on no known line.`));
  }
}
