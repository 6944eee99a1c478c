import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { evidenceDigest, readReceipt } from "#evidence";
import { scratch } from "../../../testing/project.js";
import { audit, CLAIM, hostile, overdraft, resultOf, saved } from "./fixtures/receipts.js";
import { renderJunit } from "./junit.js";
import { present } from "./present.js";

function presented(receipts, options, env = {}) {
  const output = { stdout: "", stderr: "" };
  for (const [name, value] of Object.entries({ GITHUB_ACTIONS: "", NO_COLOR: "1", ...env })) vi.stubEnv(name, value);
  for (const name of ["stdout", "stderr"]) {
    vi.spyOn(process[name], "write").mockImplementation((text) => (output[name] += text));
  }
  onTestFinished(() => void (process.exitCode = undefined));
  try {
    present(
      receipts.map((each) => resultOf(each)),
      options,
    );
    return { ...output, code: process.exitCode };
  } finally {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  }
}
const onGitHub = (folder) => ({
  GITHUB_ACTIONS: "true",
  GITHUB_STEP_SUMMARY: join(folder, "summary.md"),
  GITHUB_WORKSPACE: dirname(process.cwd()),
});

test("--json has the documented fields, with results in order", () => {
  const race = overdraft();
  const { stdout, code } = presented([overdraft({ serial: true }), race], { json: true });
  const claim = { name: CLAIM, verdict: "FAIL", reason: "counterexample", message: race.claims[0].message, cites: [6] };
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: "FAIL",
    results: [
      { verdict: "PASS" },
      {
        name: "bank",
        verdict: "FAIL",
        receipt: "receipts/bank.receipt",
        seed: 7,
        input: 51,
        digest: evidenceDigest(race.runs[0]),
        runs: 3,
        exhausted: false,
        searchMs: 4.2,
        diverged: false,
        sourceChanged: false,
        claims: [claim, { name: "completes", verdict: "PASS" }],
      },
    ],
  });
});

test("an expected failure keeps its verdict and exits 0, and no results is no PASS", () => {
  const known = presented([overdraft({ expectFail: CLAIM })], { json: true });
  expect([JSON.parse(known.stdout).verdict, known.code]).toEqual(["FAIL", 0]);
  expect(presented([], {})).toMatchObject({ stdout: "0 results: nothing was judged\n", code: 3 });
});

test("JUnit makes FAIL a failure and INCONCLUSIVE an error", () => {
  const xml = renderJunit([resultOf(audit()), resultOf(overdraft())]);
  expect(xml).toContain('<testsuites name="inquest" tests="23" failures="2" errors="3" skipped="0"');
  expect(xml).toMatch(/<testcase name="rule-6"[^>]*>\s*<error message="the rule cannot tell" type="no-evidence">/);
  expect(xml).toMatch(/<failure message="a match of observations\(&quot;paid out[^]*▶ #6[^]*inquest replay/);
});

test("JUnit skips a known bug, and fails one that is gone", () => {
  expect(renderJunit([resultOf(overdraft({ expectFail: CLAIM }))])).toContain('failures="0" errors="0" skipped="1"');
  expect(renderJunit([resultOf(overdraft({ expectFail: CLAIM, serial: true }))])).toContain('tests="3" failures="1"');
});

test("under GitHub Actions a failure is annotated at its cited line and summarised", () => {
  const env = onGitHub(scratch());
  const { stdout } = presented([overdraft(), overdraft({ expectFail: CLAIM })], {}, env);
  const [annotation, ...others] = stdout.match(/^::error .*/gm);
  expect(annotation).toMatch(/^::error file=[^/,]+\/bank.scenario.ts,line=25,title=FAIL bank%3A never pays.*%0A.*▶ #6/);
  expect(others).toEqual([]);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8")).toMatch(
    /2 FAIL \(1 expected\)[^]*\| \*\*FAIL\*\* \| bank \|[^]*▶ #6/,
  );
});

test("annotations leave --json alone, and recorded text is never a workflow command or markup", () => {
  const env = onGitHub(scratch());
  const { stdout, stderr } = presented([hostile()], { json: true }, env);
  expect(JSON.parse(stdout).results[0].name).toBe(hostile().name);
  expect(stderr).toMatch(/^::error [^\n\r]*%250A[^\n\r]*\n$/);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8")).not.toMatch(/(?<!\\)<img/);
  const obeyed = presented([hostile()], {}, env).stdout.replace(/^::stop-commands::(.+)\n[^]*\n::\1::\n/, "");
  expect(obeyed).toBe(stderr);
});

test("a report's folder is made, and a receipt is never written over", () => {
  const folder = scratch();
  presented([overdraft()], { junit: join(folder, "a/b/junit.xml") });
  expect(readFileSync(join(folder, "a/b/junit.xml"), "utf8")).toContain("<failure");
  const { path } = saved(folder, overdraft());
  expect(() => presented([overdraft()], { junit: path })).toThrow(/is a receipt/);
  expect(readReceipt(path).name).toBe("bank");
  expect(() => presented([overdraft()], { junit: folder })).toThrow(/is a folder/);
});
