// Asks before a shell command that is hard to take back. Try it: pink -e examples/extensions/confirm-dangerous.ts
import type { ExtensionAPI } from "pink-agent";

const DANGEROUS = [
  /\brm\s+(-\w+\s+)*-\w*[rRf]/,
  /\bsudo\b/,
  /\bgit\s+(push\b.*\s(-f|--force)|reset\s+--hard)\b/,
];

export default function (pi: ExtensionAPI): void {
  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const command = String(input.command);
    if (toolName !== "bash" || !DANGEROUS.some((pattern) => pattern.test(command)))
      return undefined;
    // Where nobody can answer, as with -p, confirm gives false.
    const isWanted = await ctx.ui.confirm("Run this command?", command);
    return isWanted
      ? undefined
      : { block: true, reason: "The user has not approved this command." };
  });
}
