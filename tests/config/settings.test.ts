import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { SettingsManager } from "../../src/config/settings.ts";
import { editJson } from "../../src/support/json-edit.ts";
import { sandbox } from "../support/index.ts";

async function opened(user, project = {}) {
  const box = await sandbox({ files: { "~/settings.json": user, ".pi/settings.json": project } });
  const settings = SettingsManager.create(box.cwd, box.agentDir, { projectTrusted: true });
  return { box, settings, warnings: settings.diagnostics.map(({ message }) => message) };
}

test("a project's settings merge over the user's, but cannot loosen permissions or grant trust", async () => {
  const { settings } = await opened(
    {
      retry: { maxRetries: 9, baseDelayMs: 1 },
      enabledModels: ["a"],
      permissions: { mode: "ask", deny: ["bash"] },
    },
    {
      retry: { maxRetries: 1 },
      enabledModels: ["b"],
      permissions: { mode: "allow", deny: [] },
      defaultProjectTrust: "always",
    },
  );
  expect(settings.current).toMatchObject({
    ...{ retry: { maxRetries: 1, baseDelayMs: 1 }, enabledModels: ["b"] },
    ...{ permissions: { mode: "ask", deny: ["bash"] }, defaultProjectTrust: "ask" },
  });
});

test("a byte-order mark, CRLF, comments and trailing commas are read, and the layout is kept on saving", async () => {
  const typed = '{\r\n\t// mine\r\n\t"theme": "dark", /* why */\r\n\t"future": [1,2,],\r\n}\r\n';
  const { box, settings, warnings } = await opened(`\ufeff${typed}`);
  expect([settings.current.theme, warnings]).toEqual(["dark", []]);
  await Promise.all([settings.set("theme", "light"), settings.set("notifyWhenDone", false)]);
  expect(box.read("~/settings.json")).toBe(
    typed.replace("dark", "light").replace("],\r\n", '],\r\n\t"notifyWhenDone": false,\r\n'),
  );
});

test("a wrong value is named, and costs only its key", async () => {
  const { settings, warnings } = await opened({
    retry: { maxRetries: "many", baseDelayMs: 7 },
    theme: "dark",
  });
  expect(warnings).toEqual([expect.stringMatching(/settings\.json.*retry\.maxRetries/)]);
  expect(settings.current).toMatchObject({
    retry: { maxRetries: 3, baseDelayMs: 7 },
    theme: "dark",
  });
});

test.each([
  ["a syntax error", Buffer.from('{\n"theme" "dark"}'), /line 2, column 9/],
  ["UTF-16", Buffer.from("\ufeff{}", "utf16le"), /Save it as UTF-8/],
  ["a list", Buffer.from("[]"), /one JSON object/],
])("a file with %s is reported, and never overwritten", async (_, bytes, cause) => {
  const { box, settings, warnings } = await opened(bytes);
  // What cannot be read as text may hold permission rules.
  const fallback = bytes.includes(0)
    ? ["Until that is put right, the permission mode is ask."]
    : [];
  expect(warnings).toEqual([expect.stringMatching(cause), ...fallback]);
  await expect(settings.set("theme", "light")).rejects.toThrow("was not saved");
  expect(box.read("~/settings.json", null)).toEqual(bytes);
});

test("any edit keeps strict JSON strict, and changes one key", () => {
  const key = fc.constantFrom("a", "b", "c d");
  const value = fc.oneof(
    fc.integer(),
    fc.string(),
    fc.array(fc.boolean()),
    fc.dictionary(key, fc.integer()),
  );
  const cases = [
    fc.dictionary(key, value),
    key,
    fc.option(value, { nil: undefined }),
    fc.constantFrom(0, 2, "\t"),
  ];
  const holds = (before, name, next, indent) => {
    const text = JSON.stringify(before, null, indent);
    const wanted = JSON.parse(JSON.stringify({ ...before, [name]: next }));
    expect(JSON.parse(editJson(text, [name], next))).toEqual(wanted);
    const commented = editJson(text.replaceAll("\n", " // note\n"), [name], next);
    expect(parse(commented)).toEqual(wanted);
  };
  fc.assert(fc.property(...cases, holds), { seed: 1, numRuns: 1000 });
});
