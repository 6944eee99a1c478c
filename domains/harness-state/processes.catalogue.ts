/** Shows that the proofs with real processes can fail. These mutants run in the wrapper's own process. */
import { catalogue } from "inquest/mutate";
import { killedHolder } from "./scenarios/lock.scenario.js";
import { stubborn } from "./scenarios/teardown.scenario.js";

export default catalogue({
  scenarios: [stubborn, killedHolder],
  mutants: [
    {
      name: "a real SIGKILL goes out before the terminal write",
      file: "./src/wrapper/supervise.ts",
      find: "const killed = await finish(",
      replace: "provider.killAll(); const killed = await finish(",
      killedBy: "the record says signal 9, though the wrapper died of it",
    },
    {
      name: "the lock is shared",
      file: "./src/local-host.ts",
      find: '["-x", "3"]',
      replace: '["-s", "3"]',
      killedBy: "a live holder keeps others out",
    },
  ],
});
