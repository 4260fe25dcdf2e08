import path from "node:path";
import { titleRows } from "../../../components/panel.tsx";
import { accent, muted, theme } from "../../../components/theme.ts";
import { runnerOf } from "../../../extensions/runner.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import { abbreviateHome, VERSION } from "../../../support/paths.ts";
import { plural } from "../../../support/text.ts";
import { keyText } from "../../../terminal/keybindings.ts";
import { oneLine, wrap } from "../../../terminal/text.ts";

function shortPath(file: string, cwd: string): string {
  if (file.startsWith(cwd + path.sep)) return path.relative(cwd, file);
  return abbreviateHome(file);
}

/** Counts of what was loaded, or with `isVerbose` the names. */
export function loadedResources(session: AgentSession, isVerbose: boolean): string[] {
  const { resourceLoader: loader, cwd } = session;
  const namesByKind = {
    skill: loader.getSkills().skills.map(({ name }) => name),
    template: loader.getPrompts().prompts.map(({ name }) => `/${name}`),
    extension: runnerOf(session)
      .extensions.filter(({ sourceInfo }) => sourceInfo.source !== "builtin")
      .map(({ sourceInfo }) => shortPath(sourceInfo.path, cwd)),
  };

  const loaded = loader.getAgentsFiles().agentsFiles.map((file) => shortPath(file.path, cwd));
  for (const [kind, names] of Object.entries(namesByKind)) {
    if (names.length === 0) continue;
    const count = plural(names.length, kind);
    loaded.push(isVerbose ? `${count}: ${names.join(", ")}` : count);
  }
  return loaded;
}

export function welcomeRows(session: AgentSession, isVerbose: boolean, width: number): string[] {
  const quiet = !isVerbose && session.settingsManager.current.quietStartup;
  if (quiet === true) return [];

  const hints = `${VERSION} · /help · ${keyText("app.tools.expand")} transcript`;
  const lines = [`${theme.bold(accent("pink"))} ${muted(hints)}`];
  if (!quiet) {
    const separator = isVerbose ? "\n" : " · ";
    const loaded = loadedResources(session, isVerbose).map(oneLine).join(separator);
    if (loaded) lines.push(muted(loaded));
  }
  return wrap(lines.join("\n"), width - 2).map((row) => `  ${row}`);
}

/** Marks where the transcript starts again, as the scrollback above it is never erased. */
export function dividerRows(title: string, width: number): string[] {
  return titleRows(oneLine(title), "", width);
}
