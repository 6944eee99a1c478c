/** `inquest/generated` for a `require` that cannot load ES modules, such as jest's. */
import loadInMainRealm = require("../packages/explore/src/main-realm.cjs");

export = loadInMainRealm("../../../api/generated.js");
