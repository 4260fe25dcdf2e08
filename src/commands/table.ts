import type { Static } from "typebox";
import { accountOperations } from "./accounts.ts";
import { jobOperations } from "./jobs.ts";
import { modelOperations } from "./models.ts";
import type { Operation } from "./operation.ts";
import { promptingOperations } from "./prompting.ts";
import { sessionOperations } from "./sessions.ts";
import { settingsOperations } from "./settings.ts";

export const operations = {
  ...promptingOperations,
  ...jobOperations,
  ...modelOperations,
  ...sessionOperations,
  ...accountOperations,
  ...settingsOperations,
};

export type OperationName = keyof typeof operations;
export type InputOf<Name extends OperationName> = Static<(typeof operations)[Name]["input"]>;
export type DataOf<Name extends OperationName> = Awaited<
  ReturnType<(typeof operations)[Name]["run"]>
>;

export function findOperation(name: string): Operation | undefined {
  return Object.hasOwn(operations, name) ? operations[name as OperationName] : undefined;
}
