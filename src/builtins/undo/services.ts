import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { Recovery } from "./recovery.ts";
import { Review } from "./review.ts";
import { Travel } from "./travel.ts";
import type { Workspace } from "./workspace.ts";

/** What the user can ask of undo. It is loaded apart from the recording, which every edit needs. */
export class Services {
  readonly travel: Travel;
  readonly review: Review;
  readonly recovery: Recovery;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, workspace: Workspace) {
    this.travel = new Travel(pi, ctx, workspace);
    this.review = new Review(pi, ctx, workspace, this.travel);
    this.recovery = new Recovery(workspace);
  }
}
