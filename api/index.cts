/** `inquest` for a `require` that cannot load ES modules, such as jest's. */
import loadInMainRealm = require("../packages/explore/src/main-realm.cjs");

const api = loadInMainRealm("../../../api/index.js") as object;
const { exploreIn } = loadInMainRealm("./explore.js") as {
  exploreIn(realm: typeof globalThis, ...args: unknown[]): unknown;
};

export = { ...api, explore: (...args: unknown[]) => exploreIn(globalThis, ...args) };
