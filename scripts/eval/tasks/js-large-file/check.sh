node --input-type=module <<'END'
import assert from "node:assert/strict";
import { rates } from "./rates.mjs";

const rateOf = (zone) => ({ zone, base: 40, surcharge: zone === 1873 ? 12 : 5 });
assert.deepEqual(rates, Array.from({ length: 2500 }, (_, index) => rateOf(index + 1)));
END
