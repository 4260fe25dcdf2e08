import { saidBy } from "../session/helpers.js";
import { sessionIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";

/** A session with code mode on. `run(code)` has the model send a script, and gives what it is told. */
export async function scripting({ settings, ...setUp } = {}, options = {}) {
  let calls;
  const script = ({ messages }) => (messages.at(-1).role === "user" && calls ? take() : "ok");
  function take() {
    const reply = { calls, size: 1000 };
    calls = undefined;
    return reply;
  }

  const box = await sandbox({
    script,
    settings: { defaultTools: ["+codemode"], ...settings },
    ...setUp,
  });
  const started = await sessionIn(box, { ...options, env: { TMPDIR: box.root, ...options.env } });

  async function run(code) {
    calls = [["codemode", { code }]];
    await started.host.session.prompt("go");
    return saidBy("tool", box.sent())
      .at(-1)
      .replace(/ in [\d.]+ s/, "");
  }
  return { ...started, run };
}

export const completed = (output) => `Script completed\n${output}`;
export const offered = (box) =>
  box.model.requests.at(-1).body.tools.map((one) => one.function.name);
