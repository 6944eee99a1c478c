/** The HTML report, as the built command writes it, in real Chromium at 1280×800. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { inquest, scratch } from "../../../../testing/project.js";
import { audit, CLAIM, hostile, overdraft, resultOf, saved, staleRead } from "../fixtures/receipts.js";
import { renderJunit } from "../junit.js";

const PATIENCE = { timeout: 30_000 };
let browser;

beforeAll(async () => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
});
afterAll(() => browser?.close());

/** Opens a report of these receipts. The test fails if the page logs an error or asks for anything. */
async function open(receipts, cwd = scratch()) {
  const paths = receipts.map((receipt) => saved(cwd, receipt).path);
  expect(await inquest(["report", ...paths, "--html", "r.html"], { cwd })).toMatchObject({ code: 0 });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
  const url = pathToFileURL(join(cwd, "r.html")).href;
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => troubles.push(message.text()));
  page.on(
    "request",
    (request) => request.url() === url || request.url().startsWith("data:") || troubles.push(request.url()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(troubles).toEqual([]);
  });
  await page.goto(url);
  await page.waitForSelector('main[aria-busy="false"]');
  return page;
}

/** The text of each match that a reader can see without scrolling. */
const seen = (page, selector) =>
  expect.poll(
    () =>
      page.$$eval(selector, (all) =>
        all.flatMap((element) => {
          const { left, top, width, height } = element.getBoundingClientRect();
          const ends = [top + 2, top + height - 2].map((y) => document.elementFromPoint(left + width / 2, y));
          return ends.every((hit) => element.contains(hit)) ? element.textContent : [];
        }),
      ),
    PATIENCE,
  );
const inspected = (page) => expect.poll(() => page.textContent(".inspector"), PATIENCE);
const containing = (...texts) => texts.map((text) => expect.stringContaining(text));

test("a race shows its claim, actors and cited step at once, and each event on a click", async () => {
  const page = await open([overdraft({ serial: true }), overdraft()]);
  await seen(page, ".claim h2").toEqual([CLAIM]);
  await seen(page, ".actor").toEqual(["ann", "bob", "inspect"]);
  await seen(page, ".event.cited, .step.cited").toEqual(containing("paid out = 102", "paid out = 102"));
  await seen(page, ".event.call").toHaveLength(4);
  await page.click('.event[data-id="5"]');
  await inspected(page).toMatch(/by bob.*bank.ts:22.*\["joint", 49\]/);
  await page.click(".chip.input");
  await inspected(page).toBe("Smallest inputValue51");
  await page.click("nav >> text=completes");
  await seen(page, ".claim h2").toEqual(["completes"]);
  await seen(page, ".cited").toEqual([]);
});

test("a stale read shows the longest valid order and the operation that breaks it", async () => {
  const receipt = staleRead(4000);
  const { order, stuck } = receipt.claims[0].detail;
  const page = await open([receipt]);
  await seen(page, ".claim h2").toEqual(["reads are linearizable"]);
  await seen(page, ".actor").toEqual([0, 1, 2, 3, 4, 5].map((n) => `client ${n}`).concat("nemesis"));
  await seen(page, ".event.stuck, .step.stuck").toEqual(
    containing(`→ ${receipt.runs[0].events[stuck].output}`, "cannot come next"),
  );
  await seen(page, ".position").toContain(order.length.toLocaleString("en-US"));
  await page.click("text=Longest valid order (");
  await seen(page, ".step .id").toSatisfy(
    (ids) => ids.slice(-3).join() === [...order.slice(-2), stuck].map((id) => `#${id}`).join(),
  );
});

test("an audit shows every claim, and cited steps that lie far apart", async () => {
  const page = await open([audit()]);
  await seen(page, ".entry.sub").toHaveLength(21);
  await seen(page, ".claim h2").toEqual(["rule-8"]);
  await seen(page, ".actor").toHaveLength(5);
  await seen(page, ".event.cited").toHaveLength(3);
  await seen(page, ".step.cited .source").toEqual(["rollout.jsonl:42", "rollout.jsonl:211", "rollout.jsonl:389"]);
});

