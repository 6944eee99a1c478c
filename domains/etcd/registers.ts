/** Six clients use random members of a cluster, while one member after another is paused, killed or cut off. */
import { setTimeout as sleep } from "node:timers/promises";
import { type ActorContext, clients, faultSchedule, type Scenario, scenario, type World } from "inquest";
import { claims, ENOUGH, KINDS, type Operation } from "./claims.js";
import { type Client, clientOf, EtcdError, type Value } from "./client.js";
import { type Member, startCluster } from "./cluster.js";

const KEYS = ["x", "y"];
const CLIENTS = 6;
const PATIENCE_MS = 20_000;

interface System {
  members: Member[];
  serializable: boolean;
  /** What each key was last seen to hold, which gives a compare-and-set a fair chance. */
  seen: Map<string, Value>;
  /** How many operations of each kind have succeeded. */
  completed: Map<string, number>;
}

type Context = Pick<ActorContext<System, unknown>, "system" | "act">;

const classify = (error: unknown): "unknown" | undefined => (error instanceof EtcdError ? "unknown" : undefined);

/** A client of one member, whose operations are recorded. */
function recordedClient({ system: { serializable, completed }, act }: Context, { process, gateway }: Member): Client {
  const etcd = clientOf(gateway, serializable);
  const member = process.name;
  async function record<T>(operation: Operation, perform: () => Promise<T>): Promise<T> {
    const output = await act(operation.f, operation, perform, { classify });
    completed.set(operation.f, (completed.get(operation.f) ?? 0) + 1);
    return output;
  }
  return {
    read: (key) => record({ f: "read", key, member }, () => etcd.read(key)),
    write: (key, value) => record({ f: "write", key, value, member }, () => etcd.write(key, value)),
    compareAndSet: (key, from, to) =>
      record({ f: "cas", key, value: [from, to], member }, () => etcd.compareAndSet(key, from, to)),
  };
}

/** It gives up quietly: the claims say what a run then lacks. */
async function until(holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await holds()) && performance.now() < deadline) await sleep(20);
}

const untilAnswered = (operation: () => Promise<unknown>): Promise<void> =>
  until(async () => (await Promise.allSettled([operation()]))[0].status === "fulfilled");

/**
 * Uses a key that no client knows, on both sides of a fault. The clients meet these cases only by luck: on a busy
 * machine an election can outlast the fault, and a member is not behind until the others have moved on.
 */
async function probe(context: Context, struck: Member, key: string): Promise<void> {
  const { members, completed } = context.system;
  const healthy = members.find((member) => member !== struck)!;
  const [majority, minority] = [recordedClient(context, healthy), recordedClient(context, struck)];
  await untilAnswered(() => majority.write(key, 1));
  await Promise.allSettled([minority.read(key), minority.write(key, 2)]);
  await untilAnswered(() => majority.read(key));
  // The key never holds 3.
  await untilAnswered(() => majority.compareAndSet(key, 3, 4));
  await until(() => KINDS.every((f) => (completed.get(f) ?? 0) >= ENOUGH));
}

export const registers = (name: string, { serializable }: { serializable: boolean }): Scenario =>
  scenario({
    name,
    time: "real",
    timeout: 120_000,

    setup: async (world: World): Promise<System> => ({
      members: await startCluster(world),
      serializable,
      seen: new Map(),
      completed: new Map(),
    }),

    actors: {
      client: clients({ count: CLIENTS, pause: [10, 60] }, async (context) => {
        const { system, pick, client, turn } = context;
        const etcd = recordedClient(context, pick(system.members));
        const key = pick(KEYS);
        // No two writes have one value, so a read names the write that it saw.
        const value = 1 + turn * CLIENTS + client;
        const f = pick(["read", "read", "read", "write", "cas"]);
        if (f === "read") system.seen.set(key, await etcd.read(key));
        else if (f === "cas") await etcd.compareAndSet(key, system.seen.get(key) ?? null, value);
        else await etcd.write(key, value);
      }),

      nemesis: faultSchedule(
        {
          async pause(context) {
            const member = context.pick(context.system.members);
            member.process.pause();
            await probe(context, member, "paused");
            return () => member.process.resume();
          },
          async kill(context) {
            const member = context.pick(context.system.members);
            await member.process.kill();
            await probe(context, member, "killed");
            return () => member.process.restart();
          },
          async partition(context) {
            const member = context.pick(context.system.members);
            const rejoin = member.isolate();
            await probe(context, member, "parted");
            return rejoin;
          },
        },
        { calm: [200, 400], lasting: [500, 900] },
      ),
    },

    claims,
  });
