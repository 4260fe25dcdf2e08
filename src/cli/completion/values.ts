import { SettingsManager } from "../../config/settings.ts";
import { savedTrust } from "../../config/trust.ts";
import { ModelRuntime } from "../../models/runtime.ts";
import { modelKey, THINKING_LEVELS } from "../../protocol/model.ts";
import { describeSessions, sessionFiles } from "../../session/log/listing.ts";
import { getAgentDir } from "../../support/paths.ts";
import { createBuiltinTools } from "../../tools/builtin.ts";
import { sessionPlace } from "../sessions.ts";

export interface Candidate {
  word: string;
  note?: string;
}

export type Offer =
  | { kind: "words"; words: Candidate[] }
  /** `prefix` is what stands before the path in the same word, such as `@`. */
  | { kind: "files" | "folders"; prefix: string };

/** A flag's value or a subcommand's argument. In `--skill <path>`, `path` is the placeholder. */
interface Slot {
  name: string;
  placeholder: string;
  choices: readonly string[] | undefined;
}

type Source = (typed: string) => Candidate[] | Promise<Candidate[]>;

export const NOTHING: Offer = { kind: "words", words: [] };

const FOLDER_PLACEHOLDER = /dir|folder/;
const FILE_PLACEHOLDER = /path|file|source|session|command/;
const LOOKS_LIKE_PATH = /^[.~]|\//;
const MOST_SESSIONS = 20;

/** By the slot's name, for the values that its definition does not list. */
const SOURCES = new Map<string, Source>([
  ["model", models],
  ["models", listOf(models)],
  ["provider", providers],
  ["thinking", () => plain(THINKING_LEVELS)],
  ["tools", listOf(tools)],
  ["exclude-tools", listOf(tools)],
  ["session", sessions],
  ["fork", sessions],
  ["export", sessions],
]);

export function matching(candidates: Candidate[], typed: string): Offer {
  return { kind: "words", words: startingWith(candidates, typed) };
}

export async function offerValues(slot: Slot, typed: string, prefix = ""): Promise<Offer> {
  const { name, placeholder, choices } = slot;
  const known = choices ? plain(choices) : await SOURCES.get(name)?.(typed);
  const words = prefixed(prefix, startingWith(known ?? [], typed));
  if (words.length > 0) return { kind: "words", words };

  if (FOLDER_PLACEHOLDER.test(placeholder)) return { kind: "folders", prefix };
  if (FILE_PLACEHOLDER.test(placeholder)) return { kind: "files", prefix };
  return NOTHING;
}

function plain(words: readonly string[]): Candidate[] {
  return words.map((word) => ({ word }));
}

function startingWith(candidates: Candidate[], typed: string): Candidate[] {
  return candidates.filter(({ word }) => word.startsWith(typed));
}

function prefixed(prefix: string, candidates: Candidate[]): Candidate[] {
  return candidates.map(({ word, note }) => ({ word: prefix + word, note }));
}

/** Completes the last item of a list with commas, which may have a sign, as in `+grep,-write`. */
function listOf(source: Source): Source {
  return async (typed) => {
    const [before = ""] = /^(.*,)?[+-]?/.exec(typed) ?? [];
    return prefixed(before, await source(typed.slice(before.length)));
  };
}

/** As `provider/id`, or as bare ids when what is typed starts no provider. */
async function models(typed: string): Promise<Candidate[]> {
  const available = (await ModelRuntime.create()).getAvailable();
  const keys = available.map((model) => ({ word: modelKey(model), note: model.name }));
  if (startingWith(keys, typed).length > 0) return keys;
  return available.map(({ id, name }) => ({ word: id, note: name }));
}

async function providers(): Promise<Candidate[]> {
  const runtime = await ModelRuntime.create();
  return runtime.getProviders().map(({ id, name }) => ({ word: id, note: name }));
}

function tools(): Candidate[] {
  const builtIn = createBuiltinTools(process.cwd(), { images: { autoResize: false } });
  return builtIn.map(({ name }) => ({ word: name }));
}

async function sessions(typed: string): Promise<Candidate[]> {
  if (LOOKS_LIKE_PATH.test(typed)) return [];

  const cwd = process.cwd();
  const agentDir = getAgentDir();
  const projectTrusted = savedTrust(agentDir, cwd);
  const settings = SettingsManager.create(cwd, agentDir, { projectTrusted }).current;
  const { sessionDir } = sessionPlace(cwd, {}, settings);

  const latest = await describeSessions(sessionFiles(cwd, sessionDir).slice(0, MOST_SESSIONS));
  return latest.map(({ id, name, firstMessage }) => ({ word: id, note: name ?? firstMessage }));
}
