import { expect, test } from "vitest";
import { inquest, scratch } from "../../../testing/project.js";
import { offerFor } from "./offer.js";

const offered = (manifest, files) =>
  offerFor(scratch({ "package.json": JSON.stringify(manifest), ...files }))
    ?.command.slice(3)
    .join(" ");

test("a service is known by its framework or its entry file, and a library is none", () => {
  expect(
    offered({ dependencies: { express: "5", pg: "8", ioredis: "5" }, scripts: { start: "tsx ." } }, { "api.http": "" }),
  ).toBe("api.http --store DATABASE_URL=postgres --store REDIS_URL=redis -- npm start");
  expect(offered({}, { "app.js": "createServer().listen(1)" })).toBe(
    "requests.http --store DATA_DIR=files -- node app.js",
  );
  expect(offered({ dependencies: { pg: "8" } }, { "index.js": "export {}" })).toBeUndefined();
});

test("init prints the offer as a command to paste", async () => {
  const cwd = scratch({ "package.json": "{}", "server.js": "app.listen(3000)", "my shop.http": "" });
  const { stdout } = await inquest(["init"], { cwd });
  expect(stdout).toContain("npx inquest probe 'my shop.http' --store DATA_DIR=files -- node server.js");
});
