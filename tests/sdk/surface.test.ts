// Programs and extensions may use any name that has been released, so the lists only ever grow.
import { expect, test } from "vitest";
import * as sdk from "../../src/index.ts";
import { startHost } from "./hosting.js";
import released from "./released-surface.json" with { type: "json" };

const exported = { ...sdk };
const missingFrom = (object, names) => names.filter((name) => !(name in object));

test("every released export is still there", () => {
  expect(released.exports.filter((name) => exported[name] === undefined)).toEqual([]);
});

test.each(Object.entries(released.staticMembers))("%s keeps its static members", (name, names) => {
  expect(missingFrom(exported[name], names)).toEqual([]);
});

test.each(Object.entries(released.instanceMembers))("%s keeps its members", async (name, names) => {
  const { host, session } = await startHost();
  const instances = {
    AgentSession: session,
    AgentSessionRuntime: host,
    DefaultResourceLoader: new sdk.DefaultResourceLoader({ cwd: session.cwd }),
    InteractiveMode: new sdk.InteractiveMode(host),
    ModelRuntime: session.modelRuntime,
    RpcClient: new sdk.RpcClient(),
    SessionManager: session.sessionManager,
    SettingsManager: session.settingsManager,
  };

  expect(instances[name]).toBeInstanceOf(exported[name]);
  expect(missingFrom(instances[name], names)).toEqual([]);
});

test.each(Object.entries(released.extensionObjects))(
  "%s keeps its members",
  async (name, names) => {
    const given = {};
    function extension(pi) {
      given.pi = pi;
      given["pi.events"] = pi.events;
      pi.on("session_start", (_event, ctx) => {
        given.ctx = ctx;
        given["ctx.ui"] = ctx.ui;
        given["ctx.modelRegistry"] = ctx.modelRegistry;
      });
      pi.registerCommand("look", {
        handler(_args, ctx) {
          given["a command's ctx"] = ctx;
        },
      });
    }
    const { session } = await startHost({ extension });
    await session.prompt("/look");

    expect(missingFrom(given[name], names)).toEqual([]);
  },
);
