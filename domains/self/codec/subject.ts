/** The codec from its source. The receipts of its kills are written by the build, which no mutant touches. */
export * from "../../../packages/evidence/src/value/built-ins.js";
export * from "../../../packages/evidence/src/value/codec.js";
export * from "../../../packages/evidence/src/value/gap.js";
export * from "../../../packages/evidence/src/value/limits.js";
