import { randomInt } from "node:crypto";
import { connect, createServer, type Server } from "node:net";
import type { World } from "#runner";

export const LOOPBACK = "127.0.0.1";

export const isPort = (port: unknown): port is number =>
  Number.isInteger(port) && (port as number) > 0 && (port as number) < 65_536;

/** Below the ports that the system gives to outgoing connections, one of which could take ours before its server does. */
const RANGE = [10_000, 32_768] as const;
const TRIES = 200;
const REMEMBERED = 5000;

/** The latest ports given out. Their servers may not be listening yet. */
const given = new Set<number>();

/** A loopback port on which nothing listens. The evidence digest does not see it in text, such as a URL. */
export async function freePort({ driver }: World): Promise<number> {
  const { port, reservation } = await driver.hold(driver.outside(findPort));
  driver.defer(() => void driver.outside(() => reservation.close()));
  driver.ambient("port", String(port));
  return port;
}

async function findPort(): Promise<{ port: number; reservation: Server }> {
  for (let tries = 0; tries < TRIES; tries++) {
    const port = randomInt(...RANGE);
    if (given.has(port)) continue;
    if (given.add(port).size > REMEMBERED) given.delete(given.values().next().value!);
    const reservation = await reserve(port);
    if (reservation && (await canListen(port))) return { port, reservation };
    reservation?.close();
  }
  throw new Error(`no free port was found on ${LOOPBACK} in ${TRIES} tries`);
}

/**
 * Keeps other workers from a port whose server has not started yet, or is being restarted. A name among Linux's abstract
 * sockets has one holder, and is free again when that one dies. Where there are none, nothing is reserved.
 */
const reserve = (port: number): Promise<Server | undefined> =>
  new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).unref();
    if (process.platform !== "linux") return resolve(server);
    server.on("error", ({ code }: NodeJS.ErrnoException) => resolve(code === "EADDRINUSE" ? undefined : server));
    server.listen(`\0inquest-port-${port}`, () => resolve(server));
  });

const canListen = (port: number): Promise<boolean> =>
  new Promise((resolve) => {
    const server = createServer().on("error", () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });

export const isListening = (port: number): Promise<boolean> =>
  new Promise((resolve) => {
    const socket = connect(port, LOOPBACK).on("error", () => resolve(false));
    socket.on("connect", () => {
      socket.destroy();
      resolve(true);
    });
  });
