/** Node 20 feeds a handle's `readableWebStream` from native code, with no call that `files.ts` could hold. */
import { fsBinding } from "./files.js";
import type { JobGate } from "./jobs.js";
import { before, replace } from "./replace.js";

/** Each start of reading is held, and then waited for until the stream is full or has ended. */
export function patchHandleStreams(gate: JobGate): void {
  const { prototype } = fsBinding().FileHandle;
  const reading = new WeakMap<object, { end?: (() => void) | undefined }>();
  replace(
    prototype,
    "readStart",
    (start) =>
      function (this: object) {
        if (reading.has(this)) return 0;
        const finish = gate.job("fs.read");
        if (!finish) return start.call(this);
        const read: { end?: (() => void) | undefined } = {};
        reading.set(this, read);
        finish(() => {
          if (reading.get(this) !== read) return;
          read.end = gate.wait();
          start.call(this);
        });
        return 0;
      },
  );
  for (const key of ["readStop", "shutdown", "close"]) {
    before(prototype, key, (handle) => {
      reading.get(handle)?.end?.();
      reading.delete(handle);
    });
  }
}
