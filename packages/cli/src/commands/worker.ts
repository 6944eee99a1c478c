import { availableParallelism } from "node:os";
import { findRoot, SIGNALS } from "#project";
import { wholeNumber } from "../arguments.js";
import type { DefineCommand } from "../program.js";
import { addressOf, printNotice, queueOption } from "../queue.js";
import { version } from "../version.js";

const nextSignal = (): Promise<unknown> =>
  new Promise((resolve) => SIGNALS.forEach((name) => process.on(name, resolve)));

const define: DefineCommand = (command) =>
  command
    .description('do the jobs of "run --queue" and "mutate --queue" in this checkout, until stopped')
    .addOption(queueOption("the Redis to listen on").makeOptionMandatory())
    .option(
      "--jobs <n>",
      `jobs to do at once; this machine has ${availableParallelism()} cores`,
      wholeNumber(1, 256),
      1,
    )
    .action(async ({ queue, jobs }: { queue: string; jobs: number }) => {
      const { serve } = await import("#fleet");
      const signalled = nextSignal();
      const address = await addressOf(queue);
      const service = await serve(findRoot("."), { address, version, jobs, onNotice: printNotice });
      await signalled;
      void nextSignal().then(service.kill);
      await service.stop();
      printNotice("the worker has stopped");
      // If Redis is away, BullMQ's timers would go on waiting for it.
      process.exit(0);
    });

export default define;
