import { setFlagsFromString } from "node:v8";
import { expect, test, vi } from "vitest";
import { compileEagerly } from "./compiler.js";

vi.mock("node:v8", () => ({ setFlagsFromString: vi.fn() }));

test.runIf(process.versions.v8.startsWith("11."))(
  "a running V8 is retuned, but never its limit on one inlined function",
  () => {
    compileEagerly();
    const names = vi.mocked(setFlagsFromString).mock.calls.map(([flag]) => flag.split("=")[0]);
    expect(names).toContain("--interrupt-budget");
    expect(names).not.toContain("--max-inlined-bytecode-size");
  },
);
