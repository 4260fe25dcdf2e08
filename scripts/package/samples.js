// What a user might write against the installed package.

/** Libraries are checked too, or a type that names a missing package would quietly become `any`. */
export const STRICT_CONFIG = {
  compilerOptions: {
    strict: true,
    skipLibCheck: false,
    noEmit: true,
    target: "ES2023",
    module: "NodeNext",
    types: ["node"],
  },
  files: ["program.ts"],
};

export const SDK_PROGRAM = `
import { createAgentSession, defineTool, type ExtensionAPI, SessionManager } from "pink-agent";
import { Type } from "typebox";

const shout = defineTool({
  name: "shout",
  label: "Shout",
  description: "Says it louder",
  parameters: Type.Object({ words: Type.String() }),
  async execute(_id, { words }) {
    // @ts-expect-error The parameter has its schema's type.
    words.toFixed();
    return { content: [{ type: "text", text: words.toUpperCase() }], details: undefined };
  },
});

export const extension = (pi: ExtensionAPI) => pi.registerTool(shout);

const sessionManager = SessionManager.inMemory();
const { session } = await createAgentSession({ sessionManager, customTools: [shout] });
session.subscribe((event) => {
  if (event.type === "tool_execution_start") process.stdout.write(event.toolName);
});
await session.prompt("hello");

// @ts-expect-error A prompt is text.
await session.prompt(1);
`;

export const EXTENSION = `
import { StringEnum } from "@earendil-works/pi-ai";
import { type ExtensionAPI, formatSize } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";
import { Type } from "typebox";
import { Value } from "typebox/value";

const parameters = Type.Object({ name: Type.String(), tone: StringEnum(["warm", "cold"]) });

export default function (pi: ExtensionAPI) {
  pi.registerTool({
    name: "greet",
    label: "Greet",
    description: "Greets someone",
    parameters,
    async execute(_id, input) {
      const verdict = Value.Check(parameters, input) ? "valid" : "invalid";
      const facts = [visibleWidth(input.name) + " wide", verdict, formatSize(1024)];
      return { content: [{ type: "text", text: input.name + ": " + facts.join(", ") }] };
    },
  });
}
`;
