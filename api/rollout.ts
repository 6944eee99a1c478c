/** One line of a Codex rollout at a time. It loads nothing else, for hooks that must start at once. */
export * from "../packages/formats/src/rollout/entry.js";
