/** The linearizability checker from its source. */
export * from "../../../packages/oracle/src/linearizable/linearizable.js";
export * from "../../../packages/oracle/src/linearizable/models.js";
