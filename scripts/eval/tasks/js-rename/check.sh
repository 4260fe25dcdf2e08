node --input-type=module <<'END'
import assert from "node:assert/strict";
import { profile } from "./src/pages/profile.mjs";
import { team } from "./src/pages/team.mjs";
import * as users from "./src/users.mjs";
import * as vendor from "./vendor/directory.mjs";

assert.deepEqual(Object.keys(users), ["fetchUserRoles", "loadUser"]);
assert.deepEqual(Object.keys(vendor), ["fetchUser"]);
assert.deepEqual([profile(1), profile(2), team([1, 2]).length], ["Ada (admin)", "Nobody", 1]);
END
