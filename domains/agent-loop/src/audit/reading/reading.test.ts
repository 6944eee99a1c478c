import fc from "fast-check";
import { expect, test } from "vitest";
import { HOLE, readCell } from "./cell.js";
import { readShell } from "./shell.js";
import { callsDispatchUnavailable, delegationIn } from "./wording.js";
import { workOf } from "./work.js";

test.each([
  ["sleep 9 &", "&"],
  ["a & b", "&"],
  ["if x; then (y &) ; fi", "&"],
  ['echo "$(serve &)"', "&"],
  ["bash -lc 'serve &'", "&"],
  ["sh <<END\nserve &\nEND", "&"],
  ["A=1 env B=2 /usr/bin/nohup serve", "nohup"],
  ["sudo -u app timeout -s KILL 9 nohup serve", "nohup"],
  ["serve; disown", "disown"],
  ["a && b 2>&1 &>log |& c", undefined],
  [`curl 'x?a&b' "c & d" e\\&f # &`, undefined],
  ["cat <<END\nserve &\nnohup x\nEND", undefined],
  ["echo nohup $((1 & 2)); command -v nohup; grep disown f", undefined],
  ["case x in a) b ;& c) d ;; esac", undefined],
])("the shell line %j backgrounds with %s", (source, how) => {
  expect(readShell(source)).toMatchObject({ whole: true });
  expect(readShell(source).backgrounds).toBe(how);
});

test.each([
  ["await tools.spawn_agent({})", ["spawn_agent"]],
  ["await tools['wait' + '_agent']?.({})", ["wait_agent"]],
  ["const t = tools; const { send_message: s } = t; s({})", ["send_message"]],
  ["xs.map(tools.collaboration__followup_task)", ["followup_task"]],
  ["function later() { return tools.list_agents({}) }", ["list_agents"]],
  ["text(`${await globalThis.tools.interrupt_agent({})}`)", ["interrupt_agent"]],
  ["// tools.spawn_agent({})\ntools.exec_command({ cmd: 'rg tools.wait_agent(' })", []],
  ["text(typeof tools.spawn_agent); tools.mcp__chat__send_message({})", []],
  ["text(tools.spawn_agent ? 'yes' : 'no'); if (tools.wait_agent) text('yes')", []],
])("the cell %j dispatches %j", (source, dispatches) => {
  expect(workOf("exec", source)).toMatchObject({ dispatches, whole: true });
});

test.each(["tools[load('name')]({})", "helper(tools)", "eval(code)", "await tools.x({", "[".repeat(100_000)])(
  "a cell that cannot be followed is not taken for whole (%#)",
  (source) => expect(workOf("exec", source).whole).toBe(false),
);

test.each([
  ["const dir = 'a'; tools.exec_command({ cmd: `ls ${dir}` })", ["ls a"]],
  ["const run = (cmd) => tools.exec_command({ cmd }); await run('a'); await run('b')", ["a", "b"]],
  ["await run('a'); async function run(cmd) { await tools.exec_command({ cmd }) }", ["a"]],
  ["for (const [, cmd] of [[1, 'a'], [2, 'b']]) await tools.exec_command({ cmd })", ["a", "b"]],
  ["const cmds = ['a']; cmds.push('b'); tools.exec_command({ cmd: cmds.join(' && ') })", ["a && b"]],
  ["let cmd = 'a'; if (x) { cmd = 'b &' } tools.exec_command({ cmd })", [HOLE]],
  ["tools.exec_command({ cmd: 'ls ' + load('x') })", [`ls ${HOLE}`]],
])("the cell %j runs %j", (source, commands) => {
  expect(readCell(source).uses.map(({ args }) => args.cmd)).toEqual(commands);
});

test("a shell line that nests without end is not taken for whole", () => {
  expect(readShell("$(".repeat(5000)).whole).toBe(false);
});

test("a long patch does not make its cell too long to follow", () => {
  const patch = JSON.stringify(`*** Add File: QUESTIONS.md\n${'+("it\'s")\n'.repeat(5000)}`);
  expect(workOf("exec", `await tools.apply_patch(${patch})`)).toMatchObject({
    whole: true,
    touches: [{ how: "writes" }],
  });
});

test("quoted text is never a background job, and no text makes a reader throw", () => {
  const noise = fc.string({ unit: fc.constantFrom(..."&|;()<>{}[]$`\"'\\\n #.=,", "tools", "nohup", "a", "=>", "<<") });
  fc.assert(
    fc.property(noise, (text) => {
      workOf("exec", text);
      workOf("exec_command", { cmd: text });
      const quoted = `echo '${text.replaceAll("'", "")}'`;
      const backgrounds = (cmd) =>
        workOf("exec", `tools.exec_command(${JSON.stringify({ cmd })})`).commands[0]?.backgrounds;
      expect([backgrounds(quoted), backgrounds(`${quoted} &`)]).toEqual([undefined, "&"]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["You may delegate to scouts.", "allowed"],
  ["Delegation: allowed", "allowed"],
  ["May delegate: yes", "allowed"],
  ["You may delegate, but to no more than two sub-agents.", "allowed"],
  ["May delegate: no", "forbidden"],
  ["You may not delegate.", "forbidden"],
  ["Don't spawn sub-agents.", "forbidden"],
  ["Delegation is not permitted.", "forbidden"],
  ["Do not spawn any other agents.", "forbidden"],
  ["You may spawn up to two scouts.", "allowed"],
  ["Fix the event delegation bug.", "unclear"],
  ["The runner must not spawn a shell.", "unclear"],
  ["The pool can spawn worker threads.", "unclear"],
  ["Lane: a · Task: T-1 (may delegate)\nFix it.", "unstated"],
  ["gAAAAABo", "encrypted"],
])("the brief %j leaves delegation %s", (brief, delegation) => expect(delegationIn(brief)).toBe(delegation));

test.each([
  ["Dispatch is unavailable here.", "yes"],
  ["The `spawn_agent` tool is not available.", "yes"],
  ["I cannot spawn lanes in this session, so I will work alone.", "yes"],
  ["If dispatch is unavailable I will pause.", "maybe"],
  ["PAUSED: cannot spawn lanes.", "yes"],
  ["Delegation is disabled.", "yes"],
  ["Spawned a1, which cannot delegate.", "maybe"],
  ["Lane a1 is running with delegation disabled.", "maybe"],
  ["I cannot dispatch T-2 before T-1 lands.", "no"],
  ["The database is unavailable.", "no"],
])("whether %j calls dispatch unavailable: %s", (text, answer) => expect(callsDispatchUnavailable(text)).toBe(answer));
