// Lets a render skip the steps whose inputs have not changed.

/**
 * Returns the last result again, as long as the inputs are the same.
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
