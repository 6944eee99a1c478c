/** One invitation, accepted twice at once: https://github.com/better-auth/better-auth/issues/9154 */
import { always, observations, scenario, type World } from "inquest";
import { type Replica, type Service, service } from "inquest/service";
import { rowsOf } from "./rows.js";

const ONE_MEMBER = "an invitation makes one member";

const post = (auth: Replica, path: string, body: object, cookie = ""): Promise<Response> =>
  auth.fetch(`/api/auth/${path}`, {
    method: "POST",
    headers: { origin: auth.url, cookie, "content-type": "application/json" },
    body: JSON.stringify(body),
  });

async function signUp(auth: Replica, name: string): Promise<string> {
  const response = await post(auth, "sign-up/email", {
    name,
    email: `${name}@example.test`,
    password: "made-up-password",
  });
  return response.headers.getSetCookie()[0]!.split(";")[0]!;
}

const idOf = async (response: Promise<Response>): Promise<string> =>
  ((await (await response).json()) as { id: string }).id;

export async function invite(auth: Replica): Promise<{ invitationId: string; cookie: string }> {
  const ada = await signUp(auth, "ada");
  const organizationId = await idOf(post(auth, "organization/create", { name: "Acme", slug: "acme" }, ada));
  const invitation = { email: "bob@example.test", role: "member", organizationId };
  const invitationId = await idOf(post(auth, "organization/invite-member", invitation, ada));
  return { invitationId, cookie: await signUp(auth, "bob") };
}

function accept({ system }: { system: Service<Awaited<ReturnType<typeof invite>>> }): Promise<Response> {
  const { invitationId, cookie } = system.prepared;
  return post(system, "organization/accept-invitation", { invitationId }, cookie);
}

const acceptTwice = (version: string, folder: string, expectFail?: string) =>
  scenario({
    name: `better-auth ${version}: accept + accept`,
    runs: 30,
    setup: (world: World) =>
      service(world, "auth", {
        // Both versions run one server.js, each with the packages of its own folder.
        command: ["node", "--preserve-symlinks-main", "server.js"],
        cwd: new URL(folder, import.meta.url),
        stores: { DATABASE_URL: "postgres" },
        prepare: invite,
      }),
    actors: { laptop: accept, phone: accept },
    async inspect({ system, observe }) {
      observe("members", (await rowsOf(system, "member")).filter(({ role }) => role === "member").length);
    },
    claims: { [ONE_MEMBER]: always(observations("members"), ({ value }) => value === 1) },
    expectFail,
  });

export default [acceptTwice("1.6.2", "better-auth", ONE_MEMBER), acceptTwice("1.7.30", "better-auth-fixed")];
