// Reads the profile that is embedded in the page.

/**
 * @typedef {object} SourceFile
 * @property {string} path
 * @property {string} remark
 * @property {Record<string, string>} [lines] The text, by line number.
 *
 * @typedef {object} Description
 * @property {string} title
 * @property {string} baseTitle Empty unless it is a comparison.
 * @property {{label: string, text: string, isBad: boolean}[]} figures
 * @property {{name: string, unit: string, reference: number}[]} values The reference is the total before filtering.
 * @property {number} value The index of the value to show first.
 * @property {string[]} notes What limits the recording or the comparison.
 * @property {number[]} pseudoFunctions Those that stand for something other than a function, such as [kernel].
 * @property {string[]} threads
 * @property {string[]} objects
 * @property {[string, number, string, Record<string, number[]>?][]} functions Name, object, short name if it
 *     differs, and the lines to show by file.
 * @property {(SourceFile | null)[]} files
 */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no ${id}`);
  return found;
}

/** The stacks are a tree. Its nodes are numbered in preorder, so node 0 is the root. */
class Profile {
  /**
   * @param {Description} description
   * @param {Uint8Array} bytes Varints: the places, the nodes, then the samples, each after their count.
   */
  constructor(description, bytes) {
    let at = 0;
    const next = () => {
      let number = 0;
      for (let scale = 1; ; scale *= 128) {
        const byte = bytes[at++];
        number += (byte & 127) * scale;
        if (byte < 128) return number;
      }
    };
    this.description = description;
    this.pseudoFunctions = new Set(description.pseudoFunctions);
    /** A place is a line in a function. Its file is -1 if that is unknown. */
    this.places = Array.from({length: next()}, () => ({func: next(), file: next() - 1, line: next()}));

    const count = next();
    this.parent = new Uint32Array(count);
    this.place = new Uint32Array(count);
    this.func = new Int32Array(count).fill(-1);
    for (let node = 1; node < count; ++node) {
      this.parent[node] = node - next();
      this.place[node] = next();
      this.func[node] = this.places[this.place[node]].func;
    }
    /** The node after each one's subtree. */
    this.end = new Uint32Array(count);
    for (let node = count - 1; node >= 0; --node) {
      this.end[node] ||= node + 1;
      this.end[this.parent[node]] ||= this.end[node];
    }

    const width = description.values.length;
    this.sampleNode = new Uint32Array(next());
    this.sampleThread = new Uint32Array(this.sampleNode.length);
    this.sampleValues = new Float64Array(this.sampleNode.length * width);
    for (let sample = 0, node = 0; sample < this.sampleNode.length; ++sample) {
      this.sampleNode[sample] = node += next();
      this.sampleThread[sample] = next();
      for (let value = 0; value < width; ++value) {
        const isNegative = bytes[at] & 1;
        this.sampleValues[sample * width + value] = Math.floor(next() / 2) * (isNegative ? -1 : 1);
      }
    }
  }

  /** @param {number} func */
  nameOf(func) {
    return func < 0 ? "all" : this.description.functions[func][0];
  }

  /**
   * Without template arguments and parameters.
   * @param {number} func
   */
  briefNameOf(func) {
    return this.description.functions[func]?.[2] || this.nameOf(func);
  }

  /** @param {number} func */
  objectOf(func) {
    return func < 0 ? "" : this.description.objects[this.description.functions[func][1]];
  }

  static async load() {
    const text = atob(byId("stacks").textContent ?? "");
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; ++i) packed[i] = text.charCodeAt(i);
    // Older releases of TypeScript do not declare it.
    const Unpacker = /** @type {new (format: string) => TransformStream} */ (Reflect.get(window, "DecompressionStream"));
    const bytes = new Response(new Response(packed).body?.pipeThrough(new Unpacker("gzip"))).arrayBuffer();
    return new Profile(JSON.parse(byId("description").textContent ?? ""), new Uint8Array(await bytes));
  }
}
