/** The first two versions of a package, published at once. */
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { always, observations, scenario, type World } from "inquest";
import { type Replica, type Service, service } from "inquest/service";

const NAME = "demo-widget";
const KEPT = "a version that was accepted is listed";

const put = (registry: Replica, path: string, body: object, headers = {}): Promise<Response> =>
  registry.fetch(path, {
    method: "PUT",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });

export async function addUser(registry: Replica): Promise<string> {
  const response = await put(registry, "/-/user/org.couchdb.user:ada", { name: "ada", password: "made-up-password" });
  return ((await response.json()) as { token: string }).token;
}

/** An empty archive. */
const TARBALL = gzipSync(Buffer.alloc(1024));

const publish =
  (version: string) =>
  async ({ system }: { system: Service<string> }) => {
    const file = `${NAME}-${version}.tgz`;
    const dist = {
      shasum: createHash("sha1").update(TARBALL).digest("hex"),
      tarball: `${system.url}/${NAME}/-/${file}`,
    };
    const manifest = {
      _id: NAME,
      name: NAME,
      "dist-tags": { latest: version },
      versions: { [version]: { name: NAME, version, _id: `${NAME}@${version}`, dist } },
      _attachments: { [file]: { data: TARBALL.toString("base64"), length: TARBALL.length } },
    };
    const { ok } = await put(system, `/${NAME}`, manifest, { authorization: `Bearer ${system.prepared}` });
    return ok ? [version] : [];
  };

export default scenario({
  name: "Verdaccio 6.10.4: publish1 + publish2",
  runs: 30,
  setup: (world: World) =>
    service(world, "registry", {
      command: ["node", "server.js"],
      cwd: new URL("verdaccio", import.meta.url),
      stores: { DATA_DIR: "files" },
      prepare: addUser,
    }),
  actors: { publish1: publish("1.0.0"), publish2: publish("1.1.0") },
  async inspect({ system, results, observe }) {
    const { versions = {} } = (await (await system.fetch(`/${NAME}`)).json()) as { versions?: object };
    observe("versions", { accepted: Object.values(results).flat(), listed: Object.keys(versions) });
  },
  claims: {
    [KEPT]: always(
      observations<{ accepted: string[]; listed: string[] }>("versions"),
      ({ value: { accepted, listed } }) => accepted.length > 0 && accepted.every((version) => listed.includes(version)),
    ),
  },
  expectFail: KEPT,
});
