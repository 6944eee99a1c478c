import { readdirSync, readFileSync } from "node:fs";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import winston from "winston";

const CLAIM = "every line is in some file";
const LINES = ["one", "two", "three", "four"];

export default scenario({
  name: "winston: lines that are logged as a file opens",
  runs: 200,
  expectFail: CLAIM,
  setup: (world) => scratch(world, "disk"),
  actors: {
    async app({ system, act }) {
      const logger = winston.createLogger({
        format: winston.format.printf(({ message }) => String(message)),
        transports: [new winston.transports.File({ filename: `${system}/app.log`, maxsize: 8 })],
      });
      for (const line of LINES) {
        await act("info", line, () => void logger.info(line));
        await setImmediate();
      }
      await sleep(60_000);
    },
  },
  inspect({ system, observe }) {
    const text = readdirSync(system).map((name) => readFileSync(`${system}/${name}`, "utf8"));
    observe("lines", text.join("").split("\n").slice(0, -1));
  },
  claims: { [CLAIM]: always(observations<string[]>("lines"), ({ value }) => value.length === LINES.length) },
});
