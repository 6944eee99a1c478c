// Faulty hooks: each is one change to the real hook's logic.
import { catalogue } from "inquest/mutate";
import hook from "./hook.scenario.js";

export const mutants = [
  {
    name: "accepts WAITING:",
    file: "./src/endings.ts",
    find: "/^PAUSED:",
    replace: "/^(PAUSED|WAITING):",
    killedBy: "holds on WAITING",
  },
  {
    name: "accepts a closeout from before the launch",
    file: "./src/endings.ts",
    find: "file.modified < launchedAt",
    replace: "false",
    killedBy: "holds on a closeout from before the launch",
  },
  {
    name: "accepts a closeout of another loop",
    file: "./src/endings.ts",
    find: "Number(named) !== loop",
    replace: "false",
    killedBy: "holds on a closeout of another loop",
  },
  {
    name: "accepts a closeout behind a symlink",
    file: "./src/endings.ts",
    find: 'file.type !== "file"',
    replace: 'file.type === "other"',
    killedBy: "holds on a closeout behind a symlink",
  },
  {
    name: "accepts a closeout short of a section",
    file: "./src/endings.ts",
    find: "missing.length > 0",
    replace: "missing.length > 1",
    killedBy: "holds on a closeout short of a section",
  },
  {
    name: "accepts a PAUSED: that is not the last line",
    file: "./src/endings.ts",
    find: "lines.slice(-1)",
    replace: "lines",
    killedBy: "holds on a pause further up",
  },
  {
    name: "is disarmed by an ordinary message",
    file: "./src/hook/launch-state.ts",
    find: "if (!launch) return arming;",
    replace: "if (!launch) return { child: arming.child };",
    killedBy: "stays armed through an ordinary message",
  },
  {
    name: "arms on quoted words in a tool's output",
    file: "./src/hook/launch-state.ts",
    find: 'if (entry?.kind !== "operator") return arming;',
    replace:
      'if (entry?.kind === "output") entry.value = { text: String(entry.value) };\nelse if (entry?.kind !== "operator") return arming;',
    killedBy: "is not armed by a tool's output",
  },
  {
    name: "holds for ever",
    file: "./src/hook/decide.ts",
    find: "holds >= MOST_HOLDS",
    replace: "false",
    killedBy: "lets go after three holds",
  },
  {
    name: "is disarmed by an edit or a fork",
    file: "./src/hook/decide.ts",
    find: "if (startsRoot)",
    replace: "if (false)",
    killedBy: "stays armed through an edit or a fork",
  },
  {
    name: "counts holds that have work between them",
    file: "./src/hook/decide.ts",
    find: 'entry?.kind === "call"',
    replace: "false",
    killedBy: "counts its holds anew after work",
  },
  {
    name: "holds a lane",
    file: "./src/hook/decide.ts",
    find: "request.agent_id || child",
    replace: "request.agent_id",
    killedBy: "lets a lane go",
  },
  {
    name: "holds with nothing launched",
    file: "./src/hook/decide.ts",
    find: '{ hold: false, because: "no-launch" }',
    replace: '{ hold: true, reason: "" }',
    killedBy: "lets go when nothing is launched",
  },
  {
    name: "wants a closeout that is older than the launch",
    file: "./src/endings.ts",
    find: "file.modified < launchedAt",
    replace: "file.modified > launchedAt",
    killedBy: "lets go on a closeout that counts",
  },
  {
    name: "trips over Markdown in a pause",
    file: "./src/endings.ts",
    find: '.map((line) => line.replace(MARGIN, "").replace(/[*_`~]/g, ""))',
    replace: "",
    killedBy: "lets go on a current pause",
  },
  {
    name: "holds only twice",
    file: "./src/hook/decide.ts",
    find: "MOST_HOLDS = 3",
    replace: "MOST_HOLDS = 2",
    killedBy: "holds on a summary",
  },
];

export default catalogue({ scenarios: [hook], mutants });
