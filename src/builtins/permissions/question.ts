import fs from "node:fs";
import path from "node:path";
import type { DialogOptions } from "../../protocol/ui.ts";
import { digest } from "../../support/digest.ts";
import { errorText } from "../../support/errors.ts";
import { realTarget } from "../../support/files.ts";
import { diffTexts } from "../../tools/diff.ts";
import { readEditable } from "../../tools/edit.ts";
import { toolPath } from "../../tools/files.ts";
import { type Call, effectsOf } from "./call.ts";
import { isInside } from "./patterns.ts";

export interface Question {
  title: string;
  preview: DialogOptions["preview"];
  /** What "always" would cover, in words. */
  always: string;
  /** The keys that "always" would store. Users have them on disk, so their form cannot change. */
  grants: string[];
}

type Wording = Omit<Question, "grants">;

export function questionAbout(call: Call): Question {
  const { reads, writes, runs } = effectsOf(call);
  const namesNothing =
    runs === undefined && [...reads, ...writes].every((file) => isDefault(file, call));
  if (namesNothing) return questionAboutTool(call, writes.length > 0 ? "write" : call.toolName);

  const grants = [
    ...writes.map((file) => pathGrant("write", file)),
    ...reads.map((file) => pathGrant(call.toolName, file)),
  ];
  // A command may hold a secret, so only its digest is stored.
  if (runs !== undefined) grants.push(`bash:${digest(runs)}`);
  return { ...wordingOf(call, grants.length), grants };
}

/** The working directory, where it stands in for a path that was left out. */
function isDefault(file: string, { input, cwd }: Call): boolean {
  return file === cwd && input.path === undefined;
}

function pathGrant(kind: string, file: string): string {
  return `${kind}:${realTarget(file)}`;
}

/** For a call whose effects name nothing. An argument called `path` still narrows "always". */
function questionAboutTool(call: Call, kind: string): Question {
  const { toolName, input, cwd } = call;
  const title = `Call ${toolName}?`;
  const preview = { kind: "text" as const, text: argumentsOf(call) };
  if (typeof input.path !== "string") {
    return { title, preview, always: toolName, grants: [`${kind}:`] };
  }

  const grants = [pathGrant(kind, toolPath(cwd, input.path))];
  return { title, preview, always: "it for this path", grants };
}

function wordingOf(call: Call, effectCount: number): Wording {
  const { writes, runs } = effectsOf(call);
  const [written] = writes;
  const title = `Call ${call.toolName}?`;

  if (effectCount > 1) {
    const text = [...listEffects(call), argumentsOf(call)].join("\n");
    return { title, preview: { kind: "text", text }, always: "all of this" };
  }
  if (runs !== undefined) {
    const preview = { kind: "command" as const, text: runs };
    return { title: "Run this command?", preview, always: "this command" };
  }
  if (written !== undefined) {
    return {
      title: `${fs.existsSync(written) ? "Change" : "Create"} ${shortPath(written, call)}?`,
      preview: previewChange(written, call),
      always: "changes to this file",
    };
  }
  return { title, preview: { kind: "text", text: argumentsOf(call) }, always: "it for this path" };
}

function listEffects(call: Call): string[] {
  const { reads, writes, runs } = effectsOf(call);
  const lines = [
    ...writes.map((file) => `Changes ${shortPath(file, call)}`),
    ...reads.map((file) => `Reads ${shortPath(file, call)}`),
  ];
  if (runs !== undefined) lines.unshift(`Runs ${runs}`);
  return lines;
}

function previewChange(file: string, call: Call): Question["preview"] {
  if (!call.effects?.contentAfter) return { kind: "text", text: argumentsOf(call) };

  try {
    const before = fs.existsSync(file) ? readEditable(file) : Buffer.alloc(0);
    const after = call.effects.contentAfter(before);
    return { kind: "diff", text: diffTexts(file, String(before), String(after)).diff, file };
  } catch (error) {
    return { kind: "text", text: `No diff: ${errorText(error)}.\n${argumentsOf(call)}` };
  }
}

function shortPath(file: string, { cwd }: Call): string {
  if (!isInside(file, cwd)) return file;
  return path.relative(cwd, file) || ".";
}

function argumentsOf({ input }: Call): string {
  return JSON.stringify(input, null, 2);
}
