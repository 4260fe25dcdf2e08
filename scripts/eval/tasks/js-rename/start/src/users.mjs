const USERS = new Map([[1, { name: "Ada", roles: ["admin"] }]]);

export function fetchUser(id) {
  return USERS.get(id);
}

export function fetchUserRoles(id) {
  return fetchUser(id)?.roles ?? [];
}
