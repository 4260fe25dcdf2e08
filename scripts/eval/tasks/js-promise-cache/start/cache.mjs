export function cached(load) {
  const values = new Map();
  return async (key) => {
    if (!values.has(key)) values.set(key, await load(key));
    return values.get(key);
  };
}
