/** Node has two kinds of module hooks: synchronous ones, and older ones that run in a thread. One function serves as both. */
import Module from "node:module";

export type Eventual<T> = T | Promise<T>;

export type Hook<Context, Output> = (
  subject: string,
  context: Context,
  next: (subject: string, context?: Partial<Context>) => Eventual<Output>,
) => Eventual<Output>;

/** Uses a value at once, or once it has come. */
export const andThen = <A, B>(value: Eventual<A>, use: (value: A) => B): Eventual<B> =>
  value instanceof Promise ? value.then(use) : use(value);

const [major = 0, minor = 0, patch = 0] = process.versions.node.split(".").map(Number);

/** By major version, the first Node whose synchronous hooks leave CommonJS whole. These are the versions that tsx trusts. */
const FIRST_SOUND: Record<number, [minor: number, patch: number]> = { 22: [22, 3], 24: [11, 1], 25: [1, 0] };

const first = FIRST_SOUND[major];
export const hasSynchronousHooks = first ? (minor - first[0] || patch - first[1]) >= 0 : major > 25;

export const registerHooks = (hooks: object): void => void Reflect.get(Module, "registerHooks")(hooks);

/** From here on Node warns of `register` (DEP0205). */
export const hasOnlySynchronousHooks = major >= 26;
