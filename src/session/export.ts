import fs from "node:fs";
import path from "node:path";
import { errorText } from "../support/errors.ts";
import { realTarget, writeFileAtomic } from "../support/files.ts";
import { resolvePath } from "../support/paths.ts";
import { countExchanged } from "./log/count.ts";
import { serializeSession } from "./log/file.ts";
import { peekHeader } from "./log/listing.ts";
import type { SessionManager } from "./log/manager.ts";
import { readSession } from "./log/read.ts";

export async function exportHtml(
  log: SessionManager,
  cwd: string,
  outputPath?: string,
): Promise<string> {
  const { renderSessionHtml } = await import("../export/html.ts");
  const entries = log.getEntries();
  const roles = entries.flatMap((entry) => (entry.type === "message" ? entry.message.role : []));
  const page = renderSessionHtml({
    header: log.getHeader(),
    entries,
    messageCount: countExchanged(roles),
    leafId: log.getLeafId(),
    name: log.getSessionName(),
  });

  const name = path.basename(log.getSessionFile() ?? log.getSessionId(), ".jsonl");
  const target = resolvePath(cwd, outputPath || `pink-session-${name}.html`);
  return save(log, target, page, isWebPage);
}

function isWebPage(file: string): boolean {
  return /\.html?$/i.test(file);
}

/** The active branch, as a session file of its own. */
export function exportJsonl(
  log: SessionManager,
  cwd: string,
  outputPath = `pink-session-${log.getSessionId()}.jsonl`,
): string {
  const content = serializeSession([log.getHeader(), ...log.getBranch()]);
  return save(log, resolvePath(cwd, outputPath), content, (file) => isCopyOf(log, file));
}

/** An export that was opened and worked in is no longer a copy: it holds entries of its own. */
function isCopyOf(log: SessionManager, file: string): boolean {
  if (peekHeader(file).id !== log.getSessionId()) return false;
  return readSession(file).entries.every(({ id }) => log.getEntry(id));
}

/**
 * A slip of the shell, such as `--export *.jsonl`, must not cost a file, so only the like of an
 * export is replaced.
 */
function save(
  log: SessionManager,
  file: string,
  content: string | Buffer,
  isExport: (file: string) => boolean,
): string {
  try {
    const sessionFile = log.getSessionFile();
    if (sessionFile && realTarget(file) === realTarget(sessionFile)) {
      throw new Error("that is the session's own file");
    }

    const stat = fs.statSync(file, { throwIfNoEntry: false });
    const hasContent = stat?.isFile() && stat.size > 0;
    if (hasContent && !isExport(realTarget(file))) throw new Error("it holds something else");

    writeFileAtomic(file, content, 0o600);
    return file;
  } catch (error) {
    throw new Error(`Cannot export to ${file}: ${errorText(error)}. Choose another path.`);
  }
}
