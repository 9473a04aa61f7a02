// The labels of functions, and the patterns that find them.

const LONGEST_FULL_LABEL = 48;
const LONGEST_DIFFERENCE = 28;

/**
 * @typedef {object} Matches
 * @property {Uint8Array} places
 * @property {Uint8Array} functions Those with a matching place.
 */

/** @param {string} path */
function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {string} name */
function withoutAnonymousScopes(name) {
  return name.replaceAll("(anonymous namespace)::", "");
}

/**
 * The words from the first one in which a name differs from both of the others.
 * @param {string} name
 * @param {string[]} others
 */
function differenceOf(name, others) {
  let start = 0;
  for (const other of others) {
    while (start < name.length && other.startsWith(name.slice(0, start + 1))) ++start;
  }
  while (start > 0 && /\w/.test(name[start - 1])) --start;
  const rest = name.slice(start);
  return "…" + (rest.length > LONGEST_DIFFERENCE ? rest.slice(0, LONGEST_DIFFERENCE) + "…" : rest);
}

/**
 * A long name loses its template arguments and parameters. Those that then look alike get back a part that differs.
 * @param {Description["functions"]} functions
 * @returns {string[]} No two are equal.
 */
function labelsOf(functions) {
  const labels = functions.map(([name, , brief]) => withoutAnonymousScopes(name.length > LONGEST_FULL_LABEL && brief || name));
  const findAlike = () => {
    /** @type {Map<string, number[]>} */
    const groups = new Map();
    labels.forEach((label, func) => groups.get(label)?.push(func) ?? groups.set(label, [func]));
    return [...groups].flatMap(([label, group]) => label && group.length > 1 ? [group] : []);
  };
  for (const group of findAlike()) {
    const names = group.sort((a, b) => functions[a][0] < functions[b][0] ? -1 : 1).map(func => functions[func][0]);
    group.forEach((func, i) => labels[func] += ` [${differenceOf(names[i], [names[i - 1] ?? "", names[i + 1] ?? ""])}]`);
  }
  for (const group of findAlike()) group.slice(1).forEach((func, i) => labels[func] += ` [#${i + 2}]`);
  return labels;
}

/**
 * Gives the kind of a wait, and the innermost function that seems to be the program's own.
 * @param {Profile} profile
 * @param {number[]} stack Innermost first.
 */
function describePlaceOfWait(profile, stack) {
  const isLibrary = (/** @type {number} */ func) => profile.pseudoFunctions.has(func) ||
      /^(\[|vmlinu|ld-|lib(c|c\+\+|stdc\+\+|pthread)[.-]|$)/.test(profile.objectOf(func)) || /^<?(_|(std|core)::)/.test(profile.labels[func]);
  const own = stack.find(func => !isLibrary(func));
  const kind = profile.pseudoFunctions.has(stack[0]) ? profile.labels[stack[0]] : "";
  return (kind + (own === undefined ? "" : ` in ${profile.labels[own]}`)).trim();
}

/**
 * Matches as --focus does. A text that is exactly a function's name, a file or an object means only that, and any other
 * is a regular expression. If that finds nothing, the text is looked for as it is, and then ignoring case.
 * @param {Profile} profile
 * @param {string} text
 * @returns {Matches}
 */
function matchPattern(profile, text) {
  const {description: {functions, files, objects}, labels, places} = profile;
  /** @typedef {((name: string) => boolean) | null} Test */
  /** @type {(text: string, flags?: string) => Test} */
  const search = (pattern, flags = "") => {
    try {
      // In RE2's syntax, a leading (?i) makes the pattern case-insensitive.
      const expression = pattern.startsWith("(?i)") ? new RegExp(pattern.slice(4), "i") : new RegExp(pattern, flags);
      return name => expression.test(name);
    } catch {
      return null;
    }
  };
  const literal = text.replace(/[^\w\s…]/g, "\\$&").replaceAll("…", ".*");
  const isPlainWord = !/[.+*?()[\]{}|^$\\]/.test(text);
  // A part of a name, such as operator+= or f(int), would mean something else as a regular expression.
  const forms = /[+*()[\]]/.test(text) ? [literal, text] : [text, literal];
  const searches = ["", "i"].flatMap(flags => forms.map(form => search(form, flags)));
  /** @type {{name: Test, path: Test, ofLabels?: boolean}[]} */
  const attempts = [
    {name: name => name === text, path: null},
    {name: null, path: isPlainWord ? null : path => path === text || baseName(path) === text},
    {name: name => name === text, path: null, ofLabels: true},
    ...searches.flatMap(test => [{name: test, path: test}, {name: test, path: null, ofLabels: true}]),
  ];
  const matches = {places: new Uint8Array(places.length), functions: new Uint8Array(functions.length)};
  for (const {name: testName, path: testPath, ofLabels} of attempts) {
    const isNamed = functions.map(([name, , brief, suffix], func) => {
      if (!testName || !name) return false;
      if (ofLabels) return testName(labels[func]);
      return [name, brief].some(form => form && (testName(form) || (suffix && testName(form.slice(0, -suffix.length)))));
    });
    const isFile = files.map(({path}) => testPath?.(path));
    const isObject = objects.map(path => path && testPath?.(path));
    places.forEach(({func, file}, place) => {
      if (isNamed[func] || isFile[file] || isObject[functions[func][1]]) matches.places[place] = matches.functions[func] = 1;
    });
    if (matches.places.includes(1)) break;
  }
  return matches;
}
