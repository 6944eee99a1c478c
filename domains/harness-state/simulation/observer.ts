import type { World } from "inquest";
import { jsonLines } from "../src/json.js";
import { followCodex } from "../src/producers/codex.js";
import { followOpenCode, type OpenCodeServer } from "../src/producers/opencode.js";
import { followPi } from "../src/producers/pi.js";
import { Publisher } from "../src/producers/publisher.js";
import type { Seat } from "../src/seat.js";
import { launch } from "./machine.js";
import type { Pipe } from "./pipe.js";

export type Source = { harness: "pi" | "codex"; stream: Pipe } | { harness: "opencode"; server: OpenCodeServer };

/** Claims the seat, and leaves the harness's real producer running on the source, as a wrapper would. */
export async function observe(world: World, seat: Seat, source: Source): Promise<void> {
  const owner = await launch(seat, "launch", source.harness);
  world.background("wrapper", ({ signal }) => {
    const publisher = new Publisher(seat, owner);
    if (source.harness === "opencode") return followOpenCode(source.server, publisher, signal);
    return source.harness === "pi"
      ? followPi(source.stream, publisher)
      : followCodex(jsonLines(source.stream), publisher);
  });
}
