import { join } from "node:path";
import { BadInput } from "#evidence";
import { seesImports } from "../node/peers.js";
import { Rng } from "../rng.js";
import { isThenable } from "../shapes.js";
import { adoptModuleTimers } from "../sources/module-timers.js";
import { within } from "../sources/scope.js";
import { observe } from "./act.js";
import type { Execution } from "../run/execution.js";
import { callerFrame } from "../record/lines.js";
import { background } from "./background.js";
import { Control } from "./control.js";
import { Driver, RESOURCE_TIMEOUT_MS } from "./driver.js";
import { patchObject, patchProperty } from "./patch.js";
import type { ControlOptions, World } from "./types.js";

/** The `world` of one run. Its functions need no `this`, so `setup({ control })` works. */
export function worldOf(run: Execution): World {
  const { host, resources, recorder, settings: scenario, origin } = run;
  const driver = new Driver(run);
  recorder.secrets.input = run.plan.recordedInput;
  recorder.secrets.environmentOwner = scenario;
  for (const secret of resources.secrets) recorder.secrets.add(secret);
  recorder.ambient.push(...resources.ambient);

  return {
    input: run.plan.input,
    worker: host.worker,
    driver,
    background: (name, task) => background(run, name, task),
    observe: (name, value) => observe(run.scopeFor(), name, value),

    control(name, target, options) {
      const control = new Control(run, driver, name, options);
      return control.standFor(target, control.root(target));
    },

    patch(name: string, object: object, key?: PropertyKey | ControlOptions, options?: ControlOptions) {
      const isWhole = key === undefined || typeof key === "object";
      const control = new Control(run, driver, name, isWhole ? key : options);
      run.cleanUps.push(isWhole ? patchObject(control, object) : patchProperty(control, object, key));
    },

    import<M>(specifier: string) {
      const from = callerFrame()?.file ?? join(host.root, "index.js");
      let isLoading = true;
      // Where the loading itself is seen, a module's top-level `await` may wait for a timer.
      driver.busy(() => isLoading && !seesImports());
      const loading = within({ ...run.scopeFor(), isLoading: true }, () => host.importFresh(specifier, from, run));
      return loading.finally(() => (isLoading = false)) as Promise<M>;
    },

    once<T>(name: string, create: () => T, dispose?: (resource: Awaited<T>) => unknown) {
      const key = resources.keyOf(scenario, name, create);
      if (resources.has(key)) return resources.get(key, create, dispose, recorder.secrets) as T;
      const resume = (): void => {
        if (run.phase === "ended") return;
        run.allow(scenario.timeout);
        if (run.isVirtual) adoptModuleTimers(run);
      };
      run.allow(Math.max(scenario.timeout, RESOURCE_TIMEOUT_MS));
      const resource = resources.get(key, create, dispose, recorder.secrets);
      if (isThenable(resource)) driver.hold(Promise.resolve(resource)).then(resume, resume);
      else resume();
      return resource as T;
    },

    defer(cleanUp) {
      if (typeof cleanUp !== "function") throw new BadInput("defer() needs a function");
      driver.defer(cleanUp);
    },

    secret(value) {
      if (typeof value !== "string" && !(value instanceof Uint8Array)) {
        throw new BadInput(`secret() needs a string or bytes, and got ${typeof value}`);
      }
      if (resources.making > 0) resources.secrets.push(value);
      recorder.secrets.add(value);
      return value;
    },

    reveal(name) {
      if (typeof name !== "string") throw new BadInput(`reveal() needs a name, and got ${typeof name}`);
      recorder.secrets.reveal(name);
    },

    random(stream) {
      run.drewNumbers = true;
      const rng = Rng.of(origin.seed, origin.index, `stream ${stream}`);
      return () => rng.float();
    },
  };
}
