import type { Static } from "typebox";
import * as Type from "typebox/type";
import type { Diagnostic } from "../protocol/resources.ts";
import { readChecked } from "../support/checked.ts";
import { PRIVATE_FILE_MODE } from "../support/files.ts";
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
  /**
   * How to renew it. A sign-in without this was made by another program, under that program's
   * client id.
   */
  pink: Type.Optional(
    Type.Object({
      clientId: Type.String(),
      tokenUrl: Type.String(),
      resource: Type.Optional(Type.String()),
    }),
  ),
});

export const Credential = Type.Union([KeyCredential, TokenCredential]);

export type TokenCredential = Static<typeof TokenCredential>;
export type Credential = Static<typeof Credential>;

/** Gives the entry that replaces the stored one, if any does. */
export type Revise = (stored: unknown) => Promise<Credential | undefined>;

type Renew = (provider: string, expiring: TokenCredential) => Promise<Partial<TokenCredential>>;

const RENEW_EARLY_MS = 60_000;

function isFresh({ expires }: TokenCredential): boolean {
  return expires - RENEW_EARLY_MS > Date.now();
}

/** auth.json, which pi shares. Entries that we do not understand stay in the file. */
export class CredentialStore {
  protected entries: Record<string, unknown> = {};

  constructor(readonly file: string) {}

  load(diagnostics: Diagnostic[] = []): void {
    this.entries = readChecked(this.file, Type.Record(Type.String(), Type.Unknown()), diagnostics);
  }

  /** As `load`, for a caller that can wait. */
  async fetch(): Promise<void> {
    this.load();
  }

  list(): { providerId: string; type: Credential["type"] }[] {
    return Object.keys(this.entries).flatMap((providerId) => {
      const type = this.get(providerId)?.type;
      return type ? { providerId, type } : [];
    });
  }

  get(provider: string): Credential | undefined {
    const entry = this.entries[provider];
    // A start asks about every provider, and most have no entry to check.
    if (entry === undefined || !conforms(Credential, entry)) return undefined;
    return entry;
  }

  /** `undefined` removes the provider's entry. */
  set(provider: string, credential: Credential | undefined): Promise<void> {
    return credential ? this.revise(provider, async () => credential) : this.remove(provider);
  }

  /**
   * A refresh token works once, so it is spent under the lock, and only if no other process has got
   * there first.
   */
  async accessToken(
    provider: string,
    credential: TokenCredential,
    ownRenew?: Renew,
  ): Promise<string> {
    if (isFresh(credential)) return credential.access;

    const renew: Renew = ownRenew ?? (await import("./sign-in/oauth.ts")).renew;
    let current = credential;
    await this.revise(provider, async (stored) => {
      if (!conforms(TokenCredential, stored)) {
        const advice = `Run \`pink auth login ${provider}\`.`;
        throw new Error(`The sign-in to ${provider} was removed. ${advice}`);
      }

      current = stored;
      if (isFresh(stored)) return undefined;

      const renewed = await renew(provider, stored);
      current = { ...stored, ...renewed };
      return current;
    });
    return current.access;
  }

  protected revise(provider: string, revise: Revise): Promise<void> {
    return this.update(async (entries) => {
      const revised = await revise(entries[provider]);
      return revised ? [[[provider], revised]] : [];
    });
  }

  protected remove(provider: string): Promise<void> {
    return this.update((entries) => (provider in entries ? [[[provider], undefined]] : []));
  }

  private async update(plan: Parameters<typeof updateJsonFile>[1]): Promise<void> {
    await updateJsonFile(this.file, plan, PRIVATE_FILE_MODE);
    this.load();
  }
}

/** `source` is where the provider gets credentials from now, if anywhere. */
export function loggedOutNote(provider: string, source: string | undefined): string {
  const note = `Logged out of ${provider}.`;
  if (!source) return note;
  return `${note} It still has credentials from: ${source}.`;
}
