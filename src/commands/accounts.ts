import * as Type from "typebox/type";
import type { ServedModel } from "../models/local.ts";
import { requireProvider } from "../models/select.ts";
import { NOTHING, type OperationScope, operation, Text } from "./operation.ts";

const local = () => import("../models/local.ts");
const signIn = () => import("../models/sign-in/login.ts");

function describeProgress(model: string, { status, progress }: ServedModel): string {
  if (progress === undefined) return `${model}: ${status}`;
  return `${model}: ${status} ${Math.floor(progress * 100)}%`;
}

/** Progress goes to the status line, which RPC clients get as `setStatus`. */
function llamaOperation(action: "load" | "unload" | "download") {
  return operation(
    Type.Object({ model: Text }),
    async ({ model }, { session, dialogs, signal }: OperationScope) => {
      const { manageModel } = await local();
      const onProgress = (served: ServedModel): void =>
        dialogs.setStatus("llama", describeProgress(model, served));

      try {
        const watching = { signal, onProgress };
        return { models: await manageModel(session.modelRuntime, action, model, watching) };
      } finally {
        dialogs.setStatus("llama", undefined);
      }
    },
  );
}

export const accountOperations = {
  get_auth_providers: operation(NOTHING, async (_, { session: { modelRuntime: runtime } }) => {
    const { loginMethods } = await signIn();
    const providers = runtime.getProviders().map(({ id, name }) => ({
      id,
      name,
      methods: loginMethods(runtime, id),
      source: runtime.authSource(id),
      stored: runtime.credentials.get(id) !== undefined,
    }));
    return { providers };
  }),
  /** A session that had no usable model takes the provider's first. */
  login: operation(
    Type.Object({
      provider: Text,
      method: Type.Optional(Type.Enum(["account", "key"])),
      key: Type.Optional(Text),
      baseUrl: Type.Optional(Text),
      browser: Type.Optional(Type.Boolean()),
    }),
    async ({ browser, ...request }, { session, dialogs, signal }) => {
      const { modelRuntime: runtime, model } = session;
      const { login } = await signIn();
      const isDone = await login(runtime, request, { dialogs, signal, browser });

      const [first] = runtime.getModels(request.provider);
      const hasUsableModel = model && runtime.hasConfiguredAuth(model.provider);
      if (isDone && first && !hasUsableModel) {
        runtime.markAsDefault(first);
        await session.setModel(first);
      }
      return { cancelled: !isDone, model: session.model };
    },
  ),
  logout: operation(
    Type.Object({ provider: Text }),
    async ({ provider }, { session: { modelRuntime: runtime } }) => {
      requireProvider(runtime, provider);
      await runtime.credentials.set(provider, undefined);
      runtime.reload();
      return { source: runtime.authSource(provider) };
    },
  ),
  refresh_models: operation(NOTHING, async (_, { session: { modelRuntime: runtime }, signal }) => {
    const { discoverAll } = await local();
    const failures = await discoverAll(runtime);

    const { refreshCatalogue } = await import("../models/catalogue/refresh.ts");
    return { fetched: await refreshCatalogue(runtime, signal), failures };
  }),
  llama_list: operation(NOTHING, async (_, { session }) => ({
    models: await (await local()).discoverModels(session.modelRuntime, "llama.cpp"),
  })),
  llama_load: llamaOperation("load"),
  llama_unload: llamaOperation("unload"),
  llama_download: llamaOperation("download"),
};
