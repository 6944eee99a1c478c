import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { BadInput, onFile, sha256 } from "inquest/judge";
import { closeoutsIn, launchIn, launchMessage, type Standing, standingIn } from "./launch.js";
import { ROOT_MODEL } from "./routes.js";

export interface LaunchOptions {
  charter: string;
  closeout: string;
  standing?: string;
  protocol?: string;
}

export interface PreparedLaunch {
  command: string;
  message: string;
  loop: number;
  /** Line 1 of the closeout ends with it. */
  charterSha256: string;
  standing: Standing | undefined;
}

const digestOf = (path: string): string => sha256(onFile(path, () => readFileSync(path)));

/** The command that starts a root and its first message, once the hook is sure to read that message as meant. */
export function prepareLaunch(options: LaunchOptions): PreparedLaunch {
  const cwd = process.cwd();
  const closeout = resolve(options.closeout);
  if (closeoutsIn(`\`${closeout}\``, cwd).length === 0) {
    throw new BadInput(`${options.closeout}: a closeout's path ends in codex/closeout-<date>-loop<N>.md`);
  }
  const charterSha256 = digestOf(options.charter);
  const standing =
    options.standing === undefined
      ? undefined
      : { path: resolve(options.standing), sha256: digestOf(options.standing) };
  const protocol = options.protocol ? resolve(options.protocol) : "$PROTOCOL_SOURCE";
  const message = launchMessage({ protocol, charter: resolve(options.charter), closeout, standing });

  const launch = launchIn(message, cwd);
  const isPlain = !/\p{Cc}/u.test([protocol, options.charter, closeout, standing?.path].join(""));
  if (
    !isPlain ||
    launch?.closeout !== closeout ||
    JSON.stringify(standingIn(message, cwd)) !== JSON.stringify(standing)
  ) {
    throw new BadInput(
      "a path holds a backtick, a control character or a second closeout's name, so a launch cannot carry it",
    );
  }
  const command = `codex -m ${ROOT_MODEL.model} -c model_reasoning_effort=${ROOT_MODEL.effort}`;
  return { command, message, loop: launch.loop, charterSha256, standing };
}
