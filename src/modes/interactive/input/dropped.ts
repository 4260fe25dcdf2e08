import { existsSync } from "node:fs";
import querystring from "node:querystring";

const WORD = /'[^']*'|"[^"]*"|(?:\\.|\S)+/g;

function pathOf(word: string): string {
  const address = word.startsWith("file://") && URL.parse(word);
  if (address) return querystring.unescape(address.pathname);
  return /^['"]/.test(word) ? word.slice(1, -1) : word.replace(/\\(.)/g, "$1");
}

/** The files that a paste names, when that is all it holds. Each terminal quotes a dropped file in its own way. */
export function droppedFiles(pasted: string): string[] | undefined {
  const text = pasted.length < 20_000 ? pasted.trim() : "";
  const isFile = (path: string): boolean => path.startsWith("/") && existsSync(path);
  const paths = isFile(text) ? [text] : (text.match(WORD) ?? []).map(pathOf);
  return paths.length > 0 && paths.every(isFile) ? paths : undefined;
}
