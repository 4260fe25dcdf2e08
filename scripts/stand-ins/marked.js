// marked compiles all its patterns as it loads. The screen needs it only once there is a reply, and
// few extensions ever do.
const real = () => require("marked").Marked;

function placeholder() {}

export const Marked = new Proxy(placeholder, {
  construct: (_, extensions, subclass) => Reflect.construct(real(), extensions, subclass),
  get: (_, name) => real()[name],
});
