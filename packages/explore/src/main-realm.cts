/**
 * Loads our modules with Node's own loader. jest gives each test file a realm of its own, with a copy of `process` and
 * its own registry of modules. The scheduler needs the real process, and one instance of itself in it.
 */
import vm = require("node:vm");

const realProcess = vm.runInThisContext("process") as NodeJS.Process;

/** Loads a file, by its path from this folder. */
const loadInMainRealm: (path: string) => unknown = realProcess.getBuiltinModule("module").createRequire(__filename);

export = loadInMainRealm;
