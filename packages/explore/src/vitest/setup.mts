/** The first setup file of each worker. Vite may load its own copy of this file, but not of the rest. */
const load = process.getBuiltinModule("module").createRequire(import.meta.url);

await (load("./worker.js") as typeof import("./worker.js")).attach();
