// How a loop trades resolution for speed. It needs no page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Pace } from "../../web/ui/pace.js";

/** The tiers after each of these: a wait in ms, or the end of a round. */
function tiersAfter(...events) {
  const pace = new Pace();
  return events.map((event) => {
    if (event === "round") pace.noteRound();
    else pace.noteWait(event);
    return pace.coarser;
  });
}

test("short waits in each round leave a loop sharp", () => {
  assert.deepEqual(tiersAfter(400, "round", 400, "round", 400), [0, 0, 0, 0, 0]);
});

test("a slow link makes it coarser, twice at the most, and each round is sharper than the last", () => {
  assert.deepEqual(tiersAfter(700, 700, 700, 9000, "round", 9000, "round", 9000), [1, 1, 2, 2, 1, 1, 0, 0]);
});
