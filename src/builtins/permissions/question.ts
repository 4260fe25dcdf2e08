import fs from "node:fs";
import type { DialogOptions } from "../../protocol/ui.ts";
import { digest } from "../../support/digest.ts";
import { errorText } from "../../support/errors.ts";
import { realTarget } from "../../support/files.ts";
import { diffTexts } from "../../tools/diff.ts";
import { readEditable } from "../../tools/edit.ts";
import { toolPath } from "../../tools/files.ts";
import { applyEdits, type Edit } from "../../tools/replace.ts";
import type { Call } from "./acts.ts";

export interface Question {
  title: string;
  preview: DialogOptions["preview"];
  /** What "always" would cover, in words. */
  always: string;
  /** The keys that "always" would store. Users have them on disk, so their form cannot change. */
  grants: string[];
}

export function questionAbout(call: Call): Question {
  const { toolName, input, cwd } = call;
  if (toolName === "bash") {
    const command = String(input.command);
    return {
      title: "Run this command?",
      preview: { kind: "command", text: command },
      always: "this command",
      // A command may hold a secret, so only its digest is stored.
      grants: [`bash:${digest(command)}`],
    };
  }

  const isChange = toolName === "edit" || toolName === "write";
  const file = typeof input.path === "string" ? toolPath(cwd, input.path) : undefined;
  const grants = [`${isChange ? "write" : toolName}:${file ? realTarget(file) : ""}`];
  if (isChange && file) {
    return {
      title: `${fs.existsSync(file) ? "Change" : "Create"} ${input.path}?`,
      preview: previewChange(file, call),
      always: "changes to this file",
      grants,
    };
  }

  return {
    title: `Call ${toolName}?`,
    preview: { kind: "text", text: argumentsOf(call) },
    always: file ? "it for this path" : toolName,
    grants,
  };
}

function previewChange(file: string, call: Call): Question["preview"] {
  const { toolName, input } = call;
  try {
    const before = fs.existsSync(file) ? readEditable(file) : Buffer.alloc(0);
    const after = toolName === "write" ? input.content : applyEdits(before, input.edits as Edit[]);
    return { kind: "diff", text: diffTexts(file, String(before), String(after)).diff };
  } catch (error) {
    return { kind: "text", text: `No diff: ${errorText(error)}.\n${argumentsOf(call)}` };
  }
}

function argumentsOf({ input }: Call): string {
  return JSON.stringify(input, null, 2);
}
