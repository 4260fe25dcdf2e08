import { existsSync } from "node:fs";
import { withDeadline } from "../../support/abort.ts";
import { resolvePath } from "../../support/paths.ts";
import type { CredentialStore, TokenCredential } from "../credentials.ts";
import type { KeySource } from "../keyring.ts";
import type { Layer } from "./layer.ts";
import type { GrantedAuth, KeyInquiry, ProviderAuth } from "./types.ts";

/** A key source that may also give headers and an address. */
export interface AddedSource extends KeySource {
  grant?(): Promise<GrantedAuth>;
}

const PATIENCE_MS = 30_000;

const SURROUNDINGS: KeyInquiry["ctx"] = {
  env: async (name) => process.env[name],
  fileExists: async (file) => existsSync(resolvePath(".", file)),
};

function sourceOf(name: KeySource["name"], grant: () => Promise<GrantedAuth>): AddedSource {
  return { name, grant, key: async () => (await grant()).apiKey };
}

function inquiryOf({ id }: Layer, store: CredentialStore, signal?: AbortSignal): KeyInquiry {
  const stored = store.get(id);
  const credential = stored?.type === "api_key" ? stored : undefined;
  return { ctx: SURROUNDINGS, credential, signal: withDeadline(signal, PATIENCE_MS) };
}

/** Whether the provider's own code finds a key. */
export async function findsKey(
  layer: Layer,
  store: CredentialStore,
  signal: AbortSignal,
): Promise<boolean> {
  const finder = layer.auth?.apiKey;
  const inquiry = inquiryOf(layer, store, signal);
  return Boolean(await (finder?.check ? finder.check(inquiry) : finder?.resolve(inquiry)));
}

/** Where the provider's own code gets credentials from now. `usual` is where pink would. */
export function addedSource(
  layer: Layer,
  store: CredentialStore,
  usual: KeySource | undefined,
): AddedSource | undefined {
  const { oauth, apiKey } = layer.auth ?? {};
  const stored = store.get(layer.id);
  if (oauth && stored?.type === "oauth") {
    return sourceOf("sign-in", () => grantOfSignIn(layer.id, oauth, store, stored));
  }

  const isStored = stored?.type === "api_key";
  if (!apiKey || !(layer.hasKey || isStored)) return undefined;
  return sourceOf(isStored ? "auth.json" : "environment", async () => {
    const inquiry = inquiryOf(layer, store);
    // A key in auth.json may name a variable or a command.
    if (inquiry.credential?.type === "api_key" && inquiry.credential.key) {
      inquiry.credential = { ...inquiry.credential, key: await usual?.key() };
    }

    const found = await apiKey.resolve(inquiry);
    if (!found) throw new Error(`${layer.id} has no credentials. Run /login.`);
    return found.auth;
  });
}

async function grantOfSignIn(
  provider: string,
  oauth: NonNullable<ProviderAuth["oauth"]>,
  store: CredentialStore,
  stored: TokenCredential,
): Promise<GrantedAuth> {
  await store.accessToken(provider, stored, (_, expiring) =>
    oauth.refresh(expiring, withDeadline(undefined, PATIENCE_MS)),
  );
  return oauth.toAuth(store.get(provider) as TokenCredential);
}
