import { addAbortSignal, type Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { followPi } from "../../producers/pi.js";
import { invocationOf } from "./arguments.js";
import type { Plan, Request } from "./plan.js";

/** pi knows these only as its first argument, and they run no agent. */
const SUBCOMMANDS = ["install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"];

export function pi({ words }: Request): Plan {
  const { program, args = [] } = invocationOf(words, /^pi(-coding-agent)?$/) ?? {};
  if (SUBCOMMANDS.includes(args[0] ?? "")) return {};
  const extension = fileURLToPath(import.meta.resolve("../../producers/pi-extension.js"));
  return {
    words: program ? [...program, "--extension", extension, ...args] : words,
    env: { INQUEST_SEAT_CHANNEL: "3", INQUEST_SEAT_EXTENSION: extension },
    stdio: ["inherit", "inherit", "inherit", "pipe"],
    observe: (child, publisher, signal) =>
      followPi(addAbortSignal(signal, child.stdio[3] as Readable).setEncoding("utf8"), publisher),
  };
}
