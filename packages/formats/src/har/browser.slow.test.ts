import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { encode, header } from "#evidence";
import { scratch } from "../../../../testing/project.js";
import { readHistory } from "../history.js";

const BROWSER = [process.env["CHROMIUM"], "/usr/bin/chromium"].find((path) => path && existsSync(path));
const BINARY = Buffer.of(0x89, 0, 0xff, 0xfe);

const ROUTES = {
  "/": (response) =>
    response.setHeader("Set-Cookie", "session=s3cret-crumb").setHeader("Content-Type", "text/html").end("é"),
  "/zipped": (response) => response.setHeader("Content-Encoding", "gzip").end(gzipSync("plain")),
  "/binary": (response) => response.setHeader("Content-Type", "image/png").end(BINARY),
  "/dropped": (response) => response.destroy(),
};

test("a HAR that a real browser wrote gives the exchanges that took place", async () => {
  const server = createServer((request, response) => (ROUTES[request.url] ?? ROUTES["/"])(response));
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());
  const browser = await chromium.launch({ executablePath: BROWSER });
  onTestFinished(() => browser.close());

  const path = join(scratch(), "session.har");
  const context = await browser.newContext({ recordHar: { path } });
  const page = await context.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.evaluate(`(async () => {
    await (await fetch("/zipped", { method: "POST", body: "sent", headers: { Authorization: "Bearer t0ken-t0ken" } })).text();
    await (await fetch("/binary")).arrayBuffer();
    await fetch("/dropped").catch(() => {});
  })()`);
  await context.close();

  const { run } = readHistory(path);
  const to = (route) => run.events.find(({ input }) => new URL(input.url).pathname === route);
  expect(to("/zipped")).toMatchObject({
    input: { method: "POST", body: Buffer.from("sent") },
    output: { status: 200, body: Buffer.from("plain"), decoded: true },
  });
  expect(to("/binary").output.body).toEqual(BINARY);
  expect(to("/dropped").outcome).toBe("unknown");
  expect(header(to("/zipped").input, "cookie")).toMatch(/secret/);
  expect(encode(run).toString()).not.toMatch(/s3cret|t0ken/);
});
