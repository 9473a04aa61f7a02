// The page's entry point. It computes costs and selections from the current state, and passes them to the
// views.

/**
 * @param {Profile} profile
 * @param {string} text A pattern on each line.
 * @returns {Uint8Array | null} The places that match any of them.
 */
function placesMatching(profile, text) {
  if (!text) return null;
  return text.split("\n").map(pattern => matchPattern(profile, pattern).places)
      .reduce((all, more) => all.map((flag, place) => flag | more[place]));
}

/** @param {Profile} profile */
function start(profile) {
  const {description, samples} = profile;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const store = new Store(render);
  const controls = new Controls(profile, store);
  const table = new FunctionTable(profile, key => store.change({sort: store.state.sort === key ? `-${key}` : key}));
  const flame = new FlameGraph(profile, store);
  const chart = new TimeChart(profile, store);
  const timeline = new Timeline(profile, store);

  const threadsOf = memoized(parseIndexes);
  const [rangeOf, windowOf] = [memoized(parseRange), memoized(parseRange)];
  const paletteOf = memoized((/** @type {boolean} */ isDark) => new Palette(profile, isDark));
  const stacksOf = memoized((/** @type {string[]} */ ...texts) => {
    const [focus, ignore, hide] = texts.slice(1).map(text => placesMatching(profile, text));
    return profile.tree.filtered({focus, ignore, hide, collapses: texts[0] !== ""});
  });
  /** @type {(stacks: StackTree, value: number, threads: number[] | null, range: TimeRange | null) => Costs} */
  const costsOf = memoized((stacks, value, threads, range) => new Costs(profile, stacks, value, {threads, range}));
  /** @type {(costs: Costs, isInverted: boolean) => FlameTree} */
  const flameTreeOf = memoized((costs, isInverted) => new FlameTree(costs, isInverted));
  /** @type {(stacks: StackTree) => ActivityView | null} */
  const activityOf = memoized(stacks => samples instanceof TimedSamples ? new ActivityView(samples, stacks) : null);
  /** @type {(stacks: StackTree, func: number, matches: Matches | null) => Uint8Array | null} */
  const marksOf = memoized((stacks, func, matches) => {
    const places = func >= 0 ? Uint8Array.from(profile.places, place => Number(place.func === func)) : matches?.places;
    return places ? stacks.stacksWith(places) : null;
  });
  const matchesOf = memoized(matchPattern);
  const fillTable = memoized(table.fill.bind(table));
  const fillDetails = memoized(showDetails);
  const fillFilters = memoized(showFilters);

  /**
   * @param {State} state
   * @param {boolean} [isPreview] Laying out rows takes time, so a drag gets only as many as can be in sight.
   */
  function render(state, isPreview) {
    const rowCount = isPreview ? Math.ceil(innerHeight / 2 / ROW_HEIGHT) : ROWS_AT_ONCE;
    const isDark = state.theme ? state.theme === "dark" : prefersDark.matches;
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    const palette = paletteOf(isDark);
    const named = description.values.findIndex(({name}) => name === state.value);
    const value = named < 0 ? description.value : named;
    const selection = {threads: threadsOf(state.thread, description.threads.length), range: rangeOf(state.time, description.timeline)};
    const window = windowOf(state.window, description.timeline) ?? description.timeline;
    const view = Object.entries(VIEWS).some(([id, name]) => name === state.view && !byId(id).hidden) ? state.view : "";
    const showsChart = view === "chart" || view === "processes";
    controls.show(state, value, selection, view);
    fillFilters(store, state.focus, state.ignore, state.hide);
    byId("flame").hidden = showsChart;
    byId("chart").hidden = !showsChart;

    const stacks = stacksOf(state.collapse, state.focus, state.ignore, state.hide);
    const costs = costsOf(stacks, value, selection.threads, selection.range);
    const matches = state.search ? matchesOf(profile, state.search) : null;
    showFigures(costs);
    fillTable(costs, matches, state.sort, rowCount);
    showMatched(costs, matches, table.functions.length);
    const chosen = parseIndex(state.function, description.functions.length);
    const selected = chosen >= 0 ? chosen : table.functions[0] ?? -1;

    const activity = activityOf(stacks);
    if (activity && window) {
      const marks = marksOf(stacks, chosen, matches);
      byId("key-mark").hidden = !marks;
      byId("mark-name").textContent = chosen >= 0 ? profile.labels[chosen] : "matches";
      timeline.show({activity, window, selection, marks, palette});
    }
    table.mark(selected);
    fillDetails(costs, selected, state.pane, 2 * rowCount);
    if (activity && window && showsChart) {
      const range = selection.range ?? window;
      chart.show({activity, range, threads: selection.threads, showsProcesses: view === "processes", selected, matches, palette});
    } else {
      const tree = flameTreeOf(costs, view === "inverted");
      const zoom = tree.find(state.zoom);
      // A search whose matches all lie outside the zoom shows the whole graph.
      const leavesZoom = matches !== null && table.functions.length > 0 && !tree.leadsToMatch(zoom, matches) && chosen < 0;
      flame.show({tree, zoom: leavesZoom ? tree.root : zoom, part: leavesZoom ? "" : state.part, selected, matches, palette});
    }
  }

  showTitle(profile);
  prefersDark.addEventListener("change", () => render(store.state));
  render(store.state);
}

Profile.load().then(start).catch(error => {
  byId("status").textContent = `This page cannot be shown: ${error}`;
  throw error;
});
