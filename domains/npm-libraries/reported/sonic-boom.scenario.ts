// https://github.com/pinojs/sonic-boom/pull/24: a log that is ended while its file reopens never finishes.
import { type EventEmitter, once } from "node:events";
import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import { aroundFix } from "./around-fix.js";

type SonicBoom = { default: new (file: string) => EventEmitter & { reopen(): void; end(): void } };

const FINISHES = "the log finishes";

export default await aroundFix<SonicBoom>("sonic-boom", FINISHES, ({ default: Log }, common) =>
  scenario({
    ...common,
    async setup(world) {
      const file = `${scratch(world, "disk")}/log`;
      const log = new Log(file);
      await once(log, "ready");
      return { file, log };
    },
    actors: {
      async service({ system: { file, log }, observe }) {
        log.reopen();
        await stat(file);
        log.end();
        observe("end", await Promise.race([once(log, "finish").then(() => "finished"), sleep(60_000, "gave up")]));
      },
    },
    claims: { [FINISHES]: always(observations<string>("end"), ({ value }) => value === "finished") },
  }),
);
