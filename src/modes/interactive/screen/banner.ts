import path from "node:path";
import { titleRows } from "../../../components/panel.tsx";
import { accent, muted, theme } from "../../../components/theme.ts";
import { runnerOf } from "../../../extensions/runner.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import { abbreviateHome, VERSION } from "../../../support/paths.ts";
import { plural } from "../../../support/text.ts";
import { keyText } from "../../../terminal/keybindings.ts";
import { oneLine, wrap } from "../../../terminal/text.ts";

/** Counts of what was loaded, or with `isVerbose` the names. */
export function loadedResources(session: AgentSession, isVerbose: boolean): string[] {
  const { resourceLoader: loader, cwd } = session;
  const shown = (file: string): string =>
    file.startsWith(cwd + path.sep) ? path.relative(cwd, file) : abbreviateHome(file);
  const kinds = {
    skill: loader.getSkills().skills.map(({ name }) => name),
    template: loader.getPrompts().prompts.map(({ name }) => `/${name}`),
    extension: runnerOf(session).extensions.flatMap(({ sourceInfo }) =>
      sourceInfo.source === "builtin" ? [] : [shown(sourceInfo.path)],
    ),
  };
  return [
    ...loader.getAgentsFiles().agentsFiles.map((file) => shown(file.path)),
    ...Object.entries(kinds).flatMap(([kind, names]) =>
      names.length > 0
        ? [plural(names.length, kind) + (isVerbose ? `: ${names.join(", ")}` : "")]
        : [],
    ),
  ];
}

export function welcomeRows(session: AgentSession, isVerbose: boolean, width: number): string[] {
  const quiet = !isVerbose && session.settingsManager.current.quietStartup;
  if (quiet === true) return [];
  const loaded = quiet
    ? ""
    : loadedResources(session, isVerbose)
        .map(oneLine)
        .join(isVerbose ? "\n" : " · ");
  const lines = [
    `${theme.bold(accent("pink"))} ${muted(`${VERSION} · /help · ${keyText("app.tools.expand")} transcript`)}`,
    loaded && muted(loaded),
  ];
  return wrap(lines.filter(Boolean).join("\n"), width - 2).map((row) => `  ${row}`);
}

/** Marks where the transcript starts again, as the scrollback above it is never erased. */
export const dividerRows = (title: string, width: number): string[] =>
  titleRows(oneLine(title), "", width);
