// How much of a command an "always" answer should cover.
import path from "node:path";
import { list } from "./shell/options.ts";
import type { Step } from "./shell/script.ts";
import { innerOf } from "./shell/wrappers.ts";

/** With any arguments these destroy, or reach out, so only the exact command is offered. */
const NEVER = list(
  "rm rmdir mv cp dd tee chmod chown kill pkill killall curl wget ssh scp rsync sed awk find export",
);
/** Their next word says what they do: a subcommand, a target or a script. */
const NEEDS_SECOND = new RegExp(
  "^(git|gh|npm|npx|pnpm|yarn|bunx?|deno|node|tsx|python[\\d.]*|pip3?|uvx?|poetry|ruby|bundle|perl|php|" +
    "composer|cargo|go|make|just|mvn|gradlew?|dotnet|swift|mix|docker|podman|kubectl|helm|terraform|" +
    "aws|az|gcloud|brew|apt|apt-get|systemctl|(ba|z)?sh)$",
);
const NEEDS_THIRD =
  /^(gh|aws|az|gcloud) |^(?!cargo|go|docker|podman)\S+ (run|exec|x|dlx|compose|pip|-m)$|^docker compose$/;
const PLAIN_WORD = /^[\w./@][\w./@:+-]*$/;

/** Such as `npm test *` or `npm run build *`. `undefined` where a pattern would allow too much. */
export function patternFor({ words }: Step): string | undefined {
  const texts = words.map(({ text }) => text);
  const name = path.basename(texts[0] ?? "");
  if (NEVER.includes(name)) return undefined;

  let length = NEEDS_SECOND.test(name) ? 2 : 1;
  if (length === 2 && NEEDS_THIRD.test(`${name} ${texts[1]}`)) length = 3;
  // `sudo *` would be any command at all.
  if (length === 1 && Object.keys(innerOf(words)).length > 0) return undefined;

  const prefix = texts.slice(0, length);
  const isPlain = prefix.every((word) => PLAIN_WORD.test(word) || word === "-m");
  return isPlain && prefix.length === length ? `${prefix.join(" ")} *` : undefined;
}
