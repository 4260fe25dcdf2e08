import type { AgentMessage, AssistantMessage } from "../../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../../protocol/model.ts";
import type { StreamFunction } from "../../providers/foreign.ts";
import type { ModelEntry, ProviderConfig } from "../config.ts";
import type { Credential, TokenCredential } from "../credentials.ts";

type Tokens = Omit<TokenCredential, "type">;
type Choice = { id: string; label: string };

export type SignInPrompt = { message: string; placeholder?: string; signal?: AbortSignal } & (
  | { type: "text" | "secret" | "manual_code" }
  | { type: "select"; options: readonly Choice[] }
);

export type SignInEvent =
  | { type: "info" | "progress"; message: string }
  | { type: "auth_url"; url: string; instructions?: string }
  | { type: "device_code"; userCode: string; verificationUri: string };

/** How an extension's sign-in talks to the user. A dismissed prompt rejects. */
export interface SignInTalk {
  signal: AbortSignal;
  prompt(prompt: SignInPrompt): Promise<string>;
  notify(event: SignInEvent): void;
}

export interface GrantedAuth {
  apiKey?: string;
  headers?: Record<string, string>;
  baseUrl?: string;
}

export interface KeyInquiry {
  ctx: {
    env(name: string): Promise<string | undefined>;
    fileExists(path: string): Promise<boolean>;
  };
  credential?: Credential;
  signal: AbortSignal;
}

export interface ProviderAuth {
  apiKey?: {
    name?: string;
    login?(talk: SignInTalk): Promise<Credential>;
    check?(inquiry: KeyInquiry): Promise<object | undefined>;
    resolve(inquiry: KeyInquiry): Promise<{ auth: GrantedAuth } | undefined>;
  };
  oauth?: {
    login(talk: SignInTalk): Promise<Tokens>;
    refresh(credential: TokenCredential, signal: AbortSignal): Promise<Tokens>;
    toAuth(credential: TokenCredential): Promise<GrantedAuth>;
  };
}

export interface RefreshContext {
  credential?: Credential;
  /** What the provider last asked to keep. */
  stored?: unknown;
  publish(publication: { persist?: unknown; update?(): void }): Promise<boolean>;
  allowNetwork: boolean;
  signal: AbortSignal;
}

/** An image or a decision model has another `type`. pink lists only those that chat. */
export type OfferedModel = ModelEntry & { type?: string };

/** A provider that is given whole, as pi-ai's `createProvider` makes one. */
export interface Provider {
  id: string;
  name?: string;
  baseUrl?: string;
  headers?: Record<string, string>;
  auth?: ProviderAuth;
  getModels(): readonly OfferedModel[];
  refreshModels?(context: RefreshContext): Promise<void>;
  streamSimple?: StreamFunction;
}

export interface SignInCallbacks {
  signal: AbortSignal;
  onAuth(page: { url: string; instructions?: string }): void;
  onDeviceCode(device: { userCode: string; verificationUri: string }): void;
  onProgress(message: string): void;
  onPrompt(prompt: { message: string; placeholder?: string }): Promise<string>;
  onManualCodeInput(): Promise<string>;
  onSelect(prompt: { message: string; options: Choice[] }): Promise<string | undefined>;
}

/** An entry of models.json, with the code that only an extension can bring. */
export interface AddedConfig extends ProviderConfig {
  /** Sends the requests of the models that have this entry's `api`. */
  streamSimple?: StreamFunction;
  refreshModels?(context: RefreshContext): Promise<OfferedModel[] | undefined>;
  oauth?: {
    name?: string;
    login(callbacks: SignInCallbacks): Promise<Tokens>;
    refreshToken(credentials: Tokens, signal: AbortSignal): Promise<Tokens>;
    getApiKey(credentials: Tokens): string;
  };
}

export interface Dispatch {
  model: Model;
  thinkingLevel?: ThinkingLevel;
}

export interface RouteRequest<State = unknown> extends Required<Dispatch> {
  reason: "user" | "continuation" | "retry" | "direct";
  previous?: Dispatch;
  failed?: Dispatch & { message: AssistantMessage };
  state?: State;
  messages: readonly AgentMessage[];
  signal?: AbortSignal;
}

export type Route<State = unknown> = Dispatch & { state?: State };

/** A model that can be selected, and that picks a real one for each request. */
export interface VirtualModel<State = unknown>
  extends Partial<Pick<Model, "name" | "contextWindow" | "maxTokens" | "input">> {
  provider: string;
  id: string;
  thinkingLevels?: readonly ThinkingLevel[];
  route(request: RouteRequest<State>): Route<State> | Promise<Route<State>>;
}
