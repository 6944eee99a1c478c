/** For each harness: how its provider is started, and where its evidence comes from. */
import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { basename } from "node:path";
import { addAbortSignal, PassThrough, type Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { jsonLines } from "../json.js";
import { followCodex } from "../producers/codex.js";
import { openCodeServer } from "../producers/opencode-http.js";
import { followOpenCode } from "../producers/opencode.js";
import { followPi } from "../producers/pi.js";
import type { Publisher } from "../producers/publisher.js";
import { keepConnected } from "../producers/reconnect.js";
import type { Harness } from "../record/format.js";
import type { Owner } from "../record/next.js";
import type { Seat } from "../seat.js";
import { launchVariables } from "./environment.js";
import type { Command } from "./group.js";

export interface Request {
  seat: Seat;
  owner: Owner;
  words: string[];
  /** The provider's server, when the command does not name it. */
  server?: string;
}

/** The parts of the command that differ from what was asked, and how to observe it. */
export interface Plan extends Partial<Command> {
  observe?(child: ChildProcess, publisher: Publisher, signal: AbortSignal): Promise<void>;
}

export const PLANS: Record<Harness, (request: Request) => Plan | Promise<Plan>> = { claude, codex, pi, opencode };

function claude({ seat, owner }: Request): Plan {
  return { env: launchVariables(seat.folder, owner), observe: async (_child, publisher) => publisher.vouch() };
}

function codex({ seat, words, server }: Request): Plan {
  const url = server ?? flag(words, "--remote") ?? flag(words, "--listen");
  if (url && /^wss?:/.test(url)) {
    return {
      async observe(_child, publisher, signal) {
        const { codexMessages } = await import("../producers/codex-socket.js");
        await keepConnected((connection) => followCodex(codexMessages(url, connection), publisher), signal);
      },
    };
  }
  // A terminal interface needs the terminal itself, and not a pipe to it.
  if (url?.startsWith("unix:") || (process.stdout.isTTY && !words.includes("app-server"))) {
    return unobserved(seat, "run `codex app-server`, or give Codex `--remote ws://…`");
  }
  return {
    stdio: ["inherit", "pipe", "inherit"],
    observe({ stdout }, publisher) {
      stdout!.pipe(process.stdout, { end: false });
      process.stdout.on("error", () => stdout!.destroy());
      return followCodex(jsonLines(stdout!.pipe(new PassThrough({ encoding: "utf8" }))), publisher);
    },
  };
}

function pi({ words }: Request): Plan {
  const extension = fileURLToPath(import.meta.resolve("../producers/pi-extension.js"));
  return {
    words: runs(words, "pi") ? words.toSpliced(1, 0, "--extension", extension) : words,
    env: { INQUEST_SEAT_CHANNEL: "3", INQUEST_SEAT_EXTENSION: extension },
    stdio: ["inherit", "inherit", "inherit", "pipe"],
    observe: (child, publisher, signal) =>
      followPi(addAbortSignal(signal, child.stdio[3] as Readable).setEncoding("utf8"), publisher),
  };
}

async function opencode({ seat, words, server }: Request): Promise<Plan> {
  const plan: Plan = {};
  let port = flag(words, "--port");
  if (!server && !port && runs(words, "opencode")) {
    port = String(await freePort());
    plan.words = words.toSpliced(words.includes("--") ? words.indexOf("--") : words.length, 0, "--port", port);
    // The port is our doing, and must not open the agent to the machine's other users.
    plan.env = { OPENCODE_SERVER_PASSWORD: process.env.OPENCODE_SERVER_PASSWORD || randomUUID() };
  }
  if (!server && !Number(port)) return unobserved(seat, "give OpenCode a --port, or name its server with --server");
  const hostname = flag(words, "--hostname")?.replace("0.0.0.0", "") || "127.0.0.1";
  const base = server ?? `http://${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
  const client = openCodeServer(base, { ...process.env, ...plan.env });
  return { ...plan, observe: (_child, publisher, signal) => followOpenCode(client, publisher, signal) };
}

function unobserved(seat: Seat, advice: string): Plan {
  seat.host.warn(`only this provider's exit will be recorded; to see its states, ${advice}`);
  return {};
}

/** Arguments are added only to the provider itself: a script around it would not expect them. */
const runs = ([program = ""]: string[], name: string): boolean => basename(program) === name;

function flag(words: string[], name: string): string | undefined {
  if (words.includes(name)) return words[words.indexOf(name) + 1];
  return words.find((word) => word.startsWith(`${name}=`))?.slice(name.length + 1);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
