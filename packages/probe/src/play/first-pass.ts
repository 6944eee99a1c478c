/** The file's requests, played once, to see what each touches. */
import { Secrets } from "#evidence";
import type { StoreAccess } from "#service";
import { Masks } from "../compare/masks.js";
import { textOf } from "../requests/responses.js";
import { readsFirst, readsIn } from "./access.js";
import { credentialsOfExchanges } from "./credentials.js";
import { isCached, type Player, type State, upTo } from "./player.js";

/** What became of one request. It holds no credential. */
export interface Played {
  name: string;
  source: string;
  /** 0 if the service gave no answer, and `null` if the request could not be sent. */
  status: number | null;
  /** For one that failed: the start of its response, or why there is none. */
  trouble?: string;
  /** Whether it changed more than a time, a log or what is ignored. */
  writes: boolean;
  access: StoreAccess[];
  /** Sent again on the same stores it did something else, so the service remembers it. */
  isRemembered: boolean;
  /** It sends a password, so it is likely to cost a hash and to meet a rate limit. */
  hasPassword?: boolean;
}

const LONGEST_RESPONSE = 500;

export async function playFirstPass(player: Player, ignore: readonly string[]): Promise<Played[]> {
  const { file } = player;
  const states: State[] = [];
  for (let count = 0; count <= file.requests.length; count++) states.push(await player.after(upTo(count)));
  const { sent } = states.at(-1)!;
  const secrets = new Secrets();
  secrets.findIn({ secrets: credentialsOfExchanges(file, sent) });
  const masks = new Masks(ignore, readsIn(states.flatMap(({ access }) => access)));

  const played: Played[] = [];
  for (const [position, { name, source }] of file.requests.entries()) {
    const [before, { contents, access, missing }] = [states[position]!, states[position + 1]!];
    if (missing) {
      const trouble = `the response to ${file.requests[missing.request]!.name} has no ${missing.label}`;
      played.push({ name, source, status: null, trouble, writes: false, access, isRemembered: false });
      continue;
    }
    const { message, response } = sent.find((each) => each.position === position)!;
    const { status } = response;
    const sample = player.sampleOf(before.contents, contents);
    masks.learnData(sample, readsFirst(access));
    const writes = masks.hasData(sample);
    const again = writes ? await player.repeat(position) : undefined;
    const isRemembered =
      again !== undefined &&
      (again.warm.status !== status || !masks.hasData(again.warm.sample) || isCached([again], masks));
    const trouble =
      status === 0 || status >= 400
        ? (secrets.conceal(textOf(response)) as string).slice(0, LONGEST_RESPONSE)
        : undefined;
    const hasPassword = /passw(?:or)?d/i.test(message.body.join(""));
    played.push({ name, source, status, trouble, writes, access, isRemembered, hasPassword });
  }
  return played;
}

/** Why these requests prove nothing, if they do not. */
export function flawOf(played: readonly Pick<Played, "name" | "status" | "writes">[]): string | undefined {
  const broken = played.filter(({ status }) => !status || status === 401 || status >= 500);
  const fates = broken.map(
    ({ name, status }) => `${name} ${status === null ? "was not sent" : `got ${status || "no answer"}`}`,
  );
  if (fates.length > 0) return `${fates.join(", ")}, so the file does not exercise all that it means to`;
  if (played.some(({ writes }) => writes)) return undefined;
  return "no request changed the stores' data: does the service take their addresses from the variables in --store?";
}
