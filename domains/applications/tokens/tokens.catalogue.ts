import { catalogue } from "inquest/mutate";
import { repaired } from "./tokens.scenario.js";

export default catalogue({
  scenarios: [repaired],
  mutants: [
    {
      name: "each request makes its own refresh",
      file: "./client.ts",
      find: "refreshing ??= ",
      replace: "refreshing = ",
      killedBy: "every request is served",
    },
    {
      name: "a late 401 refreshes again",
      file: "./client.ts",
      find: "if (tokens === used) ",
      replace: "",
      killedBy: "every request is served",
    },
    {
      name: "the retry does not wait for the refresh",
      file: "./client.ts",
      find: "await refreshOnce();",
      replace: "void refreshOnce();",
      killedBy: "every request is served",
    },
  ],
});
