import type { RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { actions, always, scenario, type Scenario } from "inquest";
import { http } from "inquest/http";
import type * as Client from "./client.js";

const SERVED = "every request is served";

/** A server that has let the first access token expire. Each refresh revokes the pair before it. */
function api(): RequestListener {
  let generation = 0;
  return async (request, response) => {
    if (request.url !== "/token") {
      const isValid = generation > 0 && request.headers.authorization === `Bearer access-token-${generation}`;
      return response.writeHead(isValid ? 200 : 401).end();
    }
    if ((await text(request)) !== `refresh-token-${generation}`) return response.writeHead(400).end();
    generation++;
    return response.end(
      JSON.stringify({ access: `access-token-${generation}`, refresh: `refresh-token-${generation}` }),
    );
  };
}

const loading = (name: string, method: keyof typeof Client, expectFail?: string): Scenario =>
  scenario({
    name,
    runs: 300,
    input: fc.integer({ min: 2, max: 4 }),

    async setup(world) {
      http(world, "api", api(), { global: "https://api.example" });
      return (await world.import<typeof Client>("./client.js"))[method];
    },

    actors: (pages) =>
      Object.fromEntries(
        Array.from({ length: pages }, (_, page) => [
          `page${page}`,
          ({ system: get, act }) => act("load", page, async () => (await get(`/pages/${page}`)).status),
        ]),
      ),

    claims: { [SERVED]: always(actions("load"), ({ output }) => output === 200) },
    expectFail,
  });

export const repaired = loading("the client refreshes only the token that was refused", "get");
export const racy = loading("the client refreshes on any 401", "getRefreshingOnAny401", SERVED);
