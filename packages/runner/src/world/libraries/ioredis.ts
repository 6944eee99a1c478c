import { fieldOf, hasMethod, type Library } from "./library.js";

interface Commander {
  getBuiltinCommands(): string[];
  scriptsSet?: object;
  addedBuiltinSet?: Set<string>;
}

interface Pipeline {
  redis: object;
  _queue: { name: string; args: unknown[] }[];
}

const NEVER_SENT = /Stream isn't writeable/;
const CUT_OFF = /Connection is closed|Command timed out|max retries per request|Command aborted|ECONN|EPIPE/;

let commands: Set<string> | undefined;

const isPipeline = (object: object): object is Pipeline => fieldOf(object, "isPipeline") === true;

function isCommand(client: Commander, name: string): boolean {
  // Under `patch`, the call below comes back here.
  if (name === "getBuiltinCommands") return false;
  commands ??= new Set([...(client.getBuiltinCommands?.() ?? []), "call", "send_command", "connect", "monitor"]);
  return commands.has(name) || Object.hasOwn(client.scriptsSet ?? {}, name) || !!client.addedBuiltinSet?.has(name);
}

export const ioredis: Library = {
  recognises: (object) => hasMethod(object, "getBuiltinCommands"),
  schedules({ self, key, args }) {
    const name = key.replace(/Buffer$/, "");
    // A pipeline only queues its commands, and sends them all in `exec`.
    if (isPipeline(self)) return name === "exec";
    if (name === "multi") return args.some((arg) => fieldOf(arg, "pipeline") === false);
    return isCommand(self as Commander, name);
  },
  isHandle: (value) => ioredis.recognises(value),
  connection(self) {
    const client = isPipeline(self) ? self.redis : self;
    return fieldOf(client, "isCluster") ? undefined : client;
  },
  input: ({ self, args }) => (isPipeline(self) ? self._queue.map((each) => [each.name, ...each.args]) : args),
  classify(error) {
    const message = String(fieldOf(error, "message"));
    if (CUT_OFF.test(message)) return "unknown";
    return NEVER_SENT.test(message) ? "refused" : undefined;
  },
  // A pipeline can be sent only once.
  faults: ({ self }) => (isPipeline(self) ? ["reject", "lose-reply", "delay", "drop"] : undefined),
};
