import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { openCodeServer } from "../../producers/opencode-http.js";
import { followOpenCode } from "../../producers/opencode.js";
import { flag, hasFlag, invocationOf, positionals } from "./arguments.js";
import { ONE_JOB, type Plan, type Request, unobserved } from "./plan.js";

const VALUED =
  "--log-level --port --hostname -m --model -s --session --prompt --agent --dir -p --password -u --username";
/** Subcommands that start no server, and refuse a `--port`. */
const SERVERLESS =
  /^(completion|mcp|debug|providers|auth|agent|upgrade|uninstall|models|stats|export|import|github|pr|session|plug(in)?|db)$/;
/** How far back to look for the folders that a server worked in before this launch. */
const EARLIER_WORK_MS = 24 * 3_600_000;

export async function opencode({ seat, words, server }: Request): Promise<Plan> {
  const args = invocationOf(words, /^opencode(-ai)?$/)?.args;
  const [subcommand = "", address] = positionals(args ?? [], VALUED.split(" "));
  const running = server ?? (subcommand === "attach" ? address : undefined);
  if (running) return { observe: observer(running, credentialsIn(args ?? []), Date.now() - EARLIER_WORK_MS) };
  // `run` opens no port. It refuses every permission and question itself.
  if (subcommand === "run" && !hasFlag(words, "-i", "--interactive")) return ONE_JOB;
  if (SERVERLESS.test(subcommand)) return {};
  if (subcommand === "run" || hasFlag(args ?? [], "--mini")) {
    return unobserved(seat, "run `opencode serve`, and wrap `opencode attach`");
  }

  const plan: Plan = {};
  let port = flag(words, "--port");
  if (!port && args) {
    port = String(await freePort());
    const end = words.length - args.length + (args.includes("--") ? args.indexOf("--") : args.length);
    plan.words = words.toSpliced(end, 0, "--port", port);
    // The port is our doing, and must not open the agent to the machine's other users.
    plan.env = { OPENCODE_SERVER_PASSWORD: process.env.OPENCODE_SERVER_PASSWORD || randomUUID() };
  }
  if (!Number(port)) return unobserved(seat, "give OpenCode a --port, or name its server with --server");
  const hostname = flag(words, "--hostname")?.replace("0.0.0.0", "") || "127.0.0.1";
  const base = `http://${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
  return { ...plan, observe: observer(base, { ...process.env, ...plan.env }, Date.now()) };
}

function observer(base: string, env: NodeJS.ProcessEnv, since: number): Plan["observe"] {
  return (_child, publisher, signal) => followOpenCode(openCodeServer(base, env, since), publisher, signal);
}

const credentialsIn = (args: string[]): NodeJS.ProcessEnv => ({
  OPENCODE_SERVER_USERNAME: flag(args, "--username") ?? flag(args, "-u") ?? process.env.OPENCODE_SERVER_USERNAME,
  OPENCODE_SERVER_PASSWORD: flag(args, "--password") ?? flag(args, "-p") ?? process.env.OPENCODE_SERVER_PASSWORD,
});

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
