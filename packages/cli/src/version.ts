import { createRequire } from "node:module";

/** The path is from the built file, under `dist/`. */
export const { version } = createRequire(import.meta.url)("../../../../package.json") as { version: string };
