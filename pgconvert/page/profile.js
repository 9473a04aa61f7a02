// Reads the profile that is embedded in the page.

/**
 * @typedef {object} SourceFile
 * @property {string} path
 * @property {string} [remark]
 * @property {Record<string, string>} [lines] The text, by line number.
 *
 * @typedef {TimeRange & {name: string, pid: number, command: string, exitStatus: number | null}} ProcessTrack
 * @typedef {TimeRange & {label: string, process: number}} ThreadTrack
 * @typedef {{label: string, text: string, isBad?: boolean}} Figure
 * @typedef {{total: number, self: number[], inclusive: number[]}} Margins Of error, for the total and by function.
 *
 * @typedef {object} Description
 * @property {string} title
 * @property {string} baseTitle Empty unless it is a comparison.
 * @property {Figure[]} figures
 * @property {{name: string, unit: string, reference: number, margins: Margins | null}[]} values The reference is the
 *     total before filtering.
 * @property {number} value The index of the value to show first.
 * @property {number} countValue The index of the value that counts samples, or -1.
 * @property {boolean} isFiltered Whether pgconvert's filters were used.
 * @property {string[]} warnings What pgconvert warned of.
 * @property {string[]} notes What limits the recording or the comparison.
 * @property {number[]} pseudoFunctions Those that stand for something other than a function, such as [kernel].
 * @property {(TimeRange & {interval: number, hasCpuTime: boolean}) | null} timeline Null if samples have no times.
 * @property {ProcessTrack[]} processes
 * @property {ThreadTrack[]} threads Ordered by process.
 * @property {string[]} objects Paths.
 * @property {[string, number, string, string, Record<string, number[]>?][]} functions Name, object, short name if it
 *     differs, the suffix with which both end to make them unique, and the lines to show by file.
 * @property {SourceFile[]} files
 */

class Profile {
  /**
   * @param {Description} description
   * @param {VarintReader} reader The places and the nodes, each after their count, and then the samples.
   */
  constructor(description, reader) {
    this.description = description;
    this.pseudoFunctions = new Set(description.pseudoFunctions);
    this.labels = labelsOf(description.functions);
    /** @type {Place[]} */
    this.places = Array.from({length: reader.next()}, () => ({func: reader.next(), file: reader.next() - 1, line: reader.next()}));

    const count = reader.next();
    const [parent, place] = [new Uint32Array(count), new Uint32Array(count)];
    for (let node = 1; node < count; ++node) {
      parent[node] = node - reader.next();
      place[node] = reader.next();
    }
    this.tree = new StackTree(this.places, parent, place, null);

    const Samples = description.timeline ? TimedSamples : SummedSamples;
    this.samples = new Samples(reader, description, count);
    /** The samples from before pgconvert's filters. They have no stacks. */
    this.unfiltered = description.isFiltered ? new Samples(reader, description, 1) : null;

    /** @type {number[][]} The threads of each process. */
    this.threadsOf = description.processes.map(() => []);
    description.threads.forEach(({process}, thread) => this.threadsOf[process].push(thread));
  }

  /** @param {number} func */
  nameOf(func) {
    return func < 0 ? "all" : this.description.functions[func][0];
  }

  /** @param {number} func */
  objectOf(func) {
    return func < 0 ? "" : baseName(this.description.objects[this.description.functions[func][1]]);
  }

  /** @param {number} process */
  processLabelOf(process) {
    const {name, pid} = this.description.processes[process];
    return `${name || "unknown process"}${pid ? ` (${pid})` : ""}`;
  }

  static async load() {
    const text = atob(byId("stacks").textContent ?? "");
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; ++i) packed[i] = text.charCodeAt(i);
    // Older releases of TypeScript do not declare DecompressionStream.
    const Unpacker = /** @type {new (format: string) => TransformStream} */ (Reflect.get(window, "DecompressionStream"));
    const bytes = new Response(new Response(packed).body?.pipeThrough(new Unpacker("gzip"))).arrayBuffer();
    return new Profile(JSON.parse(byId("description").textContent ?? ""), new VarintReader(new Uint8Array(await bytes)));
  }
}
