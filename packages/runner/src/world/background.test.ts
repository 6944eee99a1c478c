import { setTimeout as sleep } from "node:timers/promises";
import { always, observations, sometimes } from "#oracle";
import { expect, test } from "vitest";
import { explore } from "../../../../testing/explore.js";

const heard = observations("heard");
const verdictsOf = ({ claims }) => claims.map(({ verdict }) => verdict);

function network() {
  const receivers = new Map();
  return {
    listen: (id, receive) => void receivers.set(id, receive),
    forget: (receive) => receivers.forEach((each, id) => each === receive && receivers.delete(id)),
    send: async (to, message) => receivers.get(to)?.(message),
  };
}

/** Sends 1, then 2, and observes what arrived. */
const sending = (options, claims) =>
  explore(
    {
      setup(world) {
        const [net, got] = [world.control("net", network(), options), []];
        net.listen("b", (message) => got.push(message));
        return { net, got };
      },
      actors: { a: ({ system }) => system.net.send("b", 1).then(() => system.net.send("b", 2)) },
      inspect: ({ system, observe }) => observe("heard", system.got.join("")),
      claims: Object.fromEntries(
        claims.map((text) => [`got ${text}`, sometimes(heard, ({ value }) => value === text)]),
      ),
    },
    { runs: 300 },
  );

test("one-way messages are dropped, duplicated and reordered, and their sender never waits", async () => {
  const found = await sending({ oneWay: true, faults: ["drop", "duplicate"] }, ["12", "21", "2", "121"]);
  expect(verdictsOf(found)).toEqual(Array(5).fill("PASS"));
});

test("a caller that waits for a dropped call with no timeout is a deadlock", async () => {
  expect((await sending({ faults: ["drop"] }, ["12"])).verdicts.completes).toBe("FAIL deadlock");
});

/** A sender's message starts a timer in its receiver. Then one of them crashes, and a second message is sent. */
const crashing = (victim, options, expected) =>
  explore(
    {
      setup(world) {
        const [net, log] = [world.control("net", network(), options), []];
        const receive = async (message) => void (await sleep(10), log.push(message));
        const receiver = world.background("receiver", () => net.listen("b", receive));
        const sender = world.background("sender", () => sleep(1).then(() => net.send("b", "first")));
        return { net, log, sender, receiver };
      },
      actors: {
        async operator({ system }) {
          await sleep(5);
          system[victim].crash();
          void system.net.send("b", "second");
          await sleep(20);
        },
      },
      inspect: ({ system, observe }) => observe("heard", system.log.join()),
      claims: { log: always(heard, ({ value }) => value === expected) },
    },
    { runs: 10 },
  );

test.each([{}, { oneWay: true }])(
  "a receiver's timers die with it, and not with the sender, given %j",
  async (options) => {
    expect(verdictsOf(await crashing("sender", options, "first,second"))).toEqual(["PASS", "PASS"]);
    expect(verdictsOf(await crashing("receiver", options, ""))).toEqual(["PASS", "PASS"]);
  },
);

test("a task's listener can be taken off again", async () => {
  const found = await explore({
    setup(world) {
      const [net, log] = [world.control("net", network()), []];
      const receive = (message) => log.push(message);
      world.background("receiver", () => (net.listen("b", receive), net.forget(receive)));
      return { net, log };
    },
    actors: { a: ({ system }) => sleep(1).then(() => system.net.send("b", 1)) },
    inspect: ({ system, observe }) => observe("heard", system.log.length),
    claims: { silent: always(heard, ({ value }) => value === 0) },
  });
  expect(verdictsOf(found)).toEqual(["PASS", "PASS"]);
});
