import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { readTextFile } from "../../../support/files.ts";
import type { Content } from "../store/packs.ts";
import type { Store } from "../store/store.ts";
import { type Folder, loadPicture, savePicture } from "./picture.ts";
import { type ScanOptions, scan, TooLarge } from "./scan.ts";

export interface Picture {
  root: Folder;
  content: Content;
}

/** Takes pictures of a project, each starting from the latest that any session took. */
export class Camera {
  private latest: Picture | undefined;
  private refusal: TooLarge | undefined;

  constructor(
    private readonly store: Store,
    private readonly options: () => Pick<ScanOptions, "limits" | "ours">,
  ) {
    const { root } = store;
    if (root === homedir() || root === path.dirname(root)) {
      this.refusal = new TooLarge("pink is not in a project's folder");
    }
  }

  /** One that is to be compared `with` another covers all that the other does. */
  async take(wanted: { with?: Picture; signal?: AbortSignal } = {}): Promise<Picture> {
    if (this.refusal) throw this.refusal;
    const { root, packs } = this.store;
    const earlier = wanted.with ?? this.readLatest();
    const options = { ...this.options(), keepsCover: Boolean(wanted.with), signal: wanted.signal };

    try {
      const picture = await packs.write(async (pack) => {
        const found = await scan(root, earlier?.root, pack, options);
        return found === earlier?.root
          ? earlier
          : { root: found, content: savePicture(found, pack) };
      });
      this.noteLatest(picture);
      return picture;
    } catch (error) {
      if (error instanceof TooLarge && !wanted.with) this.refusal = error;
      throw error;
    }
  }

  load(content: Content): Picture {
    return { content, root: loadPicture(content, this.store.packs, this.latest?.root) };
  }

  /** Without one that is whole, the next scan just reads everything. */
  private readLatest(): Picture | undefined {
    try {
      const content = readTextFile(this.store.latestFile);
      if (content !== this.latest?.content) this.latest = content ? this.load(content) : undefined;
    } catch {
      this.latest = undefined;
    }
    return this.latest;
  }

  private noteLatest(picture: Picture): void {
    if (picture.content === this.latest?.content) return;
    this.latest = picture;

    // Not flushed: it is only a cache, and this is on the path of every command.
    const temporary = `${this.store.latestFile}.${randomBytes(4).toString("hex")}`;
    try {
      fs.writeFileSync(temporary, picture.content);
      fs.renameSync(temporary, this.store.latestFile);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  }
}
