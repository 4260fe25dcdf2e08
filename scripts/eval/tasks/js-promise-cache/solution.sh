cat > cache.mjs <<'END'
export function cached(load) {
  const loads = new Map();
  return async (key) => {
    if (!loads.has(key)) {
      loads.set(key, Promise.resolve(load(key)));
      loads.get(key).catch(() => loads.delete(key));
    }
    return loads.get(key);
  };
}
END
