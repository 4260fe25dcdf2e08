import path from "node:path";
import { errorText } from "../support/errors.ts";
import { realTarget, writeFileAtomic } from "../support/files.ts";
import { resolvePath } from "../support/paths.ts";
import { serializeSession } from "./log/file.ts";
import type { SessionManager } from "./manager.ts";

export async function exportHtml(log: SessionManager, cwd: string, outputPath?: string): Promise<string> {
  const { renderSessionHtml } = await import("../export/html.ts");
  const page = renderSessionHtml({
    header: log.getHeader(),
    entries: log.getEntries(),
    leafId: log.getLeafId(),
    name: log.getSessionName(),
  });
  const name = path.basename(log.getSessionFile() ?? log.getSessionId(), ".jsonl");
  return save(log, resolvePath(cwd, outputPath || `pink-session-${name}.html`), page);
}

/** The active branch, as a session file of its own. */
export function exportJsonl(log: SessionManager, cwd: string, outputPath: string): string {
  return save(log, resolvePath(cwd, outputPath), serializeSession([log.getHeader(), ...log.getBranch()]));
}

function save(log: SessionManager, file: string, content: string | Buffer): string {
  try {
    const own = log.getSessionFile();
    if (own && realTarget(file) === realTarget(own)) throw new Error("that is the session's own file");
    writeFileAtomic(file, content, 0o600);
    return file;
  } catch (error) {
    throw new Error(`Cannot export to ${file}: ${errorText(error)}. Choose another path.`);
  }
}
