/** The scenarios that `inquest probe` writes a file for. */
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { BadInput, checkOptionNames, type Observation } from "#evidence";
import { type Claim, doubt } from "#oracle";
import { type Driver, type Scenario, scenario, type World } from "#runner";
import { type PlainService, type Service, service, type ServiceOptions } from "#service";
import { changesBetween } from "./compare/changes.js";
import { contentsOf } from "./compare/contents.js";
import type { Comparison, Outcome } from "./compare/outcome.js";
import { serializable } from "./compare/serializable.js";
import { credentialsOfChanges, credentialsOfHttp } from "./play/credentials.js";
import { flawOf, type Played, playFirstPass } from "./play/first-pass.js";
import { send } from "./play/message.js";
import { type Memory, Player, upTo } from "./play/player.js";
import { PairPreparer, type Prepared } from "./play/serial.js";
import { readRequests } from "./requests/read.js";
import type { RequestFile } from "./requests/request.js";

export interface ProbeOptions {
  /** A `.http` file or a HAR: one user's ordinary requests, in order. */
  requests: string | URL;
  /** Whose variables to take from the editor's files of environments. */
  environment?: string | undefined;
  /** As `service` takes them. */
  service: Omit<ServiceOptions, "prepare"> & { prepare?: readonly string[] };
  /** Tables, files or keys, or fields of them such as `users.lastSeen`, that are not compared. */
  ignore?: readonly string[] | undefined;
  /** The names of the requests to send together. Each pair is a scenario. */
  pairs: readonly (readonly [first: string, second: string])[];
  /** Adds a scenario that plays the requests once, and is INCONCLUSIVE if that proves nothing. */
  firstPass?: boolean | undefined;
}

interface System {
  running: Service<Prepared>;
  driver: Driver;
}

export const FIRST_PASS = "first pass";
const OPTIONS = "requests environment service ignore pairs firstPass".split(" ");
const RUNS = 50;
/** Two password hashes on a busy machine take seconds. */
const TIMEOUT_MS = 60_000;

/** A scenario for each pair of requests, named `first + second`, whose claim is `serializable`. */
export function probe(options: ProbeOptions): Scenario[] {
  checkOptionNames("probe()", options, OPTIONS);
  const file = requestsOf(options);
  const positionOf = (name: string): number => {
    const position = file.requests.findIndex((request) => request.name === name);
    if (position < 0)
      throw new BadInput(
        `${basename(String(options.requests))} has no request named "${name}": run inquest probe again`,
      );
    return position;
  };
  return [
    ...(options.firstPass ? [firstPassScenario(file, options)] : []),
    ...options.pairs.map((names) =>
      pairScenario(
        file,
        options,
        names.map(positionOf).sort((a, b) => a - b),
      ),
    ),
  ];
}

const pathOf = (file: string | URL): string => (file instanceof URL ? fileURLToPath(file) : file);

export function requestsOf({ requests, environment }: Pick<ProbeOptions, "requests" | "environment">): RequestFile {
  const path = pathOf(requests);
  return readRequests(path, { label: basename(path), environment });
}

/** Gives `setup` a service that `prepare` has prepared. All scenarios of one file share its processes and its states. */
function serviceFor<T>(
  file: RequestFile,
  options: ProbeOptions,
  prepare: (player: Player) => Promise<T>,
): (world: World) => Promise<Service<T>> {
  let memories: Map<string, Memory>;
  const withPlayer = async (plain: PlainService): Promise<T> => {
    const isNew = !memories.has(plain.url);
    if (isNew) memories.set(plain.url, { usual: new Map() });
    const player = new Player(file, plain, memories.get(plain.url)!);
    // Whichever pair comes first, the same stores are then reached, and each request has met the same caches.
    if (isNew) await player.after(upTo(file.requests.length));
    return prepare(player);
  };
  return (world) => {
    memories = world.once(`probe ${pathOf(options.requests)} ${options.environment}`, () => new Map());
    return service<T>(world, "service", { ...options.service, prepare: withPlayer });
  };
}