test("the keyboard reaches claims, steps and the theme, and verdicts differ without colour", async () => {
  const page = await open([audit(), overdraft(), overdraft({ serial: true })]);
  await seen(page, ".tile").toEqual(containing("✕ FAIL2", "? INCONCLUSIVE0", "✓ PASS1"));
  await page.focus(".row");
  await page.keyboard.press("Enter");
  await inspected(page).toMatch(/^#388 /);
  await page.keyboard.press("n");
  await inspected(page).toMatch(/^#41 .*Finished part 42.\nAll tests pass./s);
  await page.keyboard.press("j");
  await inspected(page).toMatch(/^#210 /);
  await page.focus("[role=listbox]");
  await page.keyboard.press("End");
  await inspected(page).toMatch(/^#388 /);
  await page.keyboard.press("]");
  await seen(page, ".claim h2").toEqual(["rule-6"]);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  await page.keyboard.press("t");
  expect(await background()).toBe(light);
  await page.keyboard.press("o");
  await seen(page, "h1").toEqual(["Overview"]);
});

test("hostile text stays text, and whole values, HTTP and bytes can be read", async () => {
  const page = await open([hostile()]);
  await seen(page, "h1, .claim h2").toEqual(containing("</script><img src=x", "\\u001b[2J"));
  await inspected(page).toMatch(/Map \{ 1n => \/x\/g \}.*not recorded.*characters left/s);
  await page.click("text=Show more");
  await inspected(page).toContain("THE END");
  await page.click('.event[data-id="0"]');
  await inspected(page).toMatch(
    /PUT http.*X-Note: <\/script>.*00 ff 41.*201\nContent-Encoding: gzip.*\{"name":"sam"\}.*1f 8b/s,
  );
  await seen(page, ".event.fault, .event.unknown").toEqual(containing("unknown (Error", "lose-reply", "no reply"));
  expect(await page.locator(".tick").allTextContents()).toEqual(["0 ms", "30 s"]);
  for (const id of [1, 2, 3]) await page.click(`.step[data-id="${id}"] >> nth=0`);
  await page.click("nav >> text=Overview");
  await seen(page, ".card h2").toEqual(containing("<img"));
  expect(await page.evaluate(() => [window.hacked, document.images.length])).toEqual([undefined, 0]);
});

test("a real XML parser reads hostile JUnit as text", async () => {
  const page = await browser.newPage();
  const [errors, name, failure] = await page.evaluate(
    (xml) => {
      const parsed = new DOMParser().parseFromString(xml, "text/xml");
      const text = parsed.querySelector("failure")?.textContent;
      return [
        parsed.querySelectorAll("parsererror, img").length,
        parsed.querySelector("testcase")?.getAttribute("name"),
        text,
      ];
    },
    renderJunit([resultOf(hostile())]),
  );
  await page.close();
  expect(errors).toBe(0);
  expect(name).toMatch(/^<\/script><img .* \]\]> & \\u001b.*\\ud800\\uffff\n::error/);
  expect(failure).toContain("▶ #4");
});

test("a replay that diverged stands beside its parent, and lineage leads both ways", async () => {
  const cwd = scratch();
  const parents = [
    { relation: "replay-of", digest: saved(cwd, overdraft()).receipt.digest },
    { relation: "shrunk-from", digest: "ab".repeat(32) },
  ];
  const page = await open(
    [overdraft({ serial: true, parents, divergence: { run: 0, step: 4, message: "bob waits" } })],
    cwd,
  );
  await seen(page, ".event.cited").toEqual(["paid out = 102", "paid out = 51"]);
  await seen(page, ".event.differs").toEqual(containing("store.get", "store.set"));
  await seen(page, ".kin").toEqual(containing("replay-of", "abababababab (absent)"));
  await page.click("a.kin");
  await seen(page, "main .badge").toEqual(["✕ FAIL"]);
  await page.click("text=parent of");
  await seen(page, "main .badge").toEqual(["✓ PASS"]);
});

test("at 100,000 events the page draws only what is in view, and reaches the last event", async () => {
  const page = await open([staleRead(100_000)]);
  const elements = () => page.evaluate(() => document.querySelectorAll("#report *").length);
  await page.click("text=All 100,000 events");
  await seen(page, ".event.stuck").toHaveLength(1);
  expect(await elements()).toBeLessThan(2000);
  await page.click("text=Fit");
  await page.waitForSelector(".crowd");
  expect(await elements()).toBeLessThan(2000);
  await page.focus("[role=listbox]");
  await page.keyboard.press("End");
  await inspected(page).toMatch(/^#99\d\d\d /);
  await seen(page, ".step .id").toContain("#99999");
});
