/** The HTML report in real browsers, at 1280×800 unless a test says otherwise. */
import { describe, expect, test } from "vitest";
import { runOf } from "#evidence";
import { scratch } from "../../../../testing/project.js";
import { BROWSERS, click, containing, found, inspected, seen, useBrowser } from "../fixtures/browsers.js";
import { call, oversold, probed, select, SOLD, withStep } from "../fixtures/races.js";
import { audit, CLAIM, content, hostile, overdraft, resultOf, saved, staleRead, Tape } from "../fixtures/receipts.js";
import { renderJunit } from "../junit.js";

describe.each(BROWSERS)("in %s", (browser) => {
  const open = useBrowser(browser);

  test("a race shows its claim, actors and cited step at once, and each event on a click", async () => {
    const page = await open([overdraft({ serial: true }), overdraft()]);
    await seen(page, ".claim h2").toEqual([CLAIM]);
    await seen(page, ".actor").toEqual(["ann", "bob", "inspect"]);
    await seen(page, ".event.cited, .step.cited").toEqual(containing("paid out = 102", "paid out = 102"));
    await seen(page, ".event.call").toHaveLength(4);
    await click(page, '.event[data-id="5"]');
    await inspected(page).toMatch(/by bob.*bank.ts:22.*\["joint", 49\]/s);
    await click(page, ".chip.input");
    await inspected(page).toBe("Smallest input\nVALUE\n51");
    await click(page, "nav a", "completes");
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
    await click(page, "button", "Longest valid order (");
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
    await seen(page, ".tile").toEqual(["New failures2", "Inconclusive0", "Expected failures0", "Passed1"]);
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
    await page.keyboard.press("t");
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
    await click(page, "button", "Show more");
    await inspected(page).toContain("THE END");
    await click(page, '.event[data-id="0"]');
    await inspected(page).toMatch(
      /PUT http.*X-Note: <\/script>.*00 ff 41.*201\nContent-Encoding: gzip.*\{"name":"sam"\}.*1f 8b/s,
    );
    await seen(page, ".event.fault, .event.unknown").toEqual(containing("unknown (Error", "lose-reply", "no reply"));
    expect(await page.$$eval(".tick", (all) => all.map((tick) => tick.textContent))).toEqual(["0 ms", "30 s"]);
    for (const id of [1, 2, 3]) await click(page, `.step[data-id="${id}"]`);
    await click(page, "nav a", "Overview");
    await seen(page, ".card h3").toEqual(containing("<img"));
    expect(await page.evaluate(() => ["hacked" in window, document.images.length])).toEqual([false, 0]);
  });

  test("a real XML parser reads hostile JUnit as text", async () => {
    const page = await open([overdraft()]);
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
    expect(errors).toBe(0);
    expect(name).toMatch(/^<\/script><img .* \]\]> & \\u001b.*\\ud800\\uffff\n::error/);
    expect(failure).toContain("▶ #4");
  });

  test("a replay that diverged stands beside its parent, and lineage leads both ways", async () => {
    const folder = scratch();
    const parents = [
      { relation: "replay-of", digest: saved(folder, overdraft()).receipt.digest },
      { relation: "shrunk-from", digest: "ab".repeat(32) },
    ];
    const page = await open(
      [overdraft({ serial: true, parents, divergence: { run: 0, step: 4, message: "bob waits" } })],
      { folder },
    );
    await seen(page, ".step.differs").toEqual(containing("store.get", "store.set"));
    await seen(page, ".kin").toEqual(containing("replay-of", "abababababab (absent)"));
    await click(page, "a.kin");
    await seen(page, "main .badge").toEqual(["✕ FAIL"]);
    await click(page, "a", "parent of");
    await seen(page, "main .badge").toEqual(["✓ PASS"]);
  });

  test.runIf(browser === BROWSERS[0])(
    "at 100,000 events the page draws only what is in view, and reaches the last event",
    async () => {
      const page = await open([staleRead(100_000)]);
      const elements = () => page.evaluate(() => document.querySelectorAll("#report *").length);
      await click(page, "button", "All 100,000 events");
      await seen(page, ".event.stuck").toHaveLength(1);
      expect(await elements()).toBeLessThan(2000);
      await click(page, "button", "Fit");
      await page.waitForSelector(".crowd");
      expect(await elements()).toBeLessThan(2000);
      await page.focus("[role=listbox]");
      await page.keyboard.press("End");
      await inspected(page).toMatch(/^#99\d\d\d /);
      await seen(page, ".step .id").toContain("#99999");
    },
  );

  test("a cause leads, with the failing and the passing order side by side and the rest folded", async () => {
    const page = await open([oversold()]);
    await seen(page, ".cause p").toEqual([
      expect.stringMatching(
        /^Cause: lost update. ann read ASELECT .*stock: 5.* at src.shop.ts:8. Then bob wrote BUPDATE .* holds.$/,
      ),
      expect.stringContaining("Usual repair"),
    ]);
    await seen(page, ".steps.FAIL .raced").toEqual([
      expect.stringMatching(/^A.*stock: 5/),
      expect.stringMatching(/^B.*UPDATE/),
    ]);
    await seen(page, ".steps.PASS .raced").toEqual([
      expect.stringMatching(/^B.*UPDATE/),
      expect.stringMatching(/^A.*stock: 4/),
    ]);
    await seen(page, ".event.raced").toEqual(containing("SELECT", "UPDATE"));
    const boxes = await page.$$eval(".steps", (all) => all.map((each) => each.getBoundingClientRect().toJSON()));
    expect([boxes[1].top, boxes[1].left > boxes[0].right]).toEqual([boxes[0].top, true]);
    expect(await page.$eval(".steps.FAIL", (list) => list.textContent)).not.toContain("sessions");
    await click(page, ".steps.FAIL .gap");
    await found(page, () => document.querySelectorAll(".steps.FAIL .step").length).toBeGreaterThan(80);
    await click(page, ".steps.PASS .raced");
    await seen(page, '.views [aria-pressed="true"]').toContain("Passing order");
    await seen(page, ".inspector h2").toEqual(containing("UPDATE"));
  });

  test("a probe's finding is a table of the rows that differ", async () => {
    const page = await open([probed()]);
    await seen(page, ".claim th").toEqual(["where", "together", "a, then b"]);
    await seen(page, ".claim td.observed").toEqual(["4", "<b>–</b>"]);
  });

  test("with no cause, the timeline still opens where a task was interrupted", async () => {
    const page = await open([oversold({ hasCause: false })]);
    await seen(page, '.event[data-id="21"], .event[data-id="65"], .event.cited').toHaveLength(3);
  });

  test("statements that begin alike are told apart, and keep their lines in the inspector", async () => {
    const tail = (last) =>
      `"price" > 0 AND ${'"stock" > 0 AND '.repeat(12)}"kind" = '${last}' AND ${'"stock" < 9 AND '.repeat(12)}true`;
    const tape = new Tape();
    for (const where of ['"id" = 1', '"id" = 2', tail("lamp"), tail("desk")])
      call(tape, "ann", "db.query", [select("products", where)], { rows: [] });
    const page = await open([content("sql", [runOf(tape.events)], {})]);
    await seen(page, ".step .label").toEqual(containing("id = 1", "id = 2", "'lamp'", "'desk'"));
    await found(
      page,
      () => [...document.querySelectorAll(".what")].filter((cell) => cell.scrollWidth > cell.clientWidth).length,
    ).toBe(0);
    expect(await page.$eval(".steps", (list) => list.textContent)).not.toMatch(/\\n|by the ORM/);
    await click(page, ".step");
    await inspected(page).toContain('"products"."updated_at"\n  FROM "products" -- by the ORM\n WHERE');
  });

  const long = "x".repeat(300);
  const post = (body) => (tape) =>
    tape.end(
      tape.begin(
        "action",
        "ann",
        "api",
        { method: "POST", url: "/orders", headers: [], body: Buffer.from(body) },
        { via: "http" },
      ),
      { status: 201, headers: [], body: Buffer.of() },
    );
  test.each([
    [
      "a long statement",
      (word) => (tape) => call(tape, "ann", "db.query", [`SELECT ${long} FROM ${word} WHERE ${long}`], 1),
      ["lamps", "desks"],
    ],
    ["a body", (word) => post(`{"note":"${long}","item":"${word}"}`), ["lamps", "desks"]],
    ["a timer", (ms) => (tape) => ((tape.time = Number(ms)), call(tape, "ann", "store.get", ["k"], 1)), ["100", "250"]],
  ])("a replay that changed %s opens at that step, with the change side by side", async (_, stepWith, words) => {
    const folder = scratch();
    const parents = [{ relation: "replay-of", digest: saved(folder, withStep(stepWith(words[0]))).receipt.digest }];
    const divergence = { run: 0, step: 207, message: "expected one step, but the code offers another" };
    const page = await open([withStep(stepWith(words[1]), { parents, divergence })], { folder });
    await seen(page, ".difference strong").toEqual(["The replay first differs at #100."]);
    await seen(page, ".difference mark").toEqual(words);
    await seen(page, ".step.differs .id").toEqual(["#100", "#100"]);
    await seen(page, ".event.differs").toHaveLength(1);
    expect(await page.$eval("main", (main) => main.textContent)).not.toContain("207");
  });

  test("the overview keeps expected failures apart from new ones, and a shrunk failure is one bug", async () => {
    const folder = scratch();
    const unshrunk = oversold({ name: "new bug", hasCause: false });
    const parents = [{ relation: "shrunk-from", digest: saved(folder, unshrunk).receipt.digest }];
    const known = oversold({ name: "known bug", padding: 0, expectFail: SOLD });
    const page = await open([known, unshrunk, oversold({ name: "new bug", padding: 0, parents })], { folder });
    await seen(page, ".totals").toEqual(["2 FAIL (1 expected)"]);
    await seen(page, ".standing-group > h2, .card h3").toEqual([
      "New failures",
      "new bug",
      "Expected failures",
      "known bug",
    ]);
    await seen(page, "nav h2").toEqual(["New failures", "Expected failures", "Ancestors"]);
  });

  test("right-to-left text moves nothing beside it", async () => {
    const tape = new Tape();
    call(tape, "ann", "set", ["שלום", 17, "مرحبا", 42], 99);
    const page = await open([content("words", [runOf(tape.events)], {})]);
    await click(page, ".step");
    await inspected(page).toContain("שלום");
    for (const selector of [".step .what", ".inspector h2", ".inspector pre"]) {
      const lefts = await page.$eval(selector, (element) => {
        const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        const places = [];
        for (let node; (node = walker.nextNode());) {
          for (const { index } of node.data.matchAll(/[!-~]/g)) {
            const range = document.createRange();
            range.setStart(node, index);
            range.setEnd(node, index + 1);
            places.push(range.getBoundingClientRect().left);
          }
        }
        return places;
      });
      expect(lefts.length).toBeGreaterThan(10);
      expect(lefts).toEqual(lefts.toSorted((a, b) => a - b));
    }
  });

  test("the keyboard's focus survives each change of view", async () => {
    const page = await open([oversold(), hostile()]);
    const focused = () => found(page, () => document.activeElement.id || document.activeElement.tagName);
    await page.focus(".card a");
    await page.keyboard.press("Enter");
    await seen(page, ".cause").toHaveLength(1);
    await focused().toBe("MAIN");
    for (const [id, key, selector, text] of [
      ["timeline", "a", "#scope-all[aria-pressed=true]", "All"],
      ["scope-part", "Enter", "#scope-part[aria-pressed=true]", "The cause"],
      ["steps-0", "]", ".claim h2", "completes"],
    ]) {
      await page.focus(`#${id}`);
      await page.keyboard.press(key);
      await seen(page, selector).toEqual(containing(text));
      await focused().toBe(id);
    }
    await page.focus(".entry.sub");
    await page.keyboard.press("o");
    await seen(page, "h1").toEqual(["Overview"]);
    await focused().toBe("NAV");
  });

  test.each([1280, 700, 340])("long names stay inside a window %i pixels wide", async (width) => {
    const name = "Wide".repeat(60);
    const page = await open([oversold({ name, file: `${name}.ts`, notes: [name] }), hostile()], { width });
    const overflowing = () =>
      [
        ...document.querySelectorAll(
          "html, main, main > *, .bar, header, .title, .chips, .row, .cause, .stage > *, .lists > *",
        ),
      ]
        .filter((element) => element.scrollWidth > element.clientWidth + 1)
        .map((element) => `${element.tagName}.${element.className}`);
    await found(page, overflowing).toEqual([]);
    for (const receipt of [0, 1]) {
      await page.evaluate((hash) => (location.hash = hash), `#receipt=${receipt}`);
      await found(page, () => document.querySelector("h1").textContent).toContain(["Wide", "script"][receipt]);
      await found(page, overflowing).toEqual([]);
    }
  });
});
