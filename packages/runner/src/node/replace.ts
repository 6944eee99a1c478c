import { BadInput } from "#evidence/bad-input";
import type { Callable } from "../shapes.js";

/** Refuses a Node that lacks something that the scheduler stands on. */
export function need(holds: unknown, what: string): void {
  if (holds) return;
  throw new BadInput(
    `Inquest cannot schedule code on this Node (${process.version}): ${what}. Use Node 20.19 or later, with no --permission or --frozen-intrinsics`,
  );
}

/** One of the symbols that Node does not export, found on an object that has it. */
export const symbolOf = (owner: object, name: string): symbol | undefined =>
  Object.getOwnPropertySymbols(owner).find(({ description }) => description === name);

/** Replaces a function with one that has its name and its other properties, and makes sure that this took. */
export function replace<F = Callable>(owner: object, key: PropertyKey, make: (original: F) => Callable): void {
  const original: unknown = Reflect.get(owner, key);
  need(typeof original === "function", `it has no ${String(key)}`);
  const replacement = make(original as F);
  const { prototype: _prototype, ...fields } = Object.getOwnPropertyDescriptors(original as Callable);
  Object.defineProperties(replacement, fields);
  const enumerable = Reflect.getOwnPropertyDescriptor(owner, key)?.enumerable ?? false;
  Reflect.defineProperty(owner, key, { value: replacement, writable: true, configurable: true, enumerable });
  need(Reflect.get(owner, key) === replacement, `${String(key)} could not be replaced`);
}

/** Runs `notice` before each call of a method. */
export function before<T extends object>(owner: T, key: string, notice: (self: T, ...args: unknown[]) => void): void {
  replace(
    owner,
    key,
    (original) =>
      function (this: T, ...args) {
        notice(this, ...args);
        return original.apply(this, args);
      },
  );
}
