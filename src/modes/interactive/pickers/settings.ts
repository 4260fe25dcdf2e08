import type { Choice, Selector } from "../../../components/selector.tsx";
import { muted } from "../../../components/theme.ts";
import type { ResolvedSettings } from "../../../config/settings.ts";
import { QUEUE_MODES, TREE_FILTERS } from "../../../config/settings-schema.ts";
import { THINKING_LEVELS } from "../../../protocol/model.ts";
import { isRecord } from "../../../support/schema.ts";
import { oneLine, wrap } from "../../../terminal/text.ts";
import type { Questions } from "../screen/questions.ts";

interface Setting {
  /** With a dot between the levels. */
  key: string;
  label: string;
  description: string;
  values: readonly unknown[];
}

interface SettingsStore {
  current(): ResolvedSettings;
  /** `current` has the new value at once. Resolves when it is saved. */
  change(key: string, value: unknown): Promise<void>;
}

type Handler = (setting: Setting | undefined, selector: Selector<Setting>) => Promise<void>;

const SWITCH = [true, false];

/** All but the theme, whose values depend on what is loaded. */
const SETTINGS: Setting[] = [
  {
    key: "tuiMode",
    label: "Screen",
    description:
      "regular uses the terminal's scrollback; fullscreen pins the editor. From the next start.",
    values: ["regular", "fullscreen"],
  },
  {
    key: "editorMode",
    label: "Editor keys",
    description: "vim adds normal and visual mode, which Esc leads to.",
    values: ["emacs", "vim"],
  },
  {
    key: "terminal.showImages",
    label: "Show images",
    description: "Draw images, in a terminal that can.",
    values: SWITCH,
  },
  {
    key: "markdown.mermaid",
    label: "Diagrams",
    description: "Draw Mermaid as it arrives, once it is whole, or not at all.",
    values: ["streaming", "final", "off"],
  },
  {
    key: "fullscreenCopyOnSelect",
    label: "Copy on select",
    description: "In fullscreen mode, copy what the mouse selects at once.",
    values: SWITCH,
  },
  {
    key: "hideThinkingBlock",
    label: "Hide thinking",
    description: "Show a label in place of the model's thinking.",
    values: SWITCH,
  },
  {
    key: "notifyWhenDone",
    label: "Notify when done",
    description: "Have the terminal notify you after a long run.",
    values: SWITCH,
  },
  {
    key: "defaultThinkingLevel",
    label: "Default thinking",
    description: "The level that new sessions start with.",
    values: THINKING_LEVELS,
  },
  {
    key: "compaction.enabled",
    label: "Compact by itself",
    description: "Summarize older messages when the context is nearly full.",
    values: SWITCH,
  },
  {
    key: "retry.enabled",
    label: "Retry",
    description: "Try again when a provider is busy or a connection drops.",
    values: SWITCH,
  },
  {
    key: "undo.enabled",
    label: "Undo for files",
    description: "Snapshot the project, so that /undo can restore files.",
    values: SWITCH,
  },
  {
    key: "steeringMode",
    label: "Steering",
    description: "How many steering messages the model gets at once.",
    values: QUEUE_MODES,
  },
  {
    key: "followUpMode",
    label: "Follow-ups",
    description: "How many follow-up messages the model gets at once.",
    values: QUEUE_MODES,
  },
  {
    key: "doubleEscapeAction",
    label: "Esc twice",
    description: "What opens when the editor is empty.",
    values: ["tree", "fork", "none"],
  },
  {
    key: "treeFilterMode",
    label: "Tree filter",
    description: "What /tree shows at first.",
    values: TREE_FILTERS,
  },
  {
    key: "branchSummary.skipPrompt",
    label: "Never summarize branches",
    description: "Move in /tree without being asked about a summary.",
    values: SWITCH,
  },
  {
    key: "images.autoResize",
    label: "Shrink images",
    description: "Scale large images down before they are sent. From the next /reload.",
    values: SWITCH,
  },
  {
    key: "images.blockImages",
    label: "Block images",
    description: "Send no images to the model.",
    values: SWITCH,
  },
  {
    key: "enableSkillCommands",
    label: "Skill commands",
    description: "Offer skills as /skill:name.",
    values: SWITCH,
  },
  {
    key: "autocompleteMaxVisible",
    label: "Suggestions",
    description: "Rows in the completion list.",
    values: [3, 5, 7, 10, 15, 20],
  },
  {
    key: "quietStartup",
    label: "Quiet start",
    description: "Leave out the welcome; header keeps its first line.",
    values: [false, "header", true],
  },
  {
    key: "fullscreenExitOutput",
    label: "After fullscreen",
    description: "What is left in the terminal on quitting.",
    values: ["transcript", "resume-hint"],
  },
  {
    key: "defaultProjectTrust",
    label: "Trust projects",
    description: "Whether to load a project's .pi folder when you have not decided.",
    values: ["ask", "always", "never"],
  },
];

function themeSetting(names: string[]): Setting {
  return {
    key: "theme",
    label: "Theme",
    description: "system uses the terminal's own palette.",
    values: names,
  };
}

function valueAt(settings: ResolvedSettings, key: string): unknown {
  let value: unknown = settings;
  for (const name of key.split(".")) {
    if (!isRecord(value)) return false;
    value = value[name];
  }
  return value;
}

function valueText(value: unknown): string {
  if (value === true) return "on";
  if (value === false) return "off";
  return oneLine(String(value));
}

/** Lists the settings that have a few values each, and steps through those. */
export async function editSettings(
  questions: Questions,
  themeNames: string[],
  store: SettingsStore,
): Promise<void> {
  const settings = [themeSetting(themeNames), ...SETTINGS];

  function choiceOf(setting: Setting): Choice<Setting> {
    const { key, label } = setting;
    const detail = valueText(valueAt(store.current(), key));
    return { value: setting, label, detail, keywords: `${label} ${key}` };
  }

  function stepping(step: number): Handler {
    return async (setting, selector) => {
      if (!setting) return;
      const { key, values } = setting;
      const index = values.indexOf(valueAt(store.current(), key));

      const saving = store.change(key, values.at((index + step) % values.length));
      selector.refresh();
      await saving;
    };
  }

  await questions.pick<Setting>({
    title: "Settings",
    choices: () => settings.map(choiceOf),
    search: true,
    preview: ({ description }, width) => wrap(muted(description), width),
    keys: {
      "tui.select.confirm": ["change", stepping(1)],
      space: ["", stepping(1)],
      right: ["", stepping(1)],
      left: ["", stepping(-1)],
    },
  });
}
