import type { Static } from "typebox";
import type { AgentSessionRuntime } from "../session/host.ts";
import { accountOperations } from "./accounts.ts";
import { modelOperations } from "./models.ts";
import { type Caller, type Operation, perform } from "./operation.ts";
import { promptingOperations } from "./prompting.ts";
import { sessionOperations } from "./sessions.ts";

export const operations = {
  ...promptingOperations,
  ...modelOperations,
  ...sessionOperations,
  ...accountOperations,
};

export type OperationName = keyof typeof operations;
export type InputOf<Name extends OperationName> = Static<(typeof operations)[Name]["input"]>;
export type DataOf<Name extends OperationName> = Awaited<
  ReturnType<(typeof operations)[Name]["run"]>
>;

export function findOperation(name: string): Operation | undefined {
  return Object.hasOwn(operations, name) ? operations[name as OperationName] : undefined;
}

export function operate<Name extends OperationName>(
  host: AgentSessionRuntime,
  name: Name,
  input: InputOf<Name>,
  caller?: Caller,
): Promise<DataOf<Name>> {
  return perform(host, name, operations[name], input, caller) as Promise<DataOf<Name>>;
}
