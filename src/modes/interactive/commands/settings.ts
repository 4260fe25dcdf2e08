import { askTrust, savedTrust } from "../../../config/trust.ts";
import type { Dialogs } from "../../../protocol/ui.ts";
import type { Connection } from "../connection.ts";
import { editSettings } from "../pickers/settings.ts";
import type { Preferences } from "../preferences.ts";
import { loadedResources } from "../screen/banner.ts";
import type { Display } from "../screen/display.ts";
import type { Questions } from "../screen/questions.ts";
import type { Themes } from "../screen/themes.ts";
import type { Commands } from "./command.ts";

interface SettingsParts {
  connection: Connection;
  display: Display;
  questions: Questions;
  dialogs: Dialogs;
  themes: Themes;
  preferences: Preferences;
}

function changeSettings(parts: SettingsParts): Promise<void> {
  const { connection, questions, themes, preferences } = parts;
  return editSettings(questions, themes.names(), {
    current: () => connection.settings,
    change: (key, value) => preferences.change(key, value),
  });
}

async function reload({ connection, display }: SettingsParts): Promise<void> {
  await connection.operate("reload", {});
  const loaded = ["settings", "keys", ...loadedResources(connection.session, false)];
  display.note(`Reloaded: ${loaded.join(" · ")}`);
}

function trustWord(isTrusted: boolean | undefined): string {
  if (isTrusted === undefined) return "nothing";
  return isTrusted ? "trusted" : "not trusted";
}

async function decideTrust(parts: SettingsParts): Promise<void> {
  const { connection, display, dialogs } = parts;
  const { agentDir, cwd, settingsManager } = connection.session;
  const wasTrusted = settingsManager.isProjectTrusted();
  const standing = `Now: ${trustWord(wasTrusted)}. Saved: ${trustWord(savedTrust(agentDir, cwd))}.`;

  const isTrusted = await askTrust(agentDir, cwd, dialogs, standing);
  if (isTrusted === undefined) return;

  display.note(`This folder is ${trustWord(isTrusted)}.`);
  await connection.operate("set_project_trust", { trusted: isTrusted });
  if (isTrusted !== wasTrusted) await reload(parts);
}

export function settingsCommands(parts: SettingsParts): Commands {
  return {
    settings: {
      description: "Change settings",
      run: () => changeSettings(parts),
    },
    trust: {
      description: "Decide whether to load this project's .pi folder",
      run: () => decideTrust(parts),
    },
    reload: {
      description: "Read settings, skills and extensions again",
      run: () => reload(parts),
    },
  };
}
