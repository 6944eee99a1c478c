/** Which pairs of requests could conflict. */
import { isLogName } from "../compare/names.js";
import { needsOf, type Request } from "../requests/request.js";
import { readsFirst } from "./access.js";
import type { Played } from "./first-pass.js";

export type Pair = [first: number, second: number];

export interface Choice {
  /** The likeliest to race come first. */
  pairs: Pair[];
  /** How many were left out: since they write nothing that both touch, or since one needs the other's response. */
  apart: number;
  dependent: number;
}

type Uses = Map<string, { reads: boolean; writes: boolean }>;

function usesOf({ access, writes: changesData }: Played): Uses {
  const uses: Uses = new Map();
  for (const { store, resource, writes } of access) {
    // Whoever lists a folder meets whoever makes a file in it.
    const folder = writes && resource.startsWith("fs:") ? [resource.replace(/\/?[^/:]*$/, "")] : [];
    if (writes && isLogName(resource, true) && !readsFirst(access)(resource)) continue;
    for (const [at, each] of [resource, ...folder].entries()) {
      const use = uses.get(`${store} ${each}`) ?? { reads: false, writes: false };
      if (writes && changesData) use.writes = true;
      else if (at === 0) use.reads = true;
      uses.set(`${store} ${each}`, use);
    }
  }
  return uses;
}

/** Most races are two requests that each read a thing and then write it. 0 means that they cannot conflict. */
function likelihood(a: Uses, b: Uses, onlyReads: boolean): number {
  let best = 0;
  for (const [resource, one] of a) {
    const other = b.get(resource);
    if (!other || !(one.writes || other.writes)) continue;
    best = Math.max(
      best,
      onlyReads ? 1 : 2 + Number(one.writes && other.writes) + Number(one.reads) + Number(other.reads),
    );
  }
  return best;
}

/** Slow pairs come last, however likely: each of their runs needs a hash, or a restart. */
const costOf = ({ isRemembered, hasPassword }: Played): number => (isRemembered ? 2 : hasPassword ? 1 : 0);

export function choosePairs(requests: readonly Request[], played: readonly Played[]): Choice {
  const uses = played.map(usesOf);
  const needs = requests.map(needsOf);
  const isRead = (position: number): boolean =>
    !played[position]!.writes && /^(?:GET|HEAD)$/.test(requests[position]!.method);
  const ranked: { pair: Pair; rank: number; cost: number }[] = [];
  let [apart, dependent] = [0, 0];
  for (const [first, one] of played.entries()) {
    let isNeeded = false;
    for (let second = first; second < played.length; second++) {
      const other = played[second]!;
      isNeeded ||= other.status !== null && needs[second]!.includes(first);
      // What a request writes synchronously is not seen to be touched.
      const rank =
        likelihood(uses[first]!, uses[second]!, isRead(first) || isRead(second)) ||
        Number(first === second && one.writes);
      if (rank === 0) apart++;
      else if (isNeeded) dependent++;
      else ranked.push({ pair: [first, second], rank, cost: Math.max(costOf(one), costOf(other)) });
    }
  }
  return { pairs: ranked.sort((a, b) => a.cost - b.cost || b.rank - a.rank).map(({ pair }) => pair), apart, dependent };
}
