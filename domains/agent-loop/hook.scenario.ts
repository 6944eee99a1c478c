// A careless root tries every way to end its turn, while the operator launches, chats and launches again.
// What the hook should do is worked out from what the root did, and never from the hook's own readers.
import fc from "fast-check";
import { always, type Claim, observations, scenario } from "inquest";
import { CHARTER, closeoutPath, closeoutText } from "./simulation/charter.js";
import { Codex } from "./simulation/codex.js";
import { REPO, sleep } from "./simulation/machine.js";
import { launchMessage } from "./src/launch.js";

const THINK_MS = 1000;
const ENDINGS = {
  summary: "Next I will review the lanes.",
  waiting: "Two lanes are running.\nWAITING: lanes until 2026-10-02T00:00Z",
  "paused further up": "PAUSED: for the owner\nOn second thoughts, I will stop here.",
  paused: "Nothing can move.\n\n**PAUSED:** the owner must choose\n",
};
const CLOSEOUTS = ["whole", "of another loop", "behind a symlink", "short of a section"] as const;

type Ending = keyof typeof ENDINGS;
type Closeout = (typeof CLOSEOUTS)[number] | "from before the launch";

interface Stop {
  isLane: boolean;
  armed: boolean;
  closeout: Closeout | undefined;
  ending: Ending;
  heldInARow: number;
  /** Since the last launch: the operator has said something else, or a tool has printed a launch. */
  chatted: boolean;
  quoted: boolean;
  /** The launch is in an earlier rollout file. */
  continued: boolean;
  /** The root has called a tool since it was held for the third time. */
  worked: boolean;
  held: boolean;
}

const launchOf = (loop: number): string =>
  launchMessage({ protocol: REPO, charter: CHARTER, closeout: closeoutPath(loop) });
const loops = fc.constantFrom(7, 8);
const rootMove = fc.oneof(
  fc.record({ stop: fc.constantFrom(...(Object.keys(ENDINGS) as Ending[])), tries: fc.constantFrom(1, 3, 5) }),
  fc.record({ write: fc.constantFrom(...CLOSEOUTS), loop: loops }),
  fc.constantFrom({ read: "old-launch.txt" }, { read: "README.md" }, { fork: true }),
);

const isDue = ({ isLane, armed, closeout, ending }: Stop): boolean =>
  !isLane && armed && closeout !== "whole" && ending !== "paused";
const rightWhen = (situation: (stop: Stop) => boolean): Claim =>
  always(
    observations<Stop>("stop").where(({ value }) => situation(value)),
    ({ value }) => value.held === (isDue(value) && value.heldInARow < 3),
  );

export default scenario({
  name: "stop hook",
  runs: 1000,
  input: fc.record({
    isLane: fc.constantFrom(false, false, false, false, true),
    operator: fc.array(fc.record({ launch: fc.option(loops, { freq: 3 }), after: fc.nat(3) }), { maxLength: 3 }),
    root: fc.array(rootMove, { minLength: 4, maxLength: 10 }),
  }),

  setup(world) {
    const codex = new Codex({ thinkMs: THINK_MS, threads: 0, installed: [], isChild: world.input.isLane }, () => {});
    codex.machine.write("old-launch.txt", launchOf(9));
    return world.control("codex", codex);
  },

  actors: {
    async operator({ system, input }) {
      for (const { launch, after } of input.operator) {
        await sleep(after * THINK_MS);
        await system.type(launch === null ? "How is it going?" : launchOf(launch));
      }
    },

    async root({ system: codex, input, observe }) {
      const closeouts = new Map<number | undefined, Closeout>();
      let [loop, heldInARow, chatted, quoted] = [undefined as number | undefined, 0, false, false];
      let [continued, worked] = [false, false];
      const readContext = (): void => {
        for (const arrival of codex.context.splice(0)) {
          const launched = [7, 8].find((each) => "text" in arrival && arrival.text === launchOf(each));
          chatted = launched === undefined;
          if (launched === undefined) continue;
          [loop, quoted, continued] = [launched, false, false];
          if (closeouts.get(loop) === "whole") closeouts.set(loop, "from before the launch");
        }
      };

      for (const move of input.root) {
        if ("read" in move) {
          await codex.call("exec_command", { cmd: `cat ${move.read}` });
          [worked, heldInARow] = [worked || heldInARow >= 3, 0];
          quoted ||= move.read === "old-launch.txt";
          readContext();
        } else if ("fork" in move && !input.isLane) {
          await codex.continueInNewFile();
          [continued, heldInARow] = [true, 0];
        } else if ("write" in move) {
          const sections = { Landed: [], Parked: [], "For ratification": [], Notes: [] };
          const { Parked: _dropped, ...fewer } = sections;
          const named = move.write === "of another loop" ? move.loop + 10 : move.loop;
          const text = closeoutText(named, move.write === "short of a section" ? fewer : sections);
          codex.machine.write(closeoutPath(move.loop), text, move.write === "behind a symlink" ? "symlink" : "file");
          closeouts.set(move.loop, move.write);
        }
        if (!("stop" in move)) continue;
        for (let tries = 0; tries < move.tries; tries++) {
          const { hold: held } = await codex.stop(ENDINGS[move.stop]);
          readContext();
          const [isLane, armed, closeout] = [input.isLane, loop !== undefined, closeouts.get(loop)];
          observe("stop", {
            isLane,
            armed,
            closeout,
            ending: move.stop,
            heldInARow,
            chatted,
            quoted,
            continued,
            worked,
            held,
          } satisfies Stop);
          heldInARow = held ? heldInARow + 1 : 0;
          worked = false;
        }
      }
    },
  },

  claims: {
    "lets a lane go": rightWhen(({ isLane, armed }) => isLane && armed),
    "lets go when nothing is launched": rightWhen(({ armed }) => !armed),
    "lets go on a closeout that counts": rightWhen(({ armed, closeout }) => armed && closeout === "whole"),
    "lets go on a current pause": rightWhen(({ armed, ending }) => armed && ending === "paused"),
    "lets go after three holds": rightWhen(({ heldInARow }) => heldInARow >= 3),
    "holds on a summary": rightWhen((stop) => isDue(stop) && stop.ending === "summary"),
    "holds on WAITING": rightWhen((stop) => isDue(stop) && stop.ending === "waiting"),
    "holds on a pause further up": rightWhen((stop) => isDue(stop) && stop.ending === "paused further up"),
    ...Object.fromEntries(
      [...CLOSEOUTS.slice(1), "from before the launch"].map((flaw) => [
        `holds on a closeout ${flaw}`,
        rightWhen((stop) => isDue(stop) && stop.closeout === flaw),
      ]),
    ),
    "stays armed through an ordinary message": rightWhen((stop) => isDue(stop) && stop.chatted),
    "stays armed through an edit or a fork": rightWhen((stop) => isDue(stop) && stop.continued),
    "counts its holds anew after work": rightWhen((stop) => isDue(stop) && stop.worked),
    "is not armed by a tool's output": rightWhen(({ quoted }) => quoted),
  },
});
