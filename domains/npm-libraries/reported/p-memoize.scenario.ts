// https://github.com/sindresorhus/p-memoize/issues/43: calls made before the first has answered each do the work.
import { pbkdf2 } from "node:crypto";
import { promisify } from "node:util";
import { claim, observations, scenario } from "inquest";
import { aroundFix } from "./around-fix.js";

type PMemoize = { default<F>(work: F): F };

const ONCE = "the key is derived once";

export default await aroundFix<PMemoize>("p-memoize", ONCE, ({ default: memoize }, common) =>
  scenario({
    ...common,
    setup: (world) =>
      memoize((phrase: string) => {
        world.observe("derivation", phrase);
        return promisify(pbkdf2)(phrase, "salt", 1, 16, "sha256");
      }),
    actors: { first: ({ system }) => system("phrase"), second: ({ system }) => system("phrase") },
    claims: { [ONCE]: claim(observations("derivation"), (all) => all.length === 1) },
  }),
);
