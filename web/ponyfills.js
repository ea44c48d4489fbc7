// What the least browsers lack. The bundler puts each in place of its name, so a host's globals stay as they are.

/** @param {AbortSignal[]} signals */
function any(signals) {
  const joined = new AbortController();
  for (const signal of signals) {
    if (signal.aborted) joined.abort(signal.reason);
    signal.addEventListener("abort", () => joined.abort(signal.reason), { signal: joined.signal });
  }
  return joined.signal;
}

/** @param {string} url @param {string} [base] */
function canParse(url, base) {
  try {
    return !!new URL(url, base);
  } catch {
    return false;
  }
}

export { any as "AbortSignal.any", canParse as "URL.canParse" };
