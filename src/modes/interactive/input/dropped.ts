import { existsSync } from "node:fs";
import querystring from "node:querystring";

/** A word as a shell reads it: in either kind of quotes, or with backslashes. */
const WORD = /'[^']*'|"[^"]*"|(?:\\.|\S)+/g;
/** A paste of this length is taken for text without a look at the disk. */
const TOO_LONG = 20_000;

function pathOf(word: string): string {
  if (word.startsWith("file://")) {
    const address = URL.parse(word);
    if (address) return querystring.unescape(address.pathname);
  }

  const isQuoted = /^['"]/.test(word);
  if (isQuoted) return word.slice(1, -1);
  return word.replace(/\\(.)/g, "$1");
}

function isFile(path: string): boolean {
  return path.startsWith("/") && existsSync(path);
}

/**
 * The files that a paste names, when that is all it holds. Each terminal quotes a dropped file in
 * its own way.
 */
export function droppedFiles(pasted: string): string[] | undefined {
  if (pasted.length >= TOO_LONG) return undefined;

  const text = pasted.trim();
  if (isFile(text)) return [text];

  const paths = text.match(WORD)?.map(pathOf);
  return paths?.every(isFile) ? paths : undefined;
}
