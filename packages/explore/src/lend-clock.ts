/** A realm has its own `Date` and `Math`, and jest copies the timers and `process` into it before they are patched. */
import { TIMERS } from "./vitest/worker-state.js";

/** Makes a test's realm take time and chance from the main one. Returns a function that undoes that. */
export function lendClock(realm: typeof globalThis): () => void {
  if (realm === globalThis) return () => undefined;
  const undo: (() => void)[] = [];
  function lend<T extends object>(owner: T, key: keyof T, value: unknown): void {
    const before = owner[key];
    // Fake timers and spies are the test's own choice.
    if (typeof before !== "function" || "clock" in before || "mock" in before) return;
    owner[key] = value as T[keyof T];
    undo.push(() => owner[key] === value && (owner[key] = before));
  }

  for (const name of TIMERS) lend(realm, name, globalThis[name]);
  lend(realm.Math, "random", Math.random);
  lend(realm.process, "hrtime", process.hrtime);
  lend(realm.process, "uptime", process.uptime);
  const OwnDate = realm.Date;
  if (!("clock" in OwnDate)) lend(OwnDate, "now", Date.now);
  const LentDate: DateConstructor = new Proxy(OwnDate, {
    apply: () => Date(),
    construct: (_target, args, newTarget) =>
      Reflect.construct(
        OwnDate,
        args.length > 0 ? args : [OwnDate.now()],
        newTarget === LentDate ? OwnDate : newTarget,
      ),
  });
  lend(realm, "Date", LentDate);
  return () => undo.forEach((each) => each());
}
