/** The kinds of defect that the design exists to prevent, each with the claim that is meant to catch it. */
import { catalogue } from "inquest/mutate";
import { racing, readerDuringWrite, stragglers } from "./scenarios/claims.scenario.js";
import { droppedStreams, restating, sharedRecord } from "./scenarios/heartbeat.scenario.js";
import { endings, events, seeds } from "./scenarios/opencode.scenario.js";
import { claude, codex, pi, silence } from "./scenarios/producers.scenario.js";
import reader from "./scenarios/reader.scenario.js";
import watcher from "./scenarios/watcher.scenario.js";
import wrapper from "./scenarios/wrapper.scenario.js";

const record = [racing, stragglers, readerDuringWrite, reader, restating, sharedRecord];
const producers = [claude, silence, pi, codex, seeds, events, endings, ...droppedStreams];

export default catalogue({
  scenarios: [...record, ...producers, wrapper, watcher],
  mutants: [
    {
      name: "1. the claim reads the sequence before it takes the lock",
      file: "./src/record/write.ts",
      find: "return underLock(seat, async () => supersede(seat, owner, await loadRecord(seat)));",
      replace: `return Promise.all([loadRecord(seat), loadFloor(seat)]).then(([{ record: previous }, floor]) =>
        underLock(seat, async () => {
          const seq = Math.max(previous?.seq ?? 0, floor) + 1;
          await saveFloor(seat, seq);
          await saveRecord(seat, transition(previous, { ...owner, seq }, PLACEHOLDER, Date.now()));
          return { seq, previous };
        }));`,
      killedBy: "racing launches get distinct sequences",
    },
    {
      name: "2. the claim ignores the floor file",
      file: "./src/record/write.ts",
      find: "Math.max(previous?.seq ?? 0, await loadFloor(seat))",
      replace: "(previous?.seq ?? 0)",
      killedBy: "a claim outranks every earlier launch, even over a damaged record",
    },
    {
      name: "3. a straggler's terminal write is not fenced",
      file: "./src/record/next.ts",
      find: "seq < record.seq ||",
      replace: '(seq < record.seq && sighting.state !== "ended") ||',
      killedBy: "a superseded launch never writes again",
    },
    {
      name: "4. the placeholder counts as a terminal record",
      file: "./src/record/next.ts",
      find: "own && hasExited(record)",
      replace: 'own && record.state === "ended"',
      killedBy: "the first sighting replaces the placeholder",
    },
    {
      name: "5. the placeholder reads as ended",
      file: "./src/record/read.ts",
      find: 'if (isPlaceholder(record)) return unknown("claimed", harness);',
      replace: "",
      killedBy: "the placeholder reads as claimed",
    },
    {
      name: "6. an IO error reads as null",
      file: "./src/record/read.ts",
      find: 'if (kind === "absent") return null;',
      replace: 'if (kind === "absent" || kind === "unreadable") return null;',
      killedBy: "a file that cannot be read is not an absent one",
    },
    {
      name: "7. a removed pid file reads as dead",
      file: "./src/record/probe.ts",
      find: '  }\n  return "indeterminate";',
      replace: '  }\n  return "dead";',
      killedBy: "a removed or unreadable pid file proves nothing",
    },
    {
      name: "8. staleness comes from mtime",
      file: "./src/record/read.ts",
      find: "isStale(record, now)",
      replace: 'isStale({ writtenAtMs: (await seat.host.fs.stat(seat.folder + "/harness-state")).mtimeMs }, now)',
      killedBy: "an old stamp is stale, whatever the mtime and the state",
    },
    {
      name: "9. two writes in one millisecond get the same stamp",
      file: "./src/record/next.ts",
      find: "Math.max(now, previous.writtenAtMs + 1)",
      replace: "now",
      killedBy: "each write has a later stamp, within one millisecond too",
    },
    {
      name: "10. every restatement is written",
      file: "./src/record/next.ts",
      find: "restated ? restampIfDue(record, now) : next",
      replace: "restated ? { ...record, writtenAtMs: nextStamp(record, now) } : next",
      killedBy: "restating makes one transition and at most two heartbeats",
    },
    {
      name: "11. the heartbeat goes on after the stream drops",
      file: "./src/producers/publisher.ts",
      find: "else if (this.#evidence) await heartbeat",
      replace: "else await heartbeat",
      killedBy: "the heartbeat ends with the evidence",
    },
    {
      name: "12a. the heartbeat re-stamps a foreign record",
      file: "./src/record/next.ts",
      find: 'if (!owns(owner, record)) return "fenced";',
      replace: "",
      killedBy: "a heartbeat leaves a foreign record alone",
    },
    {
      name: "12b. the heartbeat restores a cached state over a hook's write",
      file: "./src/record/write.ts",
      find: "record && stands(record) ? afterHeartbeat(record,",
      replace:
        "record && stands(record) ? afterHeartbeat(Object.assign(owner, { cached: owner.cached ?? record }).cached,",
      killedBy: "a heartbeat never undoes a hook's write",
    },
    {
      name: "13. the record is written in place",
      file: "./src/record/store.ts",
      find: "replace(seat, RECORD_FILE, formatRecord(record))",
      replace: "seat.host.fs.writeFile(join(seat.folder, RECORD_FILE), formatRecord(record))",
      killedBy: "a reader sees a whole record",
    },
    {
      name: "14. SIGKILL goes out before the terminal write",
      file: "./src/wrapper/supervise.ts",
      find: "const killed = await finish(",
      replace: "provider.killAll(); const killed = await finish(",
      killedBy: "the terminal record is written before SIGKILL",
    },
    {
      name: "15. the stop handler is installed after the spawn",
      file: "./src/wrapper/supervise.ts",
      find: "launch.onStop(requestStop);",
      replace:
        "const { spawn } = launch; launch.spawn = (owner) => spawn(owner).finally(() => launch.onStop(requestStop));",
      killedBy: "a stop never orphans a provider",
    },
    {
      name: "16. a failed spawn leaves the placeholder standing",
      file: "./src/wrapper/supervise.ts",
      find: 'return finish(seat, owner, exit, "launch-error");',
      replace: "return exit;",
      killedBy: "a failed spawn leaves a terminal record",
    },
    {
      name: "17. a subagent's event clears the block",
      file: "./src/producers/claude.ts",
      find: "event.agent_id ? undefined : ",
      replace: "",
      killedBy: "a subagent's other events move nothing",
    },
    {
      name: "18. pi goes idle at agent_end",
      file: "./src/producers/pi.ts",
      find: 'event.type === "agent_settled"',
      replace: 'event.type === "agent_settled" || event.type === "agent_end"',
      killedBy: "agent_end is not idle",
    },
    {
      name: "19a. OpenCode matches a reply on id",
      file: "./src/producers/opencode-sessions.ts",
      find: "this.#close(requestID);",
      replace: "this.#asks.delete(fields(properties).id);",
      killedBy: "the seat comes to agree with the server",
    },
    {
      name: "19b. OpenCode keeps half of a failed seed",
      file: "./src/producers/opencode-sessions.ts",
      find: "[statuses, permissions, questions] of folders",
      replace: "[statuses, permissions = [], questions = []] of folders",
      killedBy: "no part of a failed seed is published",
    },
    {
      name: "20. the watcher wakes on harness-state",
      file: "./src/watch.ts",
      find: 'path === "status" ||',
      replace: 'path === "status" || path === "harness-state" ||',
      killedBy: "only the inbox and the status file wake the watcher",
    },
    {
      name: "21. every Codex state maps to unknown",
      file: "./src/producers/codex-thread.ts",
      find: "=> SIGHTINGS[state];",
      replace: "=> undefined;",
      killedBy: "each state that proves something is published",
    },
    {
      name: "22. a failed Codex lane ends the seat",
      file: "./src/producers/codex.ts",
      find: "threads.findLast(({ isRoot }) => isRoot) ??",
      replace: "threads.at(-1) ??",
      killedBy: "a lane's failure does not end the seat",
    },
    {
      name: "23. Codex's asynchronous question is not shown",
      file: "./src/producers/codex.ts",
      find: "asked: asked ?? before.asked",
      replace: "asked: false",
      killedBy: "an asynchronous question blocks the seat until the user speaks",
    },
    {
      name: "24. OpenCode is seeded from its own folder alone",
      file: "./src/producers/opencode.ts",
      find: '["", ...queries]',
      replace: '[""]',
      killedBy: "the seat comes to agree with the server",
    },
    {
      name: "25. OpenCode's 401 is an ordinary error",
      file: "./src/producers/opencode-sessions.ts",
      find: " || fields(data).statusCode === UNAUTHORIZED",
      replace: "",
      killedBy: "a 401 ends the seat, and another error does not",
    },
    {
      name: "26. OpenCode's aborted prompt comes back with a seed",
      file: "./src/producers/opencode-sessions.ts",
      find: "next.#abandoned = this.#abandoned;",
      replace: "",
      killedBy: "an aborted session's prompt blocks nothing",
    },
    {
      name: "27. pi's prompt reads as work",
      file: "./src/producers/pi.ts",
      find: "prompt ?? run",
      replace: "run",
      killedBy: "a prompt blocks the seat while it is open",
    },
    {
      name: "28. Claude Code is stamped active for ever",
      file: "./src/producers/claude.ts",
      find: 'state !== "active" || blockedOn === "human"',
      replace: "true",
      killedBy: "work that sends no events goes stale",
    },
    {
      name: "29a. Claude Code's SessionEnd is ignored",
      file: "./src/producers/claude.ts",
      find: 'return { state: "ended", reason: "sessionEnd" };',
      replace: "return undefined;",
      killedBy: "each hook gives its state",
    },
    {
      name: "29b. Claude Code's Elicitation is ignored",
      file: "./src/producers/claude.ts",
      find: 'name === "Elicitation"',
      replace: "false",
      killedBy: "each hook gives its state",
    },
    {
      name: "29c. Claude Code's failed tool leaves the block",
      file: "./src/producers/claude.ts",
      find: 'case "PostToolUseFailure":',
      replace: 'case "":',
      killedBy: "each hook gives its state",
    },
    {
      name: "29d. Claude Code's idle notification is ignored",
      file: "./src/producers/claude.ts",
      find: 'event.notification_type === "idle_prompt"',
      replace: "false",
      killedBy: "each hook gives its state",
    },
    {
      name: "30. a subagent's prompt is not shown",
      file: "./src/producers/claude.ts",
      find: "return promptSighting(event) ??",
      replace: "return (event.agent_id ? undefined : promptSighting(event)) ??",
      killedBy: "a subagent's prompt blocks the seat",
    },
  ],
});
