import { randomInt } from "node:crypto";
import { expect, test, vi } from "vitest";

vi.mock("node:crypto", async (original) => {
  const crypto = await original();
  return { ...crypto, randomInt: vi.fn(crypto.randomInt) };
});

/** A worker with a memory of its own, whose first draw is `draw`. */
async function portInNewWorker(draw) {
  vi.resetModules();
  const { freePort } = await import("./ports.js");
  const cleanUps = [];
  const driver = {
    hold: (work) => work,
    outside: (work) => work(),
    defer: (work) => cleanUps.push(work),
    ambient() {},
  };
  if (draw) vi.mocked(randomInt).mockReturnValueOnce(draw);
  return { port: await freePort({ driver }), endRun: () => cleanUps.forEach((cleanUp) => cleanUp()) };
}

test.runIf(process.platform === "linux")("two workers that draw one port do not both get it", async () => {
  const first = await portInNewWorker();
  const second = await portInNewWorker(first.port);
  expect(vi.mocked(randomInt)).toHaveReturnedWith(first.port);
  expect(second.port).not.toBe(first.port);
  for (const { endRun } of [first, second]) endRun();
});
