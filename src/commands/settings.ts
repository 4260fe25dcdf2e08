import * as Type from "typebox/type";
import { QUEUE_MODES, Settings } from "../config/settings-schema.ts";
import { nearest } from "../support/text.ts";
import { NOTHING, operation, Text } from "./operation.ts";

const Toggle = Type.Object({ enabled: Type.Boolean() });
const QueueMode = Type.Object({ mode: Type.Enum([...QUEUE_MODES]) });

function knownKey(key: string): string {
  const [name = ""] = key.split(".");
  if (Object.hasOwn(Settings.properties, name)) return key;

  const [close] = nearest(name, Object.keys(Settings.properties));
  const advice = close ? `Did you mean ${close}?` : "docs/configuration.md lists them.";
  throw new Error(`There is no setting "${name}". ${advice}`);
}

export const settingsOperations = {
  set_steering_mode: operation(QueueMode, ({ mode }, { session }) => session.setSteeringMode(mode)),
  set_follow_up_mode: operation(QueueMode, ({ mode }, { session }) =>
    session.setFollowUpMode(mode),
  ),
  set_auto_compaction: operation(Toggle, ({ enabled }, { session }) =>
    session.setAutoCompactionEnabled(enabled),
  ),
  set_auto_retry: operation(Toggle, ({ enabled }, { session }) =>
    session.setAutoRetryEnabled(enabled),
  ),
  /** For this session. Answers with the tools that are on now. */
  set_active_tools: operation(
    Type.Object({ names: Type.Array(Text) }),
    ({ names }, { session }) => {
      session.setActiveToolsByName(names);
      return { names: session.getActiveToolNames() };
    },
  ),
  /** Applies at once, and is saved in the user's settings. Without a value, the key is removed. */
  set_setting: operation(
    Type.Object({ key: Text, value: Type.Optional(Type.Unknown()) }),
    ({ key, value }, { session }) => session.settingsManager.set(knownKey(key), value),
  ),
  /** For this process. The project's files are read, or dropped, by the next reload. */
  set_project_trust: operation(
    Type.Object({ trusted: Type.Boolean() }),
    ({ trusted }, { session }) => session.settingsManager.setProjectTrusted(trusted),
  ),
  reload: operation(NOTHING, (_, { session }) => session.reload(), "idle"),
};
