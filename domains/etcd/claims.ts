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

const KINDS = ["read", "write", "cas"];
const FAULTS = ["pause", "kill", "partition"];
const RECOVERIES = ["resume", "restart", "heal"];
/** Of each kind of operation. */
const ENOUGH = 10;

const isOperation = (event: Event): event is Action<Operation> => event.kind === "action" && KINDS.includes(event.name);
const operations = actions<Operation>().where(isOperation);

/** A fault's target is a member, or a link that is named first for the member that it cuts off. */
const suffered = ({ input, outcome }: Action<Operation>, { target }: Fault): boolean =>
  outcome !== "ok" && target.startsWith(input.member);

export const claims: Claims = {
  "each key is a linearizable register": linearizable(operations, models.casRegister),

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
