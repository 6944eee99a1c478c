// https://github.com/simonlast/node-persist/issues/99: a short value is written over a long one, whose tail stays.
import { always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import { aroundFix, outcomeOf } from "./around-fix.js";

interface Storage {
  init(): Promise<unknown>;
  setItem(key: string, value: unknown): Promise<unknown>;
  getItem(key: string): Promise<unknown>;
}

type Persist = { default: { create(options: { dir: string }): Storage } };

const READABLE = "the item can be read back";

export default await aroundFix<Persist>("persist", READABLE, ({ default: persist }, common) =>
  scenario({
    ...common,
    async setup(world) {
      const storage = persist.create({ dir: scratch(world, "disk") });
      await storage.init();
      return storage;
    },
    actors: {
      long: ({ system }) => system.setItem("messages", ["A", "B", "C"]),
      short: ({ system }) => system.setItem("messages", ["A", "B"]),
    },
    inspect: async ({ system, observe }) => observe("read", await outcomeOf(system.getItem("messages"))),
    claims: { [READABLE]: always(observations<string>("read"), ({ value }) => value === "ok") },
  }),
);
