/** The fields that can be read from an object although its prototypes hold them. */
export interface Inherited {
  getters: string[];
  /** Data, such as the default values of a Protocol Buffers message. */
  defaults: string[];
}

const byPrototype = new WeakMap<object, Inherited>();

/** What an object inherits, methods and `Object.prototype` aside. */
export function inheritedBy(value: object): Inherited {
  const prototype = Object.getPrototypeOf(value) as object | null;
  let inherited = prototype && byPrototype.get(prototype);
  if (inherited) return inherited;
  inherited = { getters: [], defaults: [] };
  for (let at = prototype; at && Object.getPrototypeOf(at); at = Object.getPrototypeOf(at) as object | null) {
    for (const [key, field] of Object.entries(Object.getOwnPropertyDescriptors(at))) {
      if (field.get) inherited.getters.push(key);
      else if (field.enumerable && typeof field.value !== "function") inherited.defaults.push(key);
    }
  }
  if (prototype) byPrototype.set(prototype, inherited);
  return inherited;
}
