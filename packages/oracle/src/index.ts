export { type Claim, type Claims, doubt, isClaim, type RunJudgement } from "./claim.js";
export { COMPLETES, completes } from "./completes.js";
export { conforms } from "./conforms.js";
export { checkClaims, judgeRun } from "./judge.js";
export { leadsTo, type Pairing, precedes } from "./ordering.js";
export { always, claim, eventually, type Finding, never, sometimes } from "./predicates.js";
export { actions, calls, events, faults, observations, type Selector, selector } from "./selectors.js";
export * from "./tally.js";
