// marked compiles all its patterns as it loads. The screen needs it only once there is a reply.
export function Marked(...extensions) {
  return new (require("marked").Marked)(...extensions);
}
