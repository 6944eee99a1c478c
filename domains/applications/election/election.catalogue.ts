import { catalogue } from "inquest/mutate";
import { repaired } from "./election.scenario.js";

export default catalogue({
  scenarios: [repaired],
  mutants: [
    {
      name: "a vote is not written to disk",
      file: "./member.ts",
      find: "this.disk.votedFor = ",
      replace: "",
      killedBy: "never two leaders in one term",
    },
    {
      name: "a member votes for whoever asks",
      file: "./member.ts",
      find: " && (this.votedFor ?? from) === from",
      replace: "",
      killedBy: "never two leaders in one term",
    },
    {
      name: "a candidate does not count its own vote as cast",
      file: "./member.ts",
      find: "this.#term + 1, this.id",
      replace: "this.#term + 1, undefined",
      killedBy: "never two leaders in one term",
    },
  ],
});
