node --input-type=module <<'END'
import assert from "node:assert/strict";
import { cached } from "./cache.mjs";

let loads = 0;
const get = cached(async (key) => {
  if (++loads === 1) throw new Error("down");
  return key.toUpperCase();
});
await assert.rejects(get("a"), /down/);
assert.deepEqual(await Promise.all([get("a"), get("a"), get("b")]), ["A", "A", "B"]);
assert.equal(await get("a"), "A");
assert.equal(loads, 3);
END
