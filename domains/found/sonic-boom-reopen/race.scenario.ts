import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep, setImmediate } from "node:timers/promises";
import { always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import SonicBoom from "sonic-boom";

const CLAIM = "end() writes every line";

export default scenario({
  name: "sonic-boom: a rotation beside a shutdown",
  runs: 200,
  expectFail: CLAIM,
  async setup(world) {
    const dest = `${scratch(world, "disk")}/log`;
    const stream = new SonicBoom({ dest });
    await once(stream, "ready");
    world.defer(() => stream.destroy());
    return { dest, stream, isEnding: false };
  },
  actors: {
    async app({ system, act }) {
      for (const line of ["first\n", "last\n"]) system.stream.write(line);
      await setImmediate();
      system.isEnding = true;
      await act("end", undefined, () => system.stream.end());
      await Promise.race([once(system.stream, "close"), sleep(60_000)]);
    },
    rotation: ({ system, act }) => system.isEnding || act("reopen", undefined, () => system.stream.reopen()),
  },
  inspect: ({ system, observe }) => observe("log", readFileSync(system.dest, "utf8")),
  claims: { [CLAIM]: always(observations("log"), ({ value }) => value === "first\nlast\n") },
});
