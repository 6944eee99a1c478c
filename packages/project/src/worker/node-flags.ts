/** Node's flags for a worker. Users' code runs there, so that is where a debugger is wanted. */
const INSPECT = /^--inspect(-brk|-wait|-port)?(?:=.*)?$/;
/** Flags that belong to the supervisor's own program. */
const OWN = /^(?:--watch|--input-type)/;
const TAKES_CODE = /^(?:-e|-p|--eval|--print)$/;

/** The worker inherits this process's flags. With `debugPort` it waits there for a debugger. */
export function nodeFlags(number: number, debugPort: number | undefined): string[] {
  const { execArgv, env } = process;
  const kept = execArgv.filter(
    (flag, at) =>
      ![INSPECT, OWN, TAKES_CODE].some((kind) => kind.test(flag)) && !TAKES_CODE.test(execArgv[at - 1] ?? ""),
  );
  if (debugPort !== undefined) return [...kept, `--inspect-wait=${debugPort && debugPort + number}`];
  const asked = [...(env["NODE_OPTIONS"]?.split(" ") ?? []), ...execArgv].findLast(
    (flag) => INSPECT.test(flag) && !flag.startsWith("--inspect-port"),
  );
  if (asked === undefined) return kept;
  // This process holds the port that was asked for, so the workers take those after it, as a cluster's do.
  const port = /[=:]0$/.test(asked) ? 0 : process.debugPort + 1 + number;
  return [...kept, `--inspect${/^--inspect-/.test(asked) ? "-wait" : ""}=${port}`];
}
