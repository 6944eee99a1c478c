/** One line of a Codex rollout at a time, and the files that it refers to. It loads no more, for hooks that must start at once. */
export * from "../packages/formats/src/rollout/entry.js";
export * from "../packages/formats/src/rollout/files.js";
