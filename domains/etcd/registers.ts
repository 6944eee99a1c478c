/** Six clients use random members of a cluster, while one member after another is paused, killed or cut off. */
import { setTimeout as sleep } from "node:timers/promises";
import { clients, faultSchedule, type Scenario, scenario, type World } from "inquest";
import { claims, type Operation } from "./claims.js";
import { clientOf, EtcdError, type Value } from "./client.js";
import { startCluster } from "./cluster.js";

const KEYS = ["x", "y"];
const CLIENTS = 6;
const PATIENCE_MS = 10_000;

const classify = (error: unknown): "unknown" | undefined => (error instanceof EtcdError ? "unknown" : undefined);

/** An election can outlast a fault on a busy machine, and a member is not behind until the others have moved on. */
async function untilAllAreRewritten(written: Map<string, number>): Promise<void> {
  const before = new Map(written);
  const deadline = performance.now() + PATIENCE_MS;
  while (KEYS.some((key) => written.get(key) === before.get(key)) && performance.now() < deadline) await sleep(20);
}

export const registers = (name: string, options: { serializable: boolean }): Scenario =>
  scenario({
    name,
    time: "real",
    timeout: 120_000,

    setup: async (world: World) => ({
      members: await startCluster(world),
      /** What each key was last seen to hold, which gives a compare-and-set a fair chance. */
      seen: new Map<string, Value>(),
      /** Each key's latest write that etcd confirmed. */
      written: new Map<string, number>(),
    }),

    actors: {
      client: clients({ count: CLIENTS, pause: [10, 60] }, async ({ system, act, pick, client, turn }) => {
        const { members, seen, written } = system;
        const { process, gateway } = pick(members);
        const etcd = clientOf(gateway, options.serializable);
        const [key, member] = [pick(KEYS), process.name];
        // No two writes have one value, so a read names the write that it saw.
        const value = 1 + turn * CLIENTS + client;
        const from = seen.get(key) ?? null;
        const record = <T>(operation: Operation, perform: () => Promise<T>): Promise<T> =>
          act(operation.f, operation, perform, { classify });

        const f = pick(["read", "read", "read", "write", "cas"] as const);
        if (f === "read") seen.set(key, await record({ f, key, member }, () => etcd.read(key)));
        else if (f === "cas") {
          await record({ f, key, value: [from, value], member }, () => etcd.compareAndSet(key, from, value));
        } else {
          await record({ f, key, value, member }, () => etcd.write(key, value));
          written.set(key, value);
        }
      }),

      nemesis: faultSchedule(
        {
          pause({ system, pick }) {
            const { process } = pick(system.members);
            process.pause();
            return () => process.resume();
          },
          async kill({ system, pick }) {
            const { process } = pick(system.members);
            await process.kill();
            return () => process.restart();
          },
          async partition({ system, pick }) {
            const rejoin = pick(system.members).isolate();
            await untilAllAreRewritten(system.written);
            return rejoin;
          },
        },
        { calm: [200, 400], lasting: [900, 1300] },
      ),
    },

    claims,
  });