/** The actors will send nothing, and the claim says what is amiss. It is not that the service went around its stores. */
function expectNoRequests({ driver }: World): void {
  for (const control of driver.run.budgets) control.reached = true;
}

function pairScenario(file: RequestFile, options: ProbeOptions, [first = 0, second = 0]: number[]): Scenario {
  const names = [first, second].map((position) => file.requests[position]!.name);
  const preparer = new PairPreparer([first, second], options.ignore ?? []);
  const start = serviceFor(file, options, (player) => preparer.prepare(player));
  const actor =
    (which: number) =>
    async ({ system: { running, driver } }: { system: System }) => {
      const { prepared, replicas } = running;
      if ("leftOut" in prepared || prepared.doubt) return null;
      const response = await send(replicas[which % replicas.length]!, prepared.messages[which]!, file.origins);
      driver.findSecrets({ secrets: credentialsOfHttp(response) });
      return response.status;
    };
  const actors = [names[0]!, first === second ? `${names[1]} again` : names[1]!];

  return scenario<System>({
    name: names.join(" + "),
    runs: RUNS,
    timeout: TIMEOUT_MS,
    async setup(world) {
      const running = await start(world);
      const { prepared } = running;
      if ("leftOut" in prepared || prepared.doubt) expectNoRequests(world);
      if ("leftOut" in prepared) {
        world.observe("comparison", {
          masked: [],
          doubt: { reason: "left-out", message: prepared.leftOut },
        } satisfies Comparison);
      } else {
        world.driver.findSecrets({ secrets: prepared.credentials });
        for (const serial of prepared.serials) world.observe("serial", serial);
        const { masked, guards, doubt } = prepared;
        world.observe("comparison", { masked, guards, doubt } satisfies Comparison);
      }
      return { running, driver: world.driver };
    },
    actors: Object.fromEntries(actors.map((name, which) => [name, actor(which)])),
    async inspect({ system: { running, driver }, results, observe }) {
      const { prepared } = running;
      if ("leftOut" in prepared || prepared.doubt) return;
      const { before, masks, startedAt } = prepared;
      const changes = changesBetween(before, contentsOf(await running.contents({ written: true }), before));
      driver.findSecrets({ secrets: credentialsOfChanges(changes) });
      const period = { from: startedAt, to: driver.outside(() => Date.now()) };
      const statuses = actors.map((name) => results[name] ?? 0) as Outcome["statuses"];
      observe("outcome", { statuses, changes: masks.factsOf({ changes, period }) } satisfies Outcome);
    },
    claims: { serializable },
  });
}

const exercised: Claim = {
  predicate: "exercised",
  judge({ events }) {
    const played = events.filter(
      (event): event is Observation<Played> => event.kind === "observation" && event.name === "request",
    );
    const flaw = played.length === 0 ? "no request was played" : flawOf(played.map(({ value }) => value));
    const cites = played.map(({ id }) => id);
    return flaw
      ? doubt("no-evidence", flaw, cites)
      : { verdict: "PASS", reason: "holds", message: "the requests wrote, and none broke", cites };
  },
};

export function firstPassScenario(
  file: RequestFile,
  options: ProbeOptions,
  hear?: (played: Played[]) => void,
): Scenario {
  const start = serviceFor(file, options, (player) => playFirstPass(player, options.ignore ?? []));
  return scenario({
    name: FIRST_PASS,
    runs: 1,
    timeout: TIMEOUT_MS,
    async setup(world) {
      const running = await start(world);
      expectNoRequests(world);
      return running;
    },
    actors: {
      user({ system, observe }) {
        hear?.(system.prepared);
        for (const { name, status, writes, trouble } of system.prepared)
          observe("request", { name, status, writes, ...(trouble && { trouble }) });
      },
    },
    claims: { exercised },
  });
}

/** A credential that the scenario file must not hold. */
export function fromEnvironment(name: string): string {
  const value = process.env[name];
  if (!value)
    throw new BadInput(
      `set ${name} to what inquest probe was given: it holds a credential, so it was not written down`,
    );
  return value;
}
