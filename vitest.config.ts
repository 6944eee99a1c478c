import { defineConfig } from "vitest/config";

const ignored = ["**/node_modules/**", "dist/**", "**/fixtures/**"];
const slow = ["**/*.slow.test.ts", "**/generated/**/*.test.ts"];
const full = ["**/*.full.test.ts"];

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Tests load the built package as users do, not through Vite's transform.
    server: { deps: { external: [/\/dist\//] } },
    // A test that names no seed repeats too. Set the variable to try others.
    env: { INQUEST_SEED: process.env.INQUEST_SEED ?? "1" },
    maxWorkers: "100%",
    projects: [
      { extends: true, test: { name: "quick", include: ["**/*.test.ts"], exclude: [...ignored, ...slow, ...full] } },
      { extends: true, test: { name: "slow", include: slow, exclude: ignored, testTimeout: 300_000 } },
      { extends: true, test: { name: "full", include: full, exclude: ignored, testTimeout: 900_000 } },
    ],
  },
});
