// Handles the page's buttons, input fields and keyboard shortcuts, and turns them into changes of the state.

/** The values of the state's `view`, by the id of their button. */
const VIEWS = {"view-flame": "", "invert": "inverted", "view-chart": "chart", "view-processes": "processes"};

class Controls {
  /**
   * @param {Profile} profile
   * @param {Store} store
   */
  constructor(profile, store) {
    this.profile = profile;
    this.store = store;
    this.value = /** @type {HTMLSelectElement} */ (byId("value"));
    this.thread = /** @type {HTMLSelectElement} */ (byId("thread"));
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    this.time = /** @type {HTMLInputElement} */ (byId("time"));
    /** Stands for threads that were picked one by one. */
    this.someThreads = Object.assign(new Option("", "some"), {hidden: true});
    this.fillChoosers();
    this.listenToFields();
    this.listenToCommands();
  }

  fillChoosers() {
    const {profile, profile: {description: {values, threads, processes, timeline}}} = this;
    for (const {name} of values) this.value.add(new Option(name, name));
    this.thread.append(new Option(`all (${threads.length})`, ""), this.someThreads);
    for (const {label, threads: members, isHeading, process} of trackRowsOf(profile)) {
      const indent = process || processes.length === 1 ? "" : "\u2003";
      this.thread.add(new Option(isHeading ? `${label}, all threads` : indent + label, formatIndexes(members)));
    }
    byId("thread-label").hidden = threads.length < 2;
    for (const id of ["time-controls", "timeline", "view-chart"]) byId(id).hidden = !timeline || threads.length === 0;
    byId("view-processes").hidden = !timeline || processes.filter(({pid}) => pid).length < 2;
    const kinds = profile.samples instanceof TimedSamples ? profile.samples.kinds : [];
    for (const [name, activity] of Object.entries(Activity)) {
      if (activity !== Activity.none) byId(`key-${name}`).hidden = !kinds.some(kind => kind.activity === activity);
    }
  }

  listenToFields() {
    const {store, value, thread, search, time} = this;
    value.addEventListener("change", () => store.change({value: value.value}));
    thread.addEventListener("change", () => store.change({thread: thread.value}));
    search.addEventListener("input", () => store.change({search: search.value, function: ""}, "search"));
    search.addEventListener("blur", () => store.gesture = null);
    time.addEventListener("change", () => {
      const isValid = time.value === "" || parseRange(time.value, this.profile.description.timeline) !== null;
      time.setCustomValidity(isValid ? "" : "Give rising seconds within the recording, such as 1.5:3, 2: or :10.");
      if (time.reportValidity()) store.change({time: time.value});
    });
    document.addEventListener("click", ({target}) => {
      const row = target instanceof Element ? target.closest("tr.function") : null;
      if (!(row instanceof HTMLElement)) return;
      store.change({function: row.dataset.function});
      if (!row.isConnected) byId("details").focus();
    });
  }

  /**
   * A new focus replaces the old one. The other filters add up.
   * @param {"focus" | "ignore" | "hide"} key
   * @param {boolean} ofSearch Whether it applies to what was searched for, and not to the selected function.
   */
  filter(key, ofSearch) {
    const {state} = this.store;
    const func = Number(byId("details").dataset.function);
    if (!ofSearch && func < 0) return;
    const pattern = ofSearch ? state.search : this.profile.nameOf(func);
    const patterns = key === "focus" ? [pattern] : [...new Set([...state[key].split("\n"), pattern])];
    const selection = ofSearch ? {search: ""} : key === "focus" ? {} : {function: ""};
    this.store.change({[key]: patterns.filter(Boolean).join("\n"), ...selection, zoom: "", part: ""});
  }

  /** Undoes the innermost of the zoom, the search and the selections of time and threads. */
  stepOut() {
    const {state} = this.store;
    const key = ["part", "zoom", "search", "time", "window", "thread"].find(name => Reflect.get(state, name));
    if (key) this.store.change({[key]: ""});
  }

  listenToCommands() {
    const {store} = this;
    const show = (/** @type {string} */ view) => store.change({view, zoom: "", part: ""});
    const toggle = (/** @type {string} */ view) => show(store.state.view === view ? "" : view);
    /** @type {[string, string, () => void][]} The id of a button, its key, and what both do. */
    const commands = [
      ["view-flame", "", () => show("")],
      ["invert", "i", () => toggle("inverted")],
      ["view-chart", "c", () => toggle("chart")],
      ["view-processes", "p", () => toggle("processes")],
      ["collapse", "r", () => store.change({collapse: store.state.collapse ? "" : "1", zoom: "", part: ""})],
      ["reset", "", () => store.change({zoom: "", part: ""})],
      ["zoom-time", "z", () => store.state.time && store.change({window: store.state.time})],
      ["all-time", "", () => store.change({time: "", window: ""})],
      ["focus", "f", () => this.filter("focus", false)],
      ["ignore", "x", () => this.filter("ignore", false)],
      ["hide", "h", () => this.filter("hide", false)],
      ["focus-matches", "", () => this.filter("focus", true)],
      ["hide-matches", "", () => this.filter("hide", true)],
      ["show-source", "", () => store.change({pane: ""})],
      ["show-calls", "", () => store.change({pane: "calls"})],
      ["theme", "t", () => store.setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark")],
      ["search", "/", () => this.search.focus()],
    ];
    for (const [id, , run] of commands) byId(id).addEventListener("click", run);

    document.addEventListener("keydown", event => {
      const {target, key} = event;
      if (event.ctrlKey || event.metaKey || event.altKey || target instanceof HTMLSelectElement) return;
      const row = target instanceof Element ? target.closest("tr.function") : null;
      const neighbour = key === "ArrowDown" ? row?.nextElementSibling : key === "ArrowUp" ? row?.previousElementSibling : null;
      const run = target instanceof HTMLInputElement ? key === "Escape" && (() => target.blur()) :
                  neighbour ? () => neighbour.querySelector("button")?.focus() :
                  key === "Escape" ? () => this.stepOut() :
                  commands.find(([id, shortcut]) => shortcut === key && !byId(id).hidden)?.[2];
      if (!run) return;
      event.preventDefault();
      run();
    });
  }

  /**
   * @param {State} state
   * @param {number} value
   * @param {SampleSelection} selection
   * @param {string} view
   */
  show(state, value, {threads, range}, view) {
    this.value.selectedIndex = value;
    this.thread.value = formatIndexes(threads ?? []);
    if (this.thread.selectedIndex < 0) {
      Object.assign(this.someThreads, {text: formatCount(threads?.length ?? 0, "thread"), selected: true});
    }
    this.search.value = state.search;
    this.time.value = range ? state.time : "";
    this.time.setCustomValidity("");
    for (const [id, name] of Object.entries(VIEWS)) setPressed(id, name === view);
    setPressed("collapse", state.collapse !== "");
    byId("zoom-time").toggleAttribute("disabled", !range || state.time === state.window);
    byId("all-time").toggleAttribute("disabled", !range && !state.window);
    byId("reset").toggleAttribute("disabled", !state.zoom && !state.part);
  }
}
