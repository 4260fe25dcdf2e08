import * as Type from "typebox/type";
import { describeProblem, findProblems, parseJson } from "../../support/schema.ts";

const OPTIONS_LINE = /^\s*\/\/\s*@options:?(.*)$/;
const FENCED = /^```\w*[^\S\n]*\n(.*)\n\s*```$/s;
const EXAMPLE = '// @options: {"max_output_tokens": 2000, "timeout_ms": 60000}';
const USUAL_OUTPUT_TOKENS = 10_000;

const Positive = Type.Optional(Type.Number({ exclusiveMinimum: 0 }));
const Options = Type.Object(
  { max_output_tokens: Positive, timeout_ms: Positive },
  { additionalProperties: false },
);

export interface Source {
  code: string;
  maxOutputTokens: number;
  timeoutMs?: number;
}

/** Takes a script as the model wrote it. A Markdown fence around it is forgiven. */
export function readSource(written: string): Source {
  const trimmed = written.trim();
  const code = FENCED.exec(trimmed)?.[1] ?? trimmed;
  const [first = "", ...rest] = code.split(/\r?\n/);
  if (rest.some((line) => OPTIONS_LINE.test(line))) {
    throw new Error("The script was not run. Its @options line must be the first line.");
  }

  const options = parseJson(OPTIONS_LINE.exec(first)?.[1] ?? "{}");
  const [problem] = findProblems(Options, options);
  if (problem) {
    const fault = options === undefined ? "it is not JSON" : describeProblem(problem);
    throw new Error(`The script was not run. In its first line, ${fault}. Write: ${EXAMPLE}`);
  }

  const given = options as Type.Static<typeof Options>;
  const maxOutputTokens = given.max_output_tokens ?? USUAL_OUTPUT_TOKENS;
  return { code, maxOutputTokens, timeoutMs: given.timeout_ms };
}
