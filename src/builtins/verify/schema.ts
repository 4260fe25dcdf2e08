import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { errorText } from "../../support/errors.ts";
import { readJsonFile } from "../../support/json-file.ts";
import { resolvePath } from "../../support/paths.ts";

export interface AnswerSchema {
  /** For the model: the schema, and each file that it refers to. */
  text: string;
  /** What is allowed in a schema, but is more often a slip. */
  doubts: string[];
  /** The JSON in an answer, as it was written, and what is wrong with it. */
  read(answer: string): { json: string; problems: string[] };
}

const MOST_PROBLEMS = 20;
const DEAD_REFERENCE = /^AnySchema \S+ is loaded but [^#]*\/([^/#]*#\S*) cannot be resolved$/;
const FENCE = /^ *(`{3,})[^`\n]*\n(.*?)\s*\1\s*$/gms;

/** Throws, naming the file and the fault, for anything that is not a usable JSON Schema. */
export async function loadSchema(typed: string, cwd: string): Promise<AnswerSchema> {
  try {
    return await compile(resolvePath(cwd, typed));
  } catch (error) {
    const fault = errorText(error).replace(DEAD_REFERENCE, "its $$ref to $1 leads nowhere.");
    throw new Error(`--output-schema ${typed} cannot be used: ${fault}`);
  }
}

async function compile(file: string): Promise<AnswerSchema> {
  const { $schema: draft, ...schema } = readSchemaFile(file);
  const texts = [JSON.stringify(schema)];
  const doubts = new Set<string>();
  const doubt = (text: unknown): void => {
    doubts.add(`${path.basename(file)}: ${String(text).replace("strict mode: ", "")}`);
  };

  const ajv = validatorFor(String(draft), {
    allErrors: true,
    strict: false,
    strictSchema: "log",
    logger: { log: doubt, warn: doubt, error: doubt },
    async loadSchema(address) {
      const referred = fileAt(address, file, schema.$id);
      const { $schema: _draft, $id: _id, ...content } = readSchemaFile(referred);
      texts.push(`${path.relative(path.dirname(file), referred)}: ${JSON.stringify(content)}`);
      return content;
    },
  });
  formats.default(ajv);

  const validate = await ajv.compileAsync({ $id: pathToFileURL(file).href, ...schema });
  return { text: texts.join("\n"), doubts: [...doubts], read: (answer) => read(answer, validate) };
}

function validatorFor(draft: string, options: Options): Ajv {
  if (draft.includes("draft-0")) return new Ajv(options);
  return draft.includes("2019-09") ? new Ajv2019(options) : new Ajv2020(options);
}

function readSchemaFile(file: string): Record<string, unknown> {
  if (!fs.existsSync(file)) throw new Error(`there is no file ${file}.`);

  const schema = readJsonFile(file);
  if (Object.keys(schema).length === 0) throw new Error(`${file} is empty. Put a schema in it.`);
  return schema;
}

/** Where the schema's `$id` is a web address, its neighbours are still looked for beside it. */
function fileAt(address: string, mainFile: string, mainId: unknown): string {
  if (address.startsWith("file:")) return fileURLToPath(address);

  const idFolder = typeof mainId === "string" ? mainId.replace(/[^/]*$/, "") : undefined;
  if (idFolder !== undefined && address.startsWith(idFolder)) {
    return path.resolve(path.dirname(mainFile), address.slice(idFolder.length));
  }
  throw new Error(`it refers to ${address}, which is not fetched. Refer to a saved copy.`);
}

function read(answer: string, validate: ValidateFunction): ReturnType<AnswerSchema["read"]> {
  // Of several fenced blocks, none is surely the answer.
  const [fenced, another] = answer.matchAll(FENCE);
  const json = (fenced && !another ? (fenced[2] ?? "") : answer).trim();

  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    return { json: "", problems: [`it is not JSON: ${errorText(error)}`] };
  }

  if (validate(value)) return { json, problems: [] };
  const problems = new Set(validate.errors?.map(describe));
  return { json: "", problems: [...problems].slice(0, MOST_PROBLEMS) };
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail: unknown = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
  const complaint = `${instancePath || "the answer"} ${message}`;
  return detail === undefined ? complaint : `${complaint}: ${JSON.stringify(detail)}`;
}
