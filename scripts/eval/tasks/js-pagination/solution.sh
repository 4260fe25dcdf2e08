cat > paginate.mjs <<'END'
export function paginate(items, page, size) {
  const pageCount = Math.max(1, Math.ceil(items.length / size));
  const start = (page - 1) * size;
  return { items: items.slice(start, start + size), pageCount, hasNext: page < pageCount };
}
END
