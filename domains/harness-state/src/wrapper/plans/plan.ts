/** How a provider is started, and where its evidence comes from. */
import type { ChildProcess } from "node:child_process";
import type { Publisher } from "../../producers/publisher.js";
import type { Owner } from "../../record/next.js";
import type { Seat } from "../../seat.js";
import type { Command } from "../group.js";

export interface Request {
  seat: Seat;
  owner: Owner;
  words: string[];
  /** The provider's server, when the command does not name it. */
  server?: string;
}

/** The parts of the command that differ from what was asked, and how to observe it. */
export interface Plan extends Partial<Command> {
  observe?(child: ChildProcess, publisher: Publisher, signal: AbortSignal): Promise<void>;
}

/** For a command that does one job, asks nobody and exits: it is at work for as long as it lives. */
export const ONE_JOB: Plan = { observe: async (_child, publisher) => publisher.see({ state: "active" }) };

export function unobserved(seat: Seat, advice: string): Plan {
  seat.host.warn(`only this provider's exit will be recorded; to see its states, ${advice}`);
  return {};
}
