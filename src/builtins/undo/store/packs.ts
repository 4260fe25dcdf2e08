import { hash, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** A hash, and for stored bytes also where they are: `"<hash> <pack> <offset> <size>"`. */
export type Content = string;

const HASH_LENGTH = 27;
const BATCH_BYTES = 2 ** 20;

export function hashBytes(bytes: Uint8Array): string {
  return hash("sha256", bytes, "base64url").slice(0, HASH_LENGTH);
}

export function hashOf(content: Content): string {
  return content.slice(0, HASH_LENGTH);
}

export function placeOf(content: Content): { pack: string; offset: number; size: number } {
  const [, pack = "", offset, size] = content.split(" ");
  return { pack, offset: Number(offset), size: Number(size) };
}

/**
 * Copies of files, end to end. A pack is written once, by one process, and is deleted whole when
 * nothing points into it, so none of this needs a lock. One file for each copy would be several
 * times slower.
 */
export class Packs {
  constructor(readonly directory: string) {}

  read(content: Content): Buffer {
    const { pack, offset, size } = placeOf(content);
    const bytes = Buffer.alloc(size);

    if (this.sizeOf(pack) >= offset + size) {
      const descriptor = fs.openSync(path.join(this.directory, pack), "r");
      try {
        fs.readSync(descriptor, bytes, 0, size, offset);
      } finally {
        fs.closeSync(descriptor);
      }
    }
    if (hashBytes(bytes) !== hashOf(content)) throw new Error("its stored copy is damaged or gone");
    return bytes;
  }

  /** -1 for a pack that is not there. */
  sizeOf(pack: string): number {
    return fs.statSync(path.join(this.directory, pack), { throwIfNoEntry: false })?.size ?? -1;
  }

  /** What `fill` adds can be read once this has resolved. If it rejects, nothing is left. */
  async write<T>(fill: (pack: PackWriter) => T | Promise<T>, { flush = false } = {}): Promise<T> {
    const writer = new PackWriter(this.directory);
    try {
      const result = await fill(writer);
      writer.finish(flush);
      return result;
    } catch (error) {
      writer.discard();
      throw error;
    }
  }
}

export class PackWriter {
  private readonly name = randomBytes(6).toString("hex");
  private descriptor: number | undefined;
  /** Small copies gather here, and are written together. */
  private batch: Buffer | undefined;
  private batched = 0;
  private size = 0;

  constructor(private readonly directory: string) {}

  /** Bytes that equal an `earlier` copy are not stored again. The caller may reuse its buffer. */
  add(bytes: Uint8Array, earlier?: Content): Content {
    const hashed = hashBytes(bytes);
    if (earlier && hashOf(earlier) === hashed) return earlier;

    const content = `${hashed} ${this.name} ${this.size} ${bytes.length}`;
    this.size += bytes.length;
    if (this.batched + bytes.length > BATCH_BYTES) this.writeBatch();

    if (bytes.length > BATCH_BYTES) {
      this.append(bytes);
    } else {
      this.batch ??= Buffer.allocUnsafe(BATCH_BYTES);
      this.batch.set(bytes, this.batched);
      this.batched += bytes.length;
    }
    return content;
  }

  finish(flush: boolean): void {
    this.writeBatch();
    if (this.descriptor === undefined) return;

    if (flush) fs.fsyncSync(this.descriptor);
    fs.closeSync(this.descriptor);
  }

  discard(): void {
    if (this.descriptor === undefined) return;
    fs.closeSync(this.descriptor);
    fs.rmSync(path.join(this.directory, this.name), { force: true });
  }

  private writeBatch(): void {
    if (this.batch) this.append(this.batch.subarray(0, this.batched));
    this.batched = 0;
  }

  private append(bytes: Uint8Array): void {
    if (this.descriptor === undefined) {
      fs.mkdirSync(this.directory, { recursive: true, mode: 0o700 });
      this.descriptor = fs.openSync(path.join(this.directory, this.name), "wx", 0o600);
    }
    fs.writeFileSync(this.descriptor, bytes);
  }
}
