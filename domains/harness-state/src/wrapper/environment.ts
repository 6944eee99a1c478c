/** How a wrapper hands its launch down to the hooks that its provider runs. */
import { realpath } from "node:fs/promises";
import type { Owner } from "../record/next.js";

export function launchVariables(folder: string, { token, seq }: Owner): NodeJS.ProcessEnv {
  return { INQUEST_SEAT: folder, INQUEST_SEAT_TOKEN: token, INQUEST_SEAT_SEQ: seq?.toString() };
}

/** The launch that this process belongs to, if it is in this seat. An agent may well start others in other seats. */
export async function inheritedLaunch(
  folder: string,
  { INQUEST_SEAT: seat, INQUEST_SEAT_TOKEN: token, INQUEST_SEAT_SEQ: seq = "" }: NodeJS.ProcessEnv,
): Promise<Pick<Owner, "token" | "seq"> | undefined> {
  if (!seat || !token) return undefined;
  const [ours, theirs] = await Promise.all([folder, seat].map((path) => realpath(path).catch(() => path)));
  return ours === theirs ? { token, seq: /^\d{1,15}$/.test(seq) ? Number(seq) : undefined } : undefined;
}
