/** The fields that can be read from an object although its prototypes hold them. */
export interface Inherited {
  getters: string[];
  /** Data, such as the default values of a Protocol Buffers message. */
  defaults: string[];
  /** The private fields of its classes, which nothing outside them can read. */
  hidden: string[];
}

/** `this.#cents`, unless it is called; or a field that a compiler for an older target has put in a `WeakMap`. */
const PRIVATE_FIELD = /\bthis\.(#[\p{ID_Continue}$]+)(?![\p{ID_Continue}$]|\s*\()|\b__privateAdd\(this|\.set\(this,/gu;

/** Only a class's source tells that it has them. */
function privateFieldsOf(prototype: object): string[] {
  const maker: unknown = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  if (typeof maker !== "function") return [];
  return [...Function.prototype.toString.call(maker).matchAll(PRIVATE_FIELD)].map(([, name]) => name ?? "#private");
}

const byPrototype = new WeakMap<object, Inherited>();

/** What an object inherits, methods and `Object.prototype` aside. */
export function inheritedBy(value: object): Inherited {
  const prototype = Object.getPrototypeOf(value) as object | null;
  let inherited = prototype && byPrototype.get(prototype);
  if (inherited) return inherited;
  inherited = { getters: [], defaults: [], hidden: [] };
  for (let at = prototype; at && Object.getPrototypeOf(at); at = Object.getPrototypeOf(at) as object | null) {
    inherited.hidden.push(...new Set(privateFieldsOf(at)));
    for (const [key, field] of Object.entries(Object.getOwnPropertyDescriptors(at))) {
      if (field.get) inherited.getters.push(key);
      else if (field.enumerable && typeof field.value !== "function") inherited.defaults.push(key);
    }
  }
  if (prototype) byPrototype.set(prototype, inherited);
  return inherited;
}
