import type { ControlOptions } from "../types.js";
import { drizzle } from "./drizzle.js";
import { ioredis } from "./ioredis.js";
import type { Library } from "./library.js";
import { pg, pglite } from "./postgres.js";

const LIBRARIES = [pg, pglite, ioredis, drizzle];

/** Options for `control` and `patch`. Spread one to add more: `{ ...presets.pg, faults: ["lose-reply"] }`. */
export const presets: Readonly<Record<"pg" | "pglite" | "ioredis", Readonly<ControlOptions>>> = {
  pg: { follow: true, library: pg },
  pglite: { follow: true, library: pglite },
  ioredis: { follow: true, library: ioredis },
};

/** An object that makes up any property that it is asked for, such as an RPC stub, would look like every library. */
export const libraryOf = (object: object): Library | undefined =>
  Reflect.get(object, "inquest.absent") === undefined ? LIBRARIES.find((each) => each.recognises(object)) : undefined;
