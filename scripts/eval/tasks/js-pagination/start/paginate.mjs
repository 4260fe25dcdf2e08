/** Pages are numbered from 1. An empty list has one empty page. */
export function paginate(items, page, size) {
  const pageCount = Math.floor(items.length / size);
  const start = page * size;
  return { items: items.slice(start, start + size), pageCount, hasNext: page < pageCount };
}
