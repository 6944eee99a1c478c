/** Three etcd members on free loopback ports. Each hears its peers through a proxy, and its clients directly. */
import { join } from "node:path";
import type { World } from "inquest";
import { scratch } from "inquest/files";
import { type Http, http } from "inquest/http";
import { freePort, type Process, spawn } from "inquest/process";
import { proxy } from "inquest/proxy";

export interface Member {
  process: Process;
  gateway: Http;
  /** Cuts it off from its peers, though not from its clients. Returns what joins it to them again. */
  isolate(): () => void;
}

const NAMES = ["etcd-a", "etcd-b", "etcd-c"];
const START_MS = 30_000;

async function isHealthy(url: string): Promise<boolean> {
  const response = await fetch(`${url}/health`, { signal: AbortSignal.timeout(2000) });
  return ((await response.json()) as { health: string }).health === "true";
}

/** Resolves once every member has a leader. */
export async function startCluster(world: World): Promise<Member[]> {
  const folder = scratch(world, "data");
  const names = new Map<string | undefined, string>();
  // A member has one address for all its peers, so they are told apart by the header that each sends.
  const identify = (bytes: Buffer): string | undefined =>
    names.get(/^X-PeerURLs: (\S+)/im.exec(bytes.toString("latin1"))?.[1]);

  const seats = await Promise.all(
    NAMES.map(async (name) => {
      const clientUrl = `http://127.0.0.1:${await freePort(world)}`;
      const peerUrl = `http://127.0.0.1:${await freePort(world)}`;
      const door = await proxy(world, `${name} peers`, peerUrl, { identify });
      names.set(door.url, name);
      return { name, clientUrl, peerUrl, door };
    }),
  );

  return Promise.all(
    seats.map(async ({ name, clientUrl, peerUrl, door }): Promise<Member> => {
      const flags = {
        name,
        "data-dir": join(folder, name),
        "listen-client-urls": clientUrl,
        "advertise-client-urls": clientUrl,
        "listen-peer-urls": peerUrl,
        "initial-advertise-peer-urls": door.url,
        "initial-cluster": seats.map((seat) => `${seat.name}=${seat.door.url}`).join(","),
        "heartbeat-interval": 40,
        "election-timeout": 400,
      };
      const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
      const member = spawn(world, name, "etcd", args, {
        recordOutput: false,
        // Before 3.5, etcd refuses to start on ARM without this.
        env: { ETCD_UNSUPPORTED_ARCH: process.arch === "arm64" ? "arm64" : undefined },
      });
      await member.ready({ check: () => isHealthy(clientUrl), timeout: START_MS });

      const links = seats.map((seat) => (seat.door === door ? door : seat.door.from(name)));
      return {
        process: member,
        gateway: http(world, `${name} gateway`, clientUrl),
        isolate() {
          for (const link of links) link.partition();
          return () => links.forEach((link) => link.heal());
        },
      };
    }),
  );
}
