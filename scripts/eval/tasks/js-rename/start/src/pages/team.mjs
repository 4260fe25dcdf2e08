import * as users from "../users.mjs";

export const team = (ids) => ids.map(users.fetchUser).filter(Boolean);
