import { replace } from "./replace.js";

/** `structuredClone` refuses a proxy. If it does, it is tried again with what `unwrap` makes of the value. */
export function patchCloning(unwrap: (value: unknown) => unknown): void {
  replace(globalThis, "structuredClone", (clone) => (...args) => {
    try {
      return clone(...args);
    } catch (error) {
      if ((error as Error).name !== "DataCloneError") throw error;
      return clone(unwrap(args[0]), ...args.slice(1));
    }
  });
}
