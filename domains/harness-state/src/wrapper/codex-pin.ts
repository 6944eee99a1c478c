import { execFile } from "node:child_process";
import { basename } from "node:path";
import { promisify } from "node:util";
import { messageOf, Refusal } from "../seat.js";

/** Refuses a Codex whose version is none of the pinned ones. A pin of `0.147` takes every `0.147.x`. */
export async function checkPin(command: string[], pin: string[]): Promise<void> {
  const [program = "", ...args] = [...programOf(command), "--version"];
  const asked = [program, ...args].join(" ");
  const answer = await promisify(execFile)(program, args, { timeout: 30_000, killSignal: "SIGKILL" }).catch((error) => {
    throw new Refusal(`--pin needs the version of Codex, but \`${asked}\` failed: ${messageOf(error).trim()}`);
  });
  const [version] = /\d+\.\d+\.\d+\S*/.exec(answer.stdout) ?? [];
  if (!version) throw new Refusal(`--pin needs the version of Codex, but \`${asked}\` printed none`);
  if (!pin.some((each) => version === each || version.startsWith(`${each}.`))) {
    throw new Refusal(`Codex ${version} is outside the pin (${pin.join(", ")}), so it was not started`);
  }
}

/** The words that name Codex itself, such as `npx codex`, without its arguments. */
function programOf(command: string[]): string[] {
  const firstArgument = command.findIndex((word) => word === "app-server" || word.startsWith("--"));
  const words = firstArgument > 0 ? command.slice(0, firstArgument) : command;
  const codex = words.findIndex((word) => basename(word) === "codex");
  return codex >= 0 ? words.slice(0, codex + 1) : words;
}
