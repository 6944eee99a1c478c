import { clientOf, Sender } from "#drivers";
import { BadInput, needProcessGroups } from "#evidence";
import type { World } from "#runner";
import { Deployment } from "./deployment.js";
import { planOf, type ServiceOptions } from "./options.js";
import type { Replica } from "./plain.js";
import type { Plan } from "./plan.js";
import { Preparation } from "./preparation.js";
import { Programs } from "./programs.js";
import { ServiceRun } from "./service-run.js";
import type { ContentsOptions, Table } from "./stores/store.js";

/** Its own `fetch` and `request` reach the first replica. */
export interface Service<Prepared = undefined> extends Replica {
  readonly replicas: Replica[];
  /** What the `prepare` function returned. */
  readonly prepared: Prepared;
  /** What the stores hold, for `inspect`. */
  contents(options?: ContentsOptions): Promise<Table[]>;
}

/** For each deployment and scenario, by the text of `prepare`: `setup` makes that function anew in each run. */
const preparations = new WeakMap<Deployment, WeakMap<object, Map<string, Preparation>>>();

/** Starts a service once for each worker, and gives each run the same stores to begin with. */
export async function service<Prepared = undefined>(
  world: World,
  name: string,
  options: ServiceOptions<Prepared>,
): Promise<Service<Prepared>> {
  needProcessGroups(`service("${name}")`);
  const { driver } = world;
  const plan = planOf(name, options);
  if (driver.shared || driver.phase !== "setup")
    throw new BadInput(`service("${name}") belongs in setup, outside world.once: it starts only once by itself`);
  if (plan.stores.some(({ kind }) => kind === "files") && driver.run.faultsOn("fs").options.faults?.includes("crash"))
    throw new BadInput(`service("${name}"): the fault "crash" cannot strike a service's files`);

  const deployment = await deploymentFor(world, plan);
  const prepare = typeof options.prepare === "function" ? options.prepare : undefined;
  const preparation = preparationFor(deployment, driver.scenario, String(prepare));
  const round = { lines: driver.run.recorder.locates, isLive: driver.time === "real" };
  driver.findSecrets(deployment.environment);
  const prepared = (await driver.untimed((renew) => {
    deployment.onProgress = renew;
    return preparation.begin(prepare, round);
  })) as Prepared;

  const source = new ServiceRun(deployment, driver);
  driver.valuesVary();
  if (deployment.refusals) driver.note(deployment.refusals);
  driver.review((failed) => {
    if (round.isLive || (driver.run.wasCutShort && failed.length === 0)) return false;
    const { statuses, written, reads } = source;
    const isDoubted = preparation.doubts({ failed, statuses, written: [...written], reads });
    if (preparation.restartsEachRun)
      driver.note(`${name} keeps state in memory that changes what it does, so it was restarted for each run.`);
    return isDoubted;
  });

  const sender = new Sender(world, name, false, {});
  const replicas = deployment.clients.map((client) => {
    const { url, connections } = client;
    const peer = { connections, begin: () => source.begin(client) };
    driver.ambient(name, new URL(url).host);
    const http = clientOf(
      url,
      (outgoing) => sender.send(outgoing, outgoing.url.origin === url ? peer : undefined),
      (label, text) => driver.ambient(label, text),
    );
    return { url, ...http };
  });
  // While the actors run, others' statements are held, so the service would never come to rest.
  const contents = async (asked?: ContentsOptions): Promise<Table[]> => {
    if (driver.phase !== "actors") await deployment.settle();
    return deployment.contents(asked);
  };
  return {
    ...replicas[0]!,
    replicas,
    prepared,
    contents: (asked) => driver.hold(driver.outside(() => contents(asked))),
  };
}

function deploymentFor(world: World, plan: Plan): Promise<Deployment> {
  // Two functions with one text may give different environments, so no two scenarios share one.
  const env = typeof plan.env === "function" ? [world.driver.scenario.name, String(plan.env)] : plan.env;
  return world.once(`service ${JSON.stringify({ ...plan, env })}`, async () => {
    const programs = new Programs(world, plan.cwd);
    world.driver.defer(() => programs.close());
    const deployment = new Deployment(plan, programs);
    preparations.set(deployment, new WeakMap());
    await deployment.open();
    return deployment;
  });
}

function preparationFor(deployment: Deployment, scenario: object, text: string): Preparation {
  const byScenario = preparations.get(deployment)!;
  const byText = byScenario.get(scenario) ?? byScenario.set(scenario, new Map()).get(scenario)!;
  return byText.get(text) ?? byText.set(text, new Preparation(deployment)).get(text)!;
}
