import { fetchUser, fetchUserRoles } from "../users.mjs";

export function profile(id) {
  if (!fetchUser(id)) return "Nobody";
  return `${fetchUser(id).name} (${fetchUserRoles(id)})`;
}
