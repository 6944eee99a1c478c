import { type ActorContext, claim, scenario, type Scenario } from "inquest";
import { exchanges, type Http, http } from "inquest/http";
import { bookings, checkedInMiddleware, type Seats } from "./bookings.js";

const ONE_WINS = "exactly one booking succeeds";

function emptySeats(): Seats {
  const holders = new Map<string, string>();
  return {
    holder: async (seat) => holders.get(seat),
    takeIfFree: async (seat, guest) => !holders.has(seat) && !!holders.set(seat, guest),
    assign: async (seat, guest) => void holders.set(seat, guest),
  };
}

const book =
  (guest: string) =>
  ({ system }: ActorContext<Http, undefined>): Promise<Response> =>
    system.fetch("/seats/4b", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ guest }),
    });

const booking = (name: string, app: typeof bookings, expectFail?: string): Scenario =>
  scenario({
    name,
    runs: 200,
    setup: (world) => http(world, "api", app(world.control("seats", emptySeats()))),
    actors: { first: book("first"), second: book("second") },
    claims: {
      [ONE_WINS]: claim(exchanges("api"), (all) => all.filter(({ output }) => output.status === 201).length === 1),
    },
    expectFail,
  });

export const correct = booking("Express books a seat once", bookings);
export const misuse = booking("Express checks in a middleware", checkedInMiddleware, ONE_WINS);
