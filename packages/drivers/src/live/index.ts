export { type ClientContext, clients, type ClientsOptions } from "./clients.js";
export type { Dice, Span } from "./dice.js";
export { type Disruption, faultSchedule, type FaultScheduleOptions } from "./fault-schedule.js";
