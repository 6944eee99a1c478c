// https://github.com/coopernurse/node-pool/issues/159: `clear` misses a resource that was still being made.
import { type FileHandle, open } from "node:fs/promises";
import { always, observations, scenario } from "inquest";
import { aroundFix } from "./around-fix.js";

interface GenericPool {
  default: { createPool(factory: object, options: object): { drain(): Promise<void>; clear(): Promise<void> } };
}

const CLOSED = "a pool that is drained and cleared leaves nothing open";

export default await aroundFix<GenericPool>("generic-pool", CLOSED, ({ default: { createPool } }, common) =>
  scenario({
    ...common,
    setup(world) {
      const handles = new Set<FileHandle>();
      world.defer(() => Promise.all([...handles].map((handle) => handle.close())));
      return handles;
    },
    actors: {
      async service({ system: handles, observe }) {
        const factory = {
          create: () => open(import.meta.filename).then((handle) => (handles.add(handle), handle)),
          destroy: (handle: FileHandle) => handle.close().then(() => handles.delete(handle)),
        };
        const pool = createPool(factory, { min: 2, max: 2 });
        await pool.drain();
        await pool.clear();
        observe("open", handles.size);
      },
    },
    claims: { [CLOSED]: always(observations<number>("open"), ({ value }) => value === 0) },
  }),
);
