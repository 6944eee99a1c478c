import { http } from "#drivers";
import type { World } from "#runner";
import { type Checkpoint, Deployment } from "./deployment.js";
import { planOf, type ServiceOptions } from "./options.js";
import { type Replica, withPlain } from "./plain.js";
import { Programs } from "./programs.js";
import type { ContentsOptions, Table } from "./stores/store.js";

/** Its own `fetch` and `request` reach the first replica. */
export interface Service<Prepared = undefined> extends Replica {
  readonly replicas: Replica[];
  /** What the `prepare` function returned. */
  readonly prepared: Prepared;
  /** What the stores hold, for `inspect`. */
  contents(options?: ContentsOptions): Promise<Table[]>;
}

interface State {
  checkpoint: Checkpoint;
  prepared: unknown;
}

const states = new WeakMap<Deployment, Map<unknown, State>>();
let waits = 0;

/** Starts a service once for each worker, and gives each run the same stores to begin with. */
export async function service<Prepared = undefined>(
  world: World,
  name: string,
  options: ServiceOptions<Prepared>,
): Promise<Service<Prepared>> {
  const { driver } = world;
  const plan = planOf(name, options);
  const key = `service ${JSON.stringify(plan, (_key, value) => (typeof value === "function" ? String(value) : value))}`;
  const deployment = await world.once(key, async () => {
    const programs = new Programs(world, plan.cwd);
    driver.defer(() => programs.close());
    const made = new Deployment(plan, programs);
    states.set(made, new Map());
    await made.open();
    return made;
  });
  driver.findSecrets(deployment.environment);
  const { prepare } = options;
  const known = states.get(deployment)!;
  const identity = typeof prepare === "function" ? prepare : undefined;
  if (known.get(identity)?.checkpoint.start !== deployment.starts) {
    await world.once(`service wait ${waits++}`, async () => {
      await deployment.restore(deployment.initial);
      const prepared = identity && (await withPlain(deployment, () => undefined, identity));
      known.set(identity, { prepared, checkpoint: await deployment.checkpoint() });
    });
  }
  const state = known.get(identity)!;
  await driver.hold(driver.outside(() => deployment.restore(state.checkpoint)));
  const replicas = deployment.ports.map((port) => {
    const url = `http://127.0.0.1:${port}`;
    return { url, ...http(world, name, url) };
  });
  return {
    ...replicas[0]!,
    replicas,
    prepared: state.prepared as Prepared,
    contents: (asked) => driver.hold(driver.outside(() => deployment.contents(asked))),
  };
}
