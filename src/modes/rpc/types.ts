import type { DataOf, InputOf, OperationName } from "../../commands/table.ts";
import type { JsonAgentSessionEvent } from "../../protocol/events.ts";
import type { NoticeLevel, WidgetOptions } from "../../protocol/ui.ts";
import type { ExtensionError } from "../../session/bindings.ts";

export type RpcCommand = {
  [Name in OperationName]: { id?: string; type: Name } & InputOf<Name>;
}[OperationName];

export type RpcResponse = { id?: string; type: "response" } & (
  | { [Name in OperationName]: { command: Name; success: true; data: DataOf<Name> } }[OperationName]
  | { command: string; success: false; error: string }
);

export type RpcSessionState = DataOf<"get_state">;

export type UiCall =
  | { method: "select"; title: string; options: string[]; timeout?: number }
  | { method: "confirm"; title: string; message: string; timeout?: number }
  | { method: "input"; title: string; placeholder?: string; timeout?: number; secret?: boolean }
  | { method: "editor"; title: string; prefill?: string }
  | { method: "notify"; message: string; notifyType?: NoticeLevel }
  | { method: "setStatus"; statusKey: string; statusText?: string }
  | {
      method: "setWidget";
      widgetKey: string;
      widgetLines?: string[];
      widgetPlacement?: WidgetOptions["placement"];
    }
  | { method: "setTitle"; title: string }
  | { method: "set_editor_text"; text: string };

export type RpcExtensionUIRequest = { type: "extension_ui_request"; id: string } & UiCall;

export type RpcExtensionUIResponse = { type: "extension_ui_response"; id: string } & (
  | { value: string }
  | { confirmed: boolean }
  | { cancelled: true }
);

/** Everything on stdout that is not a response. */
export type RpcEvent =
  JsonAgentSessionEvent | RpcExtensionUIRequest | ({ type: "extension_error" } & ExtensionError);
