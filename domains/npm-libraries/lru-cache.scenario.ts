import { always, observations, scenario, type Scenario } from "inquest";
import { DeleteFirstProfiles, Profiles } from "./profiles.js";

const FRESH = "the cache ends with the new name";

const renaming = (name: string, Implementation: typeof Profiles, expectFail?: string): Scenario =>
  scenario({
    name,
    setup(world) {
      const rows = new Map([["7", "old"]]);
      const table = {
        load: async (id: string) => rows.get(id)!,
        save: async (id: string, value: string) => void rows.set(id, value),
      };
      return new Implementation(world.control("table", table));
    },
    actors: {
      reader: ({ system }) => system.name("7"),
      writer: ({ system }) => system.rename("7", "new"),
    },
    inspect: async ({ system, observe }) => observe("name", await system.name("7")),
    claims: { [FRESH]: always(observations<string>("name"), ({ value }) => value === "new") },
    expectFail,
  });

export const correct = renaming("lru-cache fetch races delete", Profiles);
export const misuse = renaming("lru-cache deleted before the write", DeleteFirstProfiles, FRESH);
