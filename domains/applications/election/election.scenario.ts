import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Background, claim, observations, scenario, type Scenario, sometimes } from "inquest";
import { ForgetfulMember, Member, type Message, type Network } from "./member.js";

const ONE_LEADER = "never two leaders in one term";
const IDS = ["a", "b", "c"];
const terms = observations<number>("leader");

/** Each message takes its own time, so messages overtake one another. */
function slowNetwork(): Network {
  const receivers = new Map<string, (message: Message) => void>();
  return {
    listen: (id, receive) => void receivers.set(id, receive),
    send: async (to, message) => sleep(Math.random() * 50).then(() => receivers.get(to)?.(message)),
  };
}

const electing = (name: string, Kind: typeof Member, expectFail?: string): Scenario =>
  scenario({
    name,
    maxFaults: 4,

    setup(world) {
      const network = world.control("net", slowNetwork(), {
        oneWay: true,
        faults: ["drop", "duplicate", "delay"],
        maxDelay: 400,
      });
      // A crash does the most harm just after a vote, so the actor is told of the first.
      const votes = new EventEmitter<{ vote: [Background] }>();
      for (const id of IDS) {
        const disk = { term: 0 };
        const peers = IDS.filter((other) => other !== id);
        const member: Background = world.background(id, ({ observe }) => {
          new Kind(id, peers, network, disk)
            .on("leader", (term) => observe("leader", term))
            .on("vote", () => votes.emit("vote", member));
        });
      }
      return votes;
    },

    actors: {
      async operator({ system: votes }) {
        const [member] = (await once(votes, "vote")) as [Background];
        member.crash();
        await sleep(Math.random() * 10);
        member.restart();
        await sleep(600);
      },
    },

    claims: {
      [ONE_LEADER]: claim(terms, (all) => {
        const cites = all.filter((one) => all.some((other) => other.value === one.value && other.actor !== one.actor));
        return { holds: cites.length === 0, cites };
      }),
      "a later term has a leader too": sometimes(terms, ({ value }) => value > 1),
    },
    expectFail,
  });

export const repaired = electing("a member recovers its vote after a crash", Member);
export const forgetful = electing("a member forgets its vote in a crash", ForgetfulMember, ONE_LEADER);
