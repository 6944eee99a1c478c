/** Scenarios and claims. */
export type { Action, Call, Event, Fault, Incident, Observation, Outcome, Receipt, Run, Verdict } from "#evidence";
export { readReceipt } from "#evidence";
export type { Claim, Claims, Finding, Selector } from "#oracle";
export { actions, calls, events, faults, observations, selector } from "#oracle";
export { always, claim, conforms, eventually, leadsTo, never, precedes, sometimes } from "#oracle";
export type { Linearization, Model } from "#oracle";
export { linearizable, models } from "#oracle";
export type { ActorContext, Actors, InspectContext, Scenario, ScenarioDefinition } from "#runner";
export type { ActOptions, Background, BackgroundContext, ControlOptions, FaultName, FaultOptions } from "#runner";
export type { CallSpec, Driver, Recording, Strike, World } from "#runner";
export { presets, scenario } from "#runner";
// Not through `#explore`, which would load what only the command needs.
export { explore, type ExploreOptions } from "../packages/explore/src/explore.js";
// Not through `#drivers`, which would make every scenario wait for undici to load.
export * from "../packages/drivers/src/live/index.js";
