import type { Server } from "node:net";
import type { Scope } from "../../support/scope.ts";
import type { ExecOutcome, ExecRequest } from "../shell.ts";
import type { Policy } from "./policy.ts";

export interface JailOptions {
  /** Commands use the machine's own network. */
  isNetworkOpen: boolean;
  /** The path of a program that no sandboxed command can have put there. */
  findProgram(name: string): string | undefined;
  owner: Scope;
}

export interface JailRequest extends ExecRequest {
  cwd: string;
  env: NodeJS.ProcessEnv;
  policy: Policy;
}

/** An operating system's means of holding commands to a policy. */
export interface Jail {
  readonly hasEnded: boolean;
  run(argv: string[], request: JailRequest): Promise<ExecOutcome>;
  /** A server of ours, on the loopback interface that the commands see. */
  listen(): Promise<Server>;
  close(): void;
}
