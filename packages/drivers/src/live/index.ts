export { type ClientContext, clients, type ClientsOptions } from "./clients.js";
export type { SeededRandom, Span } from "./random.js";
export { type Disruption, faultSchedule, type FaultScheduleOptions } from "./fault-schedule.js";
