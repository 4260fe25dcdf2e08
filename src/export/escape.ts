import { inert } from "../support/text.ts";

export function escapeHtml(text: unknown): string {
  return inert(String(text)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
