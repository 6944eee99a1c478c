/** Six clients use random members of a cluster, while one member after another is paused, killed or cut off. */
import { clients, faultSchedule, type Scenario, scenario, type World } from "inquest";
import { claims, type Operation } from "./claims.js";
import { clientOf, EtcdError, type Value } from "./client.js";
import { startCluster } from "./cluster.js";

const KEYS = ["x", "y"];
const CLIENTS = 6;

const classify = (error: unknown): "unknown" | undefined => (error instanceof EtcdError ? "unknown" : undefined);

export const registers = (name: string, options: { serializable: boolean }): Scenario =>
  scenario({
    name,
    time: "real",
    timeout: 120_000,

    setup: async (world: World) => ({
      members: await startCluster(world),
      /** What each key was last seen to hold, which gives a compare-and-set a fair chance. */
      seen: new Map<string, Value>(),
    }),

    actors: {
      client: clients({ count: CLIENTS, pause: [0, 40] }, async ({ system, act, pick, client, turn }) => {
        const { members, seen } = system;
        const { process, gateway } = pick(members);
        const etcd = clientOf(gateway, options.serializable);
        const [key, member] = [pick(KEYS), process.name];
        // No two writes have one value, so a read names the write that it saw.
        const value = 1 + turn * CLIENTS + client;
        const from = seen.get(key) ?? null;
        const record = <T>(operation: Operation, perform: () => Promise<T>): Promise<T> =>
          act(operation.f, operation, perform, { classify });

        const f = pick(["read", "read", "write", "cas"] as const);
        if (f === "read") seen.set(key, await record({ f, key, member }, () => etcd.read(key)));
        else if (f === "write") await record({ f, key, value, member }, () => etcd.write(key, value));
        else await record({ f, key, value: [from, value], member }, () => etcd.compareAndSet(key, from, value));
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
          partition: ({ system, pick }) => pick(system.members).isolate(),
        },
        { calm: [200, 400], lasting: [1200, 1600] },
      ),
    },

    claims,
  });
