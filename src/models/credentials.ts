import type { Static } from "typebox";
import * as Type from "typebox/type";
import type { Diagnostic } from "../protocol/resources.ts";
import { readChecked } from "../support/checked.ts";
import { updateJsonFile } from "../support/json-file.ts";
import { conforms } from "../support/schema.ts";

const KeyCredential = Type.Object({
  type: Type.Literal("api_key"),
  key: Type.Optional(Type.String()),
  /** Variables that apply to this provider alone, such as a local server's address. */
  env: Type.Optional(Type.Record(Type.String(), Type.String())),
});

const TokenCredential = Type.Object({
  type: Type.Literal("oauth"),
  access: Type.String(),
  refresh: Type.Optional(Type.String()),
  /** Milliseconds since the epoch. */
  expires: Type.Number(),
  /** How to renew it. A sign-in without this was made by another program, under that program's client id. */
  pink: Type.Optional(
    Type.Object({
      clientId: Type.String(),
      tokenUrl: Type.String(),
      resource: Type.Optional(Type.String()),
    }),
  ),
});

const Credential = Type.Union([KeyCredential, TokenCredential]);

export type TokenCredential = Static<typeof TokenCredential>;
export type Credential = Static<typeof Credential>;

const RENEW_EARLY_MS = 60_000;

/** auth.json, which pi shares. Entries that we do not understand stay in the file. */
export class CredentialStore {
  private entries: Record<string, unknown> = {};

  constructor(readonly file: string) {}

  load(diagnostics: Diagnostic[] = []): void {
    this.entries = readChecked(this.file, Type.Record(Type.String(), Type.Unknown()), diagnostics);
  }

  get(provider: string): Credential | undefined {
    const entry = this.entries[provider];
    return conforms(Credential, entry) ? entry : undefined;
  }

  /** `undefined` removes the provider's entry. */
  async set(provider: string, credential: Credential | undefined): Promise<void> {
    await updateJsonFile(
      this.file,
      (now) => (credential || provider in now ? [[[provider], credential]] : []),
      0o600,
    );
    this.load();
  }

  /** A refresh token works once, so it is spent under the lock, and only if no other process has got there first. */
  async accessToken(provider: string, credential: TokenCredential): Promise<string> {
    const isFresh = ({ expires }: TokenCredential): boolean =>
      expires - RENEW_EARLY_MS > Date.now();
    if (isFresh(credential)) return credential.access;
    const { renew } = await import("./sign-in/oauth.ts");
    let current = credential;
    await updateJsonFile(
      this.file,
      async ({ [provider]: stored }) => {
        if (!conforms(TokenCredential, stored))
          throw new Error(
            `The sign-in to ${provider} was removed. Run \`pink auth login ${provider}\`.`,
          );
        current = isFresh(stored) ? stored : { ...stored, ...(await renew(provider, stored)) };
        return current === stored ? [] : [[[provider], current]];
      },
      0o600,
    );
    this.load();
    return current.access;
  }
}

/** `source` is where the provider gets credentials from now, if anywhere. */
export function loggedOutNote(provider: string, source: string | undefined): string {
  return `Logged out of ${provider}.${source ? ` It still has credentials from: ${source}.` : ""}`;
}
