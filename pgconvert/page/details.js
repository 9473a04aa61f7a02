// Shows the details of the selected function: its callers, its callees and its source.

/**
 * @param {Costs} costs
 * @param {string} heading
 * @param {Map<number, Cost>} calls
 * @param {number} whole
 * @param {number} mostCalls
 */
function callList(costs, heading, calls, whole, mostCalls) {
  const ranked = [...calls].filter(([, cost]) => cost.inclusive !== 0)
                     .sort(([, a], [, b]) => Math.abs(b.inclusive) - Math.abs(a.inclusive));
  const rows = ranked.slice(0, mostCalls)
                   .map(([func, cost]) => functionRow(costs.profile, func, [costCell(costs, cost.inclusive, whole)]));
  const count = ranked.length > mostCalls ? `the top ${mostCalls} of ${ranked.length}` : ranked.length;
  return element("div", "", element("h3", "", `${heading} (${count})`), element("table", "", ...rows));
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
  // The indentation that all lines share would only push them out of sight.
  const indent = lines.map(line => file.lines?.[line]?.search(/\S/) ?? -1).filter(start => start >= 0)
                     .reduce((least, start) => Math.min(least, start), Infinity);
  lines.forEach((line, i) => {
    if (i > 0 && file.lines && lines[i - 1] + 1 !== line) {
      table.append(element("tr", "", element("td", ""), element("td", ""), element("td", "line", "\u22ee")));
    }
    const {self, inclusive} = byLine.get(line) ?? {self: 0, inclusive: 0};
    const row = element("tr", "", costCell(costs, self, whole), costCell(costs, inclusive, whole),
                        element("td", "line", String(line)), element("td", "", file.lines?.[line]?.slice(indent) ?? ""));
    if (inclusive !== 0) row.dataset.cost = String(Math.abs(inclusive));
    table.append(row);
  });
  return [element("h3", "", file.path + (file.remark ? ` (${file.remark})` : "")), table];
}

/**
 * @param {Costs} costs
 * @param {number} func
 * @param {Map<number, Cost>} places
 */
function sourceOf(costs, func, places) {
  const {description, places: allPlaces} = costs.profile;
  /** @type {Map<number, Map<number, Cost>>} */
  const byFile = new Map();
  let unplaced = 0;
  for (const [place, cost] of places) {
    const {file, line} = allPlaces[place];
    if (file < 0 || line === 0) {
      unplaced += cost.self;
    } else {
      byFile.set(file, (byFile.get(file) ?? new Map()).set(line, cost));
    }
  }
  const parts = [...byFile].flatMap(([id, byLine]) => sourceListing(
      costs, description.files[id], description.functions[func][4]?.[id] ?? [...byLine.keys()].sort((a, b) => a - b), byLine));
  const reason = description.baseTitle ? " Different builds are compared by function." : "";
  if (byFile.size === 0) {
    parts.push(element("p", "remark", "No source lines are known." + reason));
  } else if (unplaced) {
    parts.push(element("p", "remark", `${describeCost(costs, unplaced)} of the self cost is on no known line.`));
  }
  return parts;
}

function revealHottestLine() {
  const pane = byId("source");
  const rows = /** @type {HTMLElement[]} */ ([...pane.querySelectorAll("tr[data-cost]")]);
  const hottest = rows.reduce((best, row) => Number(row.dataset.cost) > Number(best.dataset.cost) ? row : best, rows[0]);
  pane.scrollTop = 0;
  const bottom = hottest ? hottest.getBoundingClientRect().bottom - pane.getBoundingClientRect().top : 0;
  if (bottom > pane.clientHeight - 2 * ROW_HEIGHT) pane.scrollTop = bottom - (pane.clientHeight + ROW_HEIGHT) / 2;
}

/**
 * @param {Costs} costs
 * @param {number} func -1 for none.
 * @param {string} pane The one to show if there is no room for both.
 * @param {number} mostCalls In each list.
 */
function showDetails(costs, func, pane, mostCalls) {
  const {profile} = costs;
  const panel = byId("details");
  panel.dataset.function = String(func);
  const advice = profile.description.values.length > 1 ? " Try another value." : "";
  byId("name").textContent = func < 0 ? `No function has a cost here.${advice}` : profile.labels[func];
  byId("name").title = profile.nameOf(func);
  if (func < 0) return;

  const {callers, callees, places} = costs.breakDown(func);
  const [self, inclusive] = [costs.ofFunction.self[func], costs.ofFunction.inclusive[func]];
  const object = profile.objectOf(func);
  byId("summary").textContent = byId("summary").title =
      `self ${describeCost(costs, self)}, inclusive ${describeCost(costs, inclusive)}${object && `, in ${object}`}`;
  const whole = Math.abs(inclusive) || costs.reference;
  byId("calls").replaceChildren(callList(costs, "Callers", callers, whole, mostCalls),
                                callList(costs, "Callees", callees, whole, mostCalls));
  byId("source").replaceChildren(...sourceOf(costs, func, places));
  const hasSource = byId("source").querySelector("table") !== null;
  panel.dataset.pane = !hasSource ? "both" : pane === "calls" ? "calls" : "source";
  for (const name of ["source", "calls"]) setPressed(`show-${name}`, panel.dataset.pane === name);
  revealHottestLine();
}
