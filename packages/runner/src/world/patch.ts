/** Control in place, for code that already holds its reference. */
import { EventEmitter } from "node:events";
import { BadInput } from "#evidence";
import { currentScope } from "../sources/scope.js";
import type { Control, Place } from "./control.js";
import { libraryOf } from "./libraries/presets.js";
import { type Callable, isClass, isObject, methodsOf } from "../shapes.js";

type Undo = () => void;

/** Returns `undefined` if the property cannot be replaced. */
function replace(object: object, key: PropertyKey, field: PropertyDescriptor): Undo | undefined {
  const own = Reflect.getOwnPropertyDescriptor(object, key);
  const keepsShape = own && "value" in own && "value" in field;
  const shape = {
    configurable: true,
    enumerable: own?.enumerable ?? false,
    ...("value" in field && { writable: true }),
  };
  if (!Reflect.defineProperty(object, key, keepsShape ? field : { ...shape, ...field })) return undefined;
  return () => void (own ? Reflect.defineProperty(object, key, own) : Reflect.deleteProperty(object, key));
}

/** Controls `object[key]`. Returns a function that undoes it. */
export function patchProperty(control: Control, object: object, key: PropertyKey): Undo {
  const title = `patch("${control.name}")`;
  if (Object(object) !== object) throw new BadInput(`${title} needs an object, and got ${String(object)}`);
  const value: unknown = Reflect.get(object, key);
  if (Object(value) !== value) {
    throw new BadInput(`${title}: ${String(key)} is ${typeof value}, and must be a method or an object`);
  }
  if (isObject(value) && canBeChanged(value)) return patchObject(control, value);
  const library = typeof value === "function" ? libraryOf(object) : undefined;
  const root = control.root(value as object);
  const place = { ...root, library: library ?? root.library };
  const method = value as Callable;
  const controlled = library
    ? control.wrap(place, key, method, (self, args) =>
        // Drizzle's `select` is a method too, and is no call until it is awaited.
        library.schedules({ self: (self ?? object) as object, key: String(key), args })
          ? control.callFunction(place, String(key), method, self ?? object, args)
          : control.callMethod(place, String(key), method, (self ?? object) as object, args),
      )
    : control.standFor(value as object, place);
  const undo = replace(object, key, { value: controlled });
  if (undo) return undo;
  throw new BadInput(
    `${title}: ${String(key)} cannot be replaced. A module's exported functions never can: patch the object that they use`,
  );
}

const canBeChanged = (object: object): boolean => Object.isExtensible(object) && !Array.isArray(object);

/** Controls every method of an object, whoever holds it. Returns a function that undoes it. */
export function patchObject(control: Control, target: object): Undo {
  const place = control.root(target);
  if (!canBeChanged(target)) {
    throw new BadInput(`patch("${control.name}"): the object cannot be changed; name a property that holds it`);
  }
  const keys = (control.calls.keys = new WeakMap());
  let depth = 0;

  /** An object's calls on itself are part of the call that they serve, as under `control`. A method's return is not. */
  function isInside(key: string): boolean {
    if (depth > 0) return true;
    const call = currentScope()?.call;
    return call !== undefined && !call.arrived && keys.has(call) && keys.get(call) !== key;
  }

  function controlled(key: string, method: Callable): Callable {
    // A method that is not scheduled runs at once, and what it reads of its own object must be the real thing.
    const counted = new Proxy(method, {
      apply(_method, self: unknown, args: unknown[]) {
        depth += place.library ? 1 : 0;
        try {
          return method.apply(self, args);
        } finally {
          depth -= place.library ? 1 : 0;
        }
      },
    });
    return control.wrap(place, key, method, (self, args) =>
      isInside(key)
        ? method.apply(self, args)
        : control.callMethod(place, key, counted, (self ?? target) as object, args),
    );
  }

  const undos = methodsOf(target).map((key) => {
    const method = Reflect.get(target, key) as Callable;
    // A library emits its events from sockets, where there is no caller to tell from a callee.
    const isLibrarys = place.library && (key.startsWith("_") || key in EventEmitter.prototype);
    if (isLibrarys || typeof method !== "function") return undefined;
    if (isClass(method) && !control.followsStatics(place, key)) return undefined;
    return replace(target, key, { value: controlled(key, method) });
  });
  if (place.follows) undos.push(...followProperties(control, place, target, () => isInside("")));
  return () => undos.reverse().forEach((undo) => undo?.());
}

function followProperties(
  control: Control,
  place: Place,
  target: object,
  isInside: () => boolean,
): (Undo | undefined)[] {
  return Object.entries(Object.getOwnPropertyDescriptors(target)).map(([key, field]) => {
    if (!field.configurable || control.property(place, key, field.value) === field.value) return undefined;
    replace(target, key, {
      get: () => (isInside() ? field.value : control.property(place, key, field.value)),
      set: (value) => void (field.value = value),
    });
    return () => void Reflect.defineProperty(target, key, field);
  });
}
