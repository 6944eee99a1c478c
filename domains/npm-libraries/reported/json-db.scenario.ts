// https://github.com/Belphemur/node-json-db/issues/484: each push loads the file, and a late load discards the other's record.
import { readFileSync } from "node:fs";
import { always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import { aroundFix } from "./around-fix.js";

interface JsonDb {
  Config: new (file: string) => object;
  JsonDB: new (config: object) => { push(path: string, value: unknown): Promise<void> };
}

const KEPT = "both records are in the file";

export default await aroundFix<JsonDb>("json-db", KEPT, ({ Config, JsonDB }, common) =>
  scenario({
    ...common,
    setup(world) {
      const file = `${scratch(world, "disk")}/db.json`;
      return { file, db: new JsonDB(new Config(file)) };
    },
    actors: {
      first: ({ system }) => system.db.push("/first", 1),
      second: ({ system }) => system.db.push("/second", 2),
    },
    inspect: ({ system, observe }) => observe("file", readFileSync(system.file, "utf8")),
    claims: {
      [KEPT]: always(observations<string>("file"), ({ value }) =>
        ['{"first":1,"second":2}', '{"second":2,"first":1}'].includes(value),
      ),
    },
  }),
);
