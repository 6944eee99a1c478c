import {
  type Action,
  actions,
  claim,
  type Claims,
  type Event,
  events,
  type Fault,
  linearizable,
  models,
} from "inquest";
import type { Value } from "./client.js";

export type Operation =
  | { f: "read"; key: string; member: string }
  | { f: "write"; key: string; value: number; member: string }
  | { f: "cas"; key: string; value: [from: Value, to: number]; member: string };

export const KINDS = ["read", "write", "cas"];
const FAULTS = ["pause", "kill", "partition"];
const RECOVERIES = ["resume", "restart", "heal"];
/** Of each kind of operation. */
export const ENOUGH = 10;

const isOperation = (event: Event): event is Action<Operation> => event.kind === "action" && KINDS.includes(event.name);
const operations = actions<Operation>().where(isOperation);

/** A fault's target is a member, or a link that is named first for the member that it cuts off. */
const suffered = ({ input, outcome }: Action<Operation>, { target }: Fault): boolean =>
  outcome !== "ok" && target.startsWith(input.member);

/** The value that an operation is known to have stored. */
function storedBy(operation: Action<Operation>): number | undefined {
  const { input } = operation;
  if (operation.outcome !== "ok" || input.f === "read") return undefined;
  if (input.f === "write") return input.value;
  return operation.output ? input.value[1] : undefined;
}

/** The first read of a value that had been replaced before the read began, with the write that replaced it. */
function staleRead(all: Action<Operation>[]): [read: Action<Operation>, write: Action<Operation>] | undefined {
  const writes = all.filter((operation) => storedBy(operation) !== undefined);
  const slot = ({ input }: Action<Operation>, value: unknown): string => `${input.key}=${String(value)}`;
  const ends = new Map(writes.map((write) => [slot(write, storedBy(write)), write.end!]));
  for (const read of all) {
    if (read.input.f !== "read" || read.outcome !== "ok") continue;
    // A write that was never confirmed may take effect at any later time.
    const since = read.output === null ? -Infinity : (ends.get(slot(read, read.output)) ?? Infinity);
    const write = writes.find(
      ({ start, end, input }) => since < start && end! < read.start && input.key === read.input.key,
    );
    if (write) return [read, write];
  }
  return undefined;
}

export const claims: Claims = {
  "each key is a linearizable register": linearizable(operations, models.casRegister),

  // The claim above implies this one, but cites the first operation that no order can place. After a stale read that
  // reordering two writes explains, that may be a compare-and-set which did nothing wrong.
  "no read is stale": claim(operations, (all) => {
    const cites = staleRead(all);
    if (!cites) return true;
    const [{ input, output }, write] = cites;
    const message = `${input.member} read ${String(output)} from "${input.key}", which ${storedBy(write)} had replaced`;
    return { holds: false, cites, message };
  }),

  "enough completed": claim(operations, (all) => {
    const scarce = KINDS.find((f) => all.filter((each) => each.name === f && each.outcome === "ok").length < ENOUGH);
    return !scarce || { inconclusive: "too-few", message: `fewer than ${ENOUGH} ${scarce} operations completed` };
  }),

  // That a fault was recorded shows only that it was tried.
  "a fault landed": claim(events(), (all) => {
    let fault: Fault | undefined;
    for (const event of all) {
      if (event.kind === "fault" && FAULTS.includes(event.name)) fault ??= event;
      else if (event.kind === "fault" && RECOVERIES.includes(event.name)) fault = undefined;
      else if (fault && isOperation(event) && suffered(event, fault)) return { holds: true, cites: [fault, event] };
    }
    return {
      inconclusive: "no-fault-landed",
      message: "no operation failed on a member that was paused, killed or cut off",
    };
  }),
};
