import { conforms } from "../support/schema.ts";
import { literalValue, resolveValue } from "../support/values.ts";
import { Credential, CredentialStore, type Revise } from "./credentials.ts";

/** A host's own place for credentials, such as a keychain. Its keys are plain text. */
export interface HostCredentialStore {
  read(provider: string): Promise<Credential | undefined>;
  list(): Promise<readonly { providerId: string }[]>;
  /** One at a time for a provider. When `revise` gives nothing, the entry stays. */
  modify(
    provider: string,
    revise: (current: Credential | undefined) => Promise<Credential | undefined>,
  ): Promise<unknown>;
  delete(provider: string): Promise<void>;
}

/** Stands in for auth.json. The host answers only later, so what it said last is kept here. */
export class HostCredentials extends CredentialStore {
  constructor(private readonly host: HostCredentialStore) {
    super("");
  }

  override load(): void {}

  override async fetch(): Promise<void> {
    const entries: Record<string, unknown> = {};
    for (const { providerId } of await this.host.list()) {
      entries[providerId] = asInFile(await this.host.read(providerId));
    }
    this.entries = entries;
  }

  protected override async revise(provider: string, revise: Revise): Promise<void> {
    await this.host.modify(provider, async (current) => asForHost(await revise(current)));
    await this.fetch();
  }

  protected override async remove(provider: string): Promise<void> {
    await this.host.delete(provider);
    await this.fetch();
  }
}

/** In auth.json, `$` and `!` in a key stand for variables and commands. */
function asInFile(credential: unknown): unknown {
  if (!conforms(Credential, credential) || credential.type !== "api_key") return credential;
  return credential.key ? { ...credential, key: literalValue(credential.key) } : credential;
}

async function asForHost(credential: Credential | undefined): Promise<Credential | undefined> {
  if (credential?.type !== "api_key" || !credential.key) return credential;
  return { ...credential, key: await resolveValue(credential.key, "The key") };
}
