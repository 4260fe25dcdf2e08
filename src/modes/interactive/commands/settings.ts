import type { Selector } from "../../../components/selector.tsx";
import { muted } from "../../../components/theme.ts";
import { QUEUE_MODES, TREE_FILTERS } from "../../../config/settings-schema.ts";
import { askTrust, savedTrust } from "../../../config/trust.ts";
import { THINKING_LEVELS } from "../../../protocol/model.ts";
import { isRecord } from "../../../support/schema.ts";
import { oneLine, wrap } from "../../../terminal/text.ts";
import type { App } from "../app.ts";
import { loadedResources } from "../screen/banner.ts";
import type { Commands } from "./command.ts";

type Setting = [key: string, label: string, description: string, values: readonly unknown[]];

const SWITCH = [true, false];

const settingsOf = ({ themes }: App): Setting[] => [
  [
    "theme",
    "Theme",
    "system uses the terminal's own palette.",
    themes.all().map(({ name }) => name),
  ],
  [
    "tuiMode",
    "Screen",
    "regular uses the terminal's scrollback; fullscreen pins the editor. From the next start.",
    ["regular", "fullscreen"],
  ],
  ["hideThinkingBlock", "Hide thinking", "Show a label in place of the model's thinking.", SWITCH],
  ["notifyWhenDone", "Notify when done", "Have the terminal notify you after a long run.", SWITCH],
  [
    "defaultThinkingLevel",
    "Default thinking",
    "The level that new sessions start with.",
    THINKING_LEVELS,
  ],
  [
    "compaction.enabled",
    "Compact by itself",
    "Summarize older messages when the context is nearly full.",
    SWITCH,
  ],
  ["retry.enabled", "Retry", "Try again when a provider is busy or a connection drops.", SWITCH],
  [
    "undo.enabled",
    "Undo for files",
    "Snapshot the project, so that /undo can restore files.",
    SWITCH,
  ],
  ["steeringMode", "Steering", "How many steering messages the model gets at once.", QUEUE_MODES],
  [
    "followUpMode",
    "Follow-ups",
    "How many follow-up messages the model gets at once.",
    QUEUE_MODES,
  ],
  [
    "doubleEscapeAction",
    "Esc twice",
    "What opens when the editor is empty.",
    ["tree", "fork", "none"],
  ],
  ["treeFilterMode", "Tree filter", "What /tree shows at first.", TREE_FILTERS],
  [
    "branchSummary.skipPrompt",
    "Never summarize branches",
    "Move in /tree without being asked about a summary.",
    SWITCH,
  ],
  [
    "images.autoResize",
    "Shrink images",
    "Scale large images down before they are sent. From the next /reload.",
    SWITCH,
  ],
  ["images.blockImages", "Block images", "Send no images to the model.", SWITCH],
  ["enableSkillCommands", "Skill commands", "Offer skills as /skill:name.", SWITCH],
  ["autocompleteMaxVisible", "Suggestions", "Rows in the completion list.", [3, 5, 7, 10, 15, 20]],
  [
    "quietStartup",
    "Quiet start",
    "Leave out the welcome; header keeps its first line.",
    [false, "header", true],
  ],
  [
    "fullscreenExitOutput",
    "After fullscreen",
    "What is left in the terminal on quitting.",
    ["transcript", "resume-hint"],
  ],
  [
    "defaultProjectTrust",
    "Trust projects",
    "Whether to load a project's .pi folder when you have not decided.",
    ["ask", "always", "never"],
  ],
];

async function changeSettings(app: App): Promise<void> {
  const all = settingsOf(app);
  const currentValue = (key: string): unknown =>
    key.split(".").reduce<unknown>((value, name) => isRecord(value) && value[name], app.settings);
  const shown = (value: unknown): string =>
    typeof value === "boolean" ? (value ? "on" : "off") : oneLine(String(value));
  const stepping =
    (step: number) => (setting: Setting | undefined, selector: Selector<Setting>) => {
      if (!setting) return undefined;
      const [key, , , values] = setting;
      const saving = app.changeSetting(
        key,
        values.at((values.indexOf(currentValue(key)) + step) % values.length),
      );
      selector.refresh();
      return saving;
    };
  await app.questions.pick<Setting>({
    title: "Settings",
    search: true,
    choices: () =>
      all.map((value) => ({
        value,
        label: value[1],
        detail: shown(currentValue(value[0])),
        keywords: `${value[1]} ${value[0]}`,
      })),
    preview: ([, , description], width) => wrap(muted(description), width),
    keys: {
      "tui.select.confirm": ["change", stepping(1)],
      space: ["", stepping(1)],
      right: ["", stepping(1)],
      left: ["", stepping(-1)],
    },
  });
}

async function reload(app: App): Promise<void> {
  await app.operate("reload", {});
  app.display.note(
    `Reloaded: ${["settings", "keys", ...loadedResources(app.session, false)].join(" · ")}`,
  );
}

async function trust(app: App): Promise<void> {
  const { agentDir, cwd, settingsManager } = app.session;
  const word = (trusted: boolean | undefined): string =>
    trusted === undefined ? "nothing" : trusted ? "trusted" : "not trusted";
  const wasTrusted = settingsManager.isProjectTrusted();
  const trusted = await askTrust(
    agentDir,
    cwd,
    app.dialogs,
    `Now: ${word(wasTrusted)}. Saved: ${word(savedTrust(agentDir, cwd))}.`,
  );
  if (trusted === undefined) return;
  app.display.note(`This folder is ${word(trusted)}.`);
  settingsManager.setProjectTrusted(trusted);
  if (trusted !== wasTrusted) await reload(app);
}

export const settingsCommands: Commands = {
  settings: { description: "Change settings", run: changeSettings },
  trust: { description: "Decide whether to load this project's .pi folder", run: trust },
  reload: { description: "Read settings, skills and extensions again", run: reload },
};
