// The Stop hook's second call and `audit`, on a long transcript beside a short one. `--megabytes N` sets the long one.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { RolloutWriter } from "../domains/agent-loop/simulation/rollout-writer.js";
import { median } from "./statistics.js";

const MAIN = join(import.meta.dirname, "../dist/domains/agent-loop/src/main.js");
const PAIRS = 15;
const USAGE = `data:text/javascript,process.on("exit",()=>process.getBuiltinModule("fs").writeSync(3,JSON.stringify(process.resourceUsage())))`;
const PLAIN_READ = `const fs = require("fs"); require("readline").createInterface({ input: fs.createReadStream(process.argv[1]) }).on("line", JSON.parse)`;

const { values } = parseArgs({
  options: { megabytes: { type: "string", default: "200" }, "output-bytes": { type: "string", default: "4000" } },
});
const folder = mkdtempSync(join(tmpdir(), "inquest-bench-"));

/** A night's work: lanes come and go among shell calls, encrypted reasoning and token counts. */
function transcript(megabytes: number): string {
  const path = join(folder, `${megabytes}.jsonl`);
  const outputBytes = Number(values["output-bytes"]);
  let now = Date.UTC(2026, 0, 1);
  const writer = new RolloutWriter(() => (now += 100));
  const noise = (bytes: number): string => randomBytes(Math.ceil(bytes * 0.75)).toString("base64");
  writer.session(folder);
  writer.operator("You are the root. Write codex/closeout-2026-01-01-loop1.md last.");
  writeFileSync(path, "");
  for (let lane = 0; statSync(path).size < megabytes * 1e6; lane++) {
    const [task_name, message] = [`lane_${lane}`, `gAAAAA${noise(1500)}`];
    writer.call("spawn_agent", { task_name, agent_type: "worker", fork_turns: "none", message })(
      `{"task_name":"/root/${task_name}"}`,
    );
    writer.call("wait_agent", { timeout_ms: 1_140_000 })('{"timed_out":false}');
    writer.laneReturn(`/root/${task_name}`, "Done.");
    for (let step = 0; step < 10; step++) {
      writer.line("response_item", { type: "reasoning", encrypted_content: noise(outputBytes / 4) });
      const answer = writer.call(
        "exec",
        `text(await tools.exec_command({ cmd: "git -C ../${task_name} show HEAD~${step}" }));`,
      );
      answer(`Script completed\nOutput:\n✓ ${noise(outputBytes).replace(/.{72}/g, "$&\n")}`);
      writer.line("event_msg", { type: "token_count", info: { input_tokens: lane, output_tokens: step } });
    }
    appendFileSync(path, `${writer.lines.splice(0).join("\n")}\n`);
  }
  return path;
}

function measure(args: string[], expected: number, input = ""): { wallMs: number; cpuMs: number; megabytes: number } {
  const started = performance.now();
  const ended = spawnSync(process.execPath, ["--import", USAGE, ...args], {
    input,
    cwd: folder,
    stdio: ["pipe", "ignore", "pipe", "pipe"],
  });
  const wallMs = performance.now() - started;
  if (ended.status !== expected) throw new Error(`exit code ${ended.status}, not ${expected}: ${ended.stderr}`);
  const usage = JSON.parse(String(ended.output[3])) as NodeJS.ResourceUsage;
  return { wallMs, cpuMs: (usage.userCPUTime + usage.systemCPUTime) / 1000, megabytes: (usage.maxRSS * 1024) / 1e6 };
}

/** Each call finds one more line, and must hold the turn. */
function hook(path: string): ReturnType<typeof measure> {
  appendFileSync(path, '{"type":"event_msg","payload":{"type":"token_count"}}\n');
  const event = JSON.stringify({
    session_id: path,
    transcript_path: path,
    cwd: folder,
    last_assistant_message: "Done.",
  });
  return measure([MAIN, "stop-hook", "--state", join(folder, "state")], 2, event);
}

try {
  const size = Number(values.megabytes);
  const paths = [transcript(1), transcript(size)];
  const first = paths.map(hook);
  const later = Array.from({ length: PAIRS }, () => paths.map(hook));
  console.log(`| stop-hook | 1 MB | ${size} MB | ratio |\n|---|---|---|---|`);
  const row = (name: string, [short, long]: number[]): void =>
    console.log(`| ${name} | ${short!.toFixed(0)} ms | ${long!.toFixed(0)} ms | ${(long! / short!).toFixed(2)} |`);
  row(
    "first call, CPU",
    first.map(({ cpuMs }) => cpuMs),
  );
  row(
    "second call, CPU",
    later[0]!.map(({ cpuMs }) => cpuMs),
  );
  for (const [name, key] of [
    ["CPU", "cpuMs"],
    ["wall", "wallMs"],
  ] as const) {
    row(
      `median of ${PAIRS} later calls, ${name}`,
      [0, 1].map((at) => median(later.map((pair) => pair[at]![key]))),
    );
  }

  console.log(`\n| over ${size} MB | peak memory | CPU | CPU beside a plain read |\n|---|---|---|---|`);
  const plain = measure(["-e", PLAIN_READ, paths[1]!], 0);
  const audit = measure([MAIN, "audit", paths[1]!, "--json"], 3);
  for (const [name, { megabytes, cpuMs }] of Object.entries({
    "readline and JSON.parse": plain,
    "audit --json": audit,
  })) {
    console.log(
      `| ${name} | ${megabytes.toFixed(0)} MB | ${(cpuMs / 1000).toFixed(1)} s | ${(cpuMs / plain.cpuMs).toFixed(1)} |`,
    );
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
