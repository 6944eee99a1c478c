import { PassThrough } from "node:stream";
import { jsonLines } from "../../json.js";
import { followCodex } from "../../producers/codex.js";
import { keepConnected } from "../../producers/reconnect.js";
import { flag, hasFlag, invocationOf, positionals } from "./arguments.js";
import { startPrivateServer } from "./codex-server.js";
import { ONE_JOB, type Plan, type Request, unobserved } from "./plan.js";

/** Settings that an app-server takes too. */
const SETTINGS = ["-c", "--config", "--enable", "--disable"];
const VALUED = [
  ...SETTINGS,
  ..."-i --image -m --model -p --profile -s --sandbox -C --cd -a --ask-for-approval".split(" "),
  ..."--add-dir --env --local-provider --remote --remote-auth-token-env".split(" "),
];
/** What the terminal interface refuses or ignores when its server is another process. */
const IN_PROCESS_ONLY = "--add-dir --worktree --cloud --oss -p --profile --dangerously-bypass-hook-trust".split(" ");
/** Subcommands that hold no conversation of their own. */
const OTHERS =
  /^(agents|login|logout|mcp(-server)?|plugin|remote-control|completion|update|doctor|sandbox|debug|apply|cloud|queue|(un)?archive|delete|migrate-.*|exec-server|features|help)$/;

export async function codex({ seat, words, server }: Request): Promise<Plan> {
  const { program, args = [] } = invocationOf(words, /^codex$/) ?? {};
  const [subcommand = ""] = positionals(args, VALUED);
  // These never ask for approval or input.
  if (/^(exec|e|review)$/.test(subcommand)) return ONE_JOB;
  const url = server ?? flag(words, "--remote") ?? flag(words, "--listen");
  if (url && /^(wss?|unix):\/\/./.test(url)) return { observe: observer(url) };
  if (url?.startsWith("unix:")) return unobserved(seat, "give the socket's path, as in unix:///run/codex.sock");
  if (OTHERS.test(subcommand) || hasFlag(args, "-h", "--help", "-V", "--version")) return {};
  // A terminal interface needs the terminal itself, and not a pipe to it.
  if (!process.stdout.isTTY || words.includes("app-server")) return THROUGH_STDOUT;

  if (!program) return unobserved(seat, "wrap `codex` itself, or give it `--remote ws://…`");
  const obstacle = IN_PROCESS_ONLY.find((name) => hasFlag(args, name));
  if (obstacle) return unobserved(seat, `move ${obstacle} to Codex's config.toml`);
  const settings = args.filter((word, at) => hasFlag([word], ...SETTINGS) || SETTINGS.includes(args[at - 1] ?? ""));
  const own = await startPrivateServer([...program, "app-server", ...settings]);
  if (!own) return unobserved(seat, "find out why `codex app-server` does not start");
  // Told no folder, a remote `resume --last` would take the last session of any.
  const folder = hasFlag(args, "-C", "--cd") ? [] : ["--cd", process.cwd()];
  const rest = args.filter((word) => word !== "--no-daemon");
  return { words: [...program, "--remote", own, ...folder, ...rest], observe: observer(own) };
}

function observer(url: string): Plan["observe"] {
  return async (_child, publisher, signal) => {
    const { codexMessages } = await import("../../producers/codex-socket.js");
    await keepConnected((connection) => followCodex(codexMessages(url, connection), publisher), signal);
  };
}

const THROUGH_STDOUT: Plan = {
  stdio: ["inherit", "pipe", "inherit"],
  observe({ stdout }, publisher) {
    stdout!.pipe(process.stdout, { end: false });
    process.stdout.on("error", () => stdout!.destroy());
    return followCodex(jsonLines(stdout!.pipe(new PassThrough({ encoding: "utf8" }))), publisher);
  },
};
