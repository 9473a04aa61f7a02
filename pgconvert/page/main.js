// Connects the controls to the state, and the state to the views.

/**
 * Gives the last result again, as long as the inputs are the same.
 * @template {unknown[]} Inputs
 * @template Result
 * @param {(...inputs: Inputs) => Result} compute
 * @returns {(...inputs: Inputs) => Result}
 */
function memoized(compute) {
  /** @type {{inputs: Inputs, result: Result} | undefined} */
  let last;
  return (...inputs) => {
    if (!last || last.inputs.some((input, i) => input !== inputs[i])) last = {inputs, result: compute(...inputs)};
    return last.result;
  };
}

/**
 * Searches for the literal text first, since names are full of brackets, and then for a regular expression.
 * @param {Profile} profile
 * @param {string} search
 */
function findMatches({description: {functions}}, search) {
  if (!search) return null;
  const flags = search === search.toLowerCase() ? "i" : "";
  /** @param {RegExp} pattern */
  const match = pattern => Uint8Array.from(functions, ([name]) => Number(pattern.test(name)));
  const literal = match(new RegExp(search.replace(/[^\w\s]/g, "\\$&"), flags));
  try {
    return literal.includes(1) ? literal : match(new RegExp(search, flags));
  } catch {
    return literal;
  }
}

/** @param {Costs} costs */
function showFigures(costs) {
  const {figures, baseTitle} = costs.profile.description;
  const total = costs.inclusive[0];
  const totals = baseTitle && costs.isSigned ? [
    {label: "before", text: formatSize(costs.before, costs.unit), isBad: false},
    {label: "after", text: formatSize(costs.before + total, costs.unit), isBad: false},
    {label: "change", text: describeCost(costs, total), isBad: total > 0},
  ] : [{label: "total", text: total === costs.reference ? formatSize(total, costs.unit) : describeCost(costs, total), isBad: false}];
  byId("figures").replaceChildren(...[...totals, ...figures].map(
      ({label, text, isBad}) => element("div", "", element("dt", "", label), element("dd", isBad ? "bad" : "", text))));
  byId("legend").hidden = !costs.isSigned;
}

/** @param {Profile} profile */
function start(profile) {
  const {description} = profile;
  const [valueChooser, threadChooser] = ["value", "thread"].map(id => /** @type {HTMLSelectElement} */ (byId(id)));
  const searchField = /** @type {HTMLInputElement} */ (byId("search"));
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  let state = readState();
  const isDark = () => state.theme ? state.theme === "dark" : prefersDark.matches;

  /** @type {(changes: Partial<State>, isStep?: boolean) => void} */
  const change = (changes, isStep = true) => {
    writeState(state = {...state, ...changes}, isStep);
    render();
  };
  const table = new FunctionTable(profile, key => change({sort: state.sort === key ? `-${key}` : key}));
  const flame = new FlameGraph(profile, (box, zooms) => change({
    function: box.parent ? String(box.func) : state.function,
    zoom: zooms ? box.path().map(step => step.func).join(".") : state.zoom,
  }, zooms));

  const costsOf = memoized((/** @type {number} */ value, /** @type {number} */ thread) => new Costs(profile, value, thread));
  const treeOf = memoized((/** @type {Costs} */ costs, /** @type {boolean} */ inverted) => new FlameTree(costs, inverted));
  const matchesOf = memoized(findMatches);
  const fillTable = memoized(table.fill.bind(table));
  const fillDetails = memoized(showDetails);

  function render() {
    const named = description.values.findIndex(({name}) => name === state.value);
    const value = valueChooser.selectedIndex = named < 0 ? description.value : named;
    const thread = parseIndex(state.thread, description.threads.length);
    threadChooser.value = thread < 0 ? "" : String(thread);
    searchField.value = state.search;
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    byId("invert").setAttribute("aria-pressed", String(state.inverted !== ""));

    const costs = costsOf(value, thread);
    const matches = matchesOf(profile, state.search);
    showFigures(costs);
    fillTable(costs, matches, state.sort);
    const count = table.functions.length;
    byId("matched").textContent = !matches ? "" : count === 0 ? "no match" :
        `${describeCost(costs, costs.inclusiveOf(matches))} in ${formatSize(count, "")} function${count === 1 ? "" : "s"}`;
    const chosen = parseIndex(state.function, description.functions.length);
    const selected = chosen >= 0 ? chosen : table.functions[0] ?? -1;
    table.mark(selected);
    fillDetails(costs, selected);
    const tree = treeOf(costs, state.inverted !== "");
    const zoom = tree.find(state.zoom);
    byId("reset").toggleAttribute("disabled", zoom === tree.root);
    flame.show({tree, zoom, selected, matches, isDark: isDark()});
  }

  document.title = byId("title").textContent = byId("title").title =
      description.title + (description.baseTitle && ` compared with ${description.baseTitle}`);
  byId("notes").append(...description.notes.map(note => element("li", "", note)));
  for (const {name} of description.values) valueChooser.add(new Option(name, name));
  const counts = description.threads.map(() => 0);
  profile.sampleThread.forEach((thread, sample) => {
    counts[thread] += 1 + Math.abs(profile.sampleValues[sample * description.values.length + description.value]);
  });
  const threads = [...counts.keys()].filter(thread => counts[thread] > 0).sort((a, b) => counts[b] - counts[a]);
  threadChooser.add(new Option(`all (${threads.length})`, ""));
  for (const thread of threads) threadChooser.add(new Option(description.threads[thread], String(thread)));
  byId("thread-label").hidden = threads.every(thread => description.threads[thread] === "unknown");

  /** @type {[string, string, () => void][]} The id of a control, its key, and what both do. */
  const commands = [
    ["invert", "i", () => change({inverted: state.inverted ? "" : "1", zoom: ""})],
    ["reset", "Escape", () => change({zoom: ""})],
    ["theme", "t", () => change({theme: isDark() ? "light" : "dark"}, false)],
    ["search", "/", () => searchField.focus()],
  ];
  for (const [id, , run] of commands) byId(id).addEventListener("click", run);
  document.addEventListener("keydown", event => {
    const {target, key} = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target === searchField || target instanceof HTMLSelectElement) return;
    const row = target instanceof Element ? target.closest("tr.function") : null;
    const neighbour = key === "ArrowDown" ? row?.nextElementSibling : key === "ArrowUp" ? row?.previousElementSibling : null;
    const run = neighbour ? () => neighbour.querySelector("button")?.focus() : commands.find(command => command[1] === key)?.[2];
    if (!run) return;
    event.preventDefault();
    run();
  });
  document.addEventListener("click", ({target}) => {
    const row = target instanceof Element ? target.closest("tr.function") : null;
    if (!(row instanceof HTMLElement)) return;
    change({function: row.dataset.function});
    if (!row.isConnected) byId("details").focus();
  });
  valueChooser.addEventListener("change", () => change({value: valueChooser.value}));
  threadChooser.addEventListener("change", () => change({thread: threadChooser.value}));
  searchField.addEventListener("input", () => change({search: searchField.value}, false));
  prefersDark.addEventListener("change", render);
  addEventListener("hashchange", () => {
    state = readState();
    render();
  });
  render();
}

Profile.load().then(start).catch(error => {
  byId("status").textContent = `This page cannot be shown: ${error}`;
  throw error;
});
