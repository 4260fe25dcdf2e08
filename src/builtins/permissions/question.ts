import fs from "node:fs";
import path from "node:path";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { DialogOptions } from "../../protocol/ui.ts";
import { digest } from "../../support/digest.ts";
import { errorText } from "../../support/errors.ts";
import { realTarget } from "../../support/files.ts";
import { readJsonFile, updateJsonFile } from "../../support/json-file.ts";
import { diffTexts } from "../../tools/diff.ts";
import { readEditable } from "../../tools/edit.ts";
import { toolPath } from "../../tools/files.ts";
import { applyEdits, type Edit } from "../../tools/replace.ts";
import type { Call } from "./rules.ts";

const grantsFile = ({ agentDir }: ExtensionContext): string =>
  path.join(agentDir, "pink", "allowed.json");

function grantsOf(ctx: ExtensionContext): unknown[] {
  const grants = readJsonFile(grantsFile(ctx))[ctx.cwd];
  return Array.isArray(grants) ? grants : [];
}

export function forgetGrants(ctx: ExtensionContext): Promise<void> {
  return updateJsonFile(grantsFile(ctx), (all) => (ctx.cwd in all ? [[[ctx.cwd], undefined]] : []));
}

/** What to ask, and what "always" would cover. A command may hold a secret, so only its digest is stored. */
function describe({ toolName, input, cwd }: Call): {
  title: string;
  always: string;
  grant: string;
  preview: DialogOptions["preview"];
} {
  if (toolName === "bash") {
    const text = String(input.command);
    const grant = `bash:${digest(text)}`;
    return {
      title: "Run this command?",
      always: "this command",
      grant,
      preview: { kind: "command", text },
    };
  }
  const isChange = toolName === "edit" || toolName === "write";
  const file = typeof input.path === "string" ? toolPath(cwd, input.path) : undefined;
  const grant = `${isChange ? "write" : toolName}:${file ? realTarget(file) : ""}`;
  const plain = { kind: "text" as const, text: JSON.stringify(input, null, 2) };
  if (!isChange || !file)
    return {
      title: `Call ${toolName}?`,
      always: file ? "it for this path" : toolName,
      grant,
      preview: plain,
    };
  const title = `${fs.existsSync(file) ? "Change" : "Create"} ${input.path}?`;
  try {
    const before = fs.existsSync(file) ? readEditable(file) : Buffer.alloc(0);
    const after = toolName === "write" ? input.content : applyEdits(before, input.edits as Edit[]);
    const text = diffTexts(file, String(before), String(after)).diff;
    return { title, always: "changes to this file", grant, preview: { kind: "diff", text } };
  } catch (error) {
    return {
      title,
      always: "changes to this file",
      grant,
      preview: { ...plain, text: `No diff: ${errorText(error)}.\n${plain.text}` },
    };
  }
}

/** Returns why the call must not run, or `undefined` when it may. */
export async function askUser(
  call: Call,
  reason: string,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const { title, always, grant, preview } = describe(call);
  const { ui, signal } = ctx;
  if (grantsOf(ctx).includes(grant)) return undefined;
  if (!ctx.hasUI) return `This call was blocked: ${reason}, and nobody is here to approve it.`;
  const options = ["Allow once", `Always allow ${always} here`, "No", "No, and say why"];
  const choice = options.indexOf((await ui.select(title, options, { preview, signal })) ?? "No");
  if (choice === 1)
    await updateJsonFile(grantsFile(ctx), () => [[[ctx.cwd], [...grantsOf(ctx), grant]]], 0o600);
  if (choice <= 1) return undefined;
  const why = choice === 3 && (await ui.input("What should the model do instead?", "", { signal }));
  return why
    ? `The user declined this call, and said: ${why}`
    : "The user declined this call. Do not try it another way.";
}
