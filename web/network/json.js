// Limits on JSON and messages from outside, which are checked before anything is built from them.

const MOST_DEPTH = 64;
/** GeoJSON of the most points that are drawn has 2 million, with heights. */
const MOST_VALUES = 5_000_000;
const MOST_LETTERS = 64 << 20;

/** @param {number} depth @param {number} values */
function check(depth, values) {
  if (depth > MOST_DEPTH) throw new Error(`it is nested more than ${MOST_DEPTH} deep`);
  if (values > MOST_VALUES) throw new Error(`it has over ${MOST_VALUES} values`);
}

/** `JSON.parse` takes a gigabyte for 64 MB of brackets. @param {string} json */
export function parseJson(json) {
  let [depth, values, isInString] = [0, 0, false];
  for (let at = 0; at < json.length; at++) {
    const sign = json[at];
    if (sign === '"') isInString = !isInString;
    else if (sign === "\\") at++;
    else if (isInString) continue;
    else if (sign === "[" || sign === "{") check(++depth, ++values);
    else if (sign === "]" || sign === "}") depth--;
    else if (sign === ",") check(depth, ++values);
  }
  return JSON.parse(json);
}

/** A small message can hold cycles, and parts that count each time that they are referred to. @param {unknown} message */
export function checkMessage(message) {
  let [values, letters] = [0, 0];
  /** @param {unknown} value @param {number} depth */
  function visit(value, depth) {
    if (typeof value === "string") letters += value.length;
    if (letters > MOST_LETTERS) throw new Error(`it has over ${MOST_LETTERS >> 20} MB of text`);
    if (!value || typeof value !== "object") return;
    if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype)
      throw new Error("it may hold only what JSON can");
    const parts = Array.isArray(value) ? value : Object.entries(value).flat();
    values += parts.length;
    check(depth, values);
    for (const part of parts) visit(part, depth + 1);
  }
  visit(message, 0);
}
