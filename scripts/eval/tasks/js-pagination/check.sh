node --input-type=module <<'END'
import assert from "node:assert/strict";
import { paginate } from "./paginate.mjs";

const five = [1, 2, 3, 4, 5];
assert.deepEqual(paginate(five, 1, 2), { items: [1, 2], pageCount: 3, hasNext: true });
assert.deepEqual(paginate(five, 3, 2), { items: [5], pageCount: 3, hasNext: false });
assert.deepEqual(paginate(five, 1, 5), { items: five, pageCount: 1, hasNext: false });
assert.deepEqual(paginate([], 1, 2), { items: [], pageCount: 1, hasNext: false });
END
