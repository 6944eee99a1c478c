import { standsWithoutEvents } from "../../producers/claude.js";
import { launchVariables } from "../environment.js";
import type { Plan, Request } from "./plan.js";

export function claude({ seat, owner }: Request): Plan {
  return {
    env: launchVariables(seat.folder, owner),
    observe: async (_child, publisher) => publisher.vouch(standsWithoutEvents),
  };
}
