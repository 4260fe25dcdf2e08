import type { DialogOptions, Dialogs } from "./ui.ts";

/** May a tool call run? */
export interface PermissionRequest {
  kind: "permission";
  title: string;
  toolCallId: string;
  /** What the call would do. */
  preview?: DialogOptions["preview"];
  /** Why the user is asked, when the mode is not why. It completes "asked because". */
  reason?: string;
  /** The ways to allow more than this one call, each as a line to choose. */
  offers: string[];
}

export type PermissionAnswer =
  | { allowed: true /** One of the request's offers. */; offer?: string }
  | { allowed: false /** For the model. */; reason?: string };

/** A question for the user. Each front end puts it in its own way. */
export type UserRequest =
  | { kind: "select"; title: string; options: string[] }
  | { kind: "confirm"; title: string; message: string }
  | { kind: "input"; title: string; placeholder?: string }
  | { kind: "editor"; title: string; prefill?: string }
  | PermissionRequest;

interface Answers {
  select: string;
  confirm: boolean;
  input: string;
  editor: string;
  permission: PermissionAnswer;
}

export type RequestKind = UserRequest["kind"];
export type RequestOf<Kind extends RequestKind> = Extract<UserRequest, { kind: Kind }>;

/** `undefined` when the question was dismissed, or nobody can answer. */
export type AnswerTo<Kind extends RequestKind> = Answers[Kind] | undefined;

export type Answerers = {
  [Kind in RequestKind]: (
    request: RequestOf<Kind>,
    options?: DialogOptions,
  ) => Promise<AnswerTo<Kind>>;
};

export const ONCE = "Allow once";
export const NO = "No";
export const NO_WITH_REASON = "No, and say why";

/** Puts every kind of request as one of the four plain dialogs. */
export function answerersOf(dialogs: Dialogs): Answerers {
  return {
    select: ({ title, options }, settings) => dialogs.select(title, options, settings),
    confirm: ({ title, message }, settings) => dialogs.confirm(title, message, settings),
    input: ({ title, placeholder }, settings) => dialogs.input(title, placeholder, settings),
    editor: ({ title, prefill }, settings) => dialogs.editor(title, prefill, settings),
    permission: (request, settings) => selectPermission(dialogs, request, settings),
  };
}

async function selectPermission(
  dialogs: Dialogs,
  request: PermissionRequest,
  settings?: DialogOptions,
): Promise<PermissionAnswer | undefined> {
  const { title, preview, offers } = request;
  // RPC clients know the first four options by their places, so further offers come after them.
  const options = [ONCE, ...offers.slice(0, 1), NO, NO_WITH_REASON, ...offers.slice(1)];
  const chosen = await dialogs.select(title, options, { ...settings, preview });
  return permissionAnswerOf(chosen, request, (question) => dialogs.input(question, "", settings));
}

/** What it means to choose one of a permission question's options. */
export async function permissionAnswerOf(
  chosen: string | undefined,
  { offers }: PermissionRequest,
  input: (title: string) => Promise<string | undefined>,
): Promise<PermissionAnswer | undefined> {
  if (chosen === undefined) return undefined;
  if (chosen === ONCE) return { allowed: true };
  if (offers.includes(chosen)) return { allowed: true, offer: chosen };
  if (chosen !== NO_WITH_REASON) return { allowed: false };

  const reason = await input("What should the model do instead?");
  return { allowed: false, reason };
}
