import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { freePort, spawn } from "inquest/process";
import { WebSocket } from "ws";
import { OPENING_STOCK, sales } from "./sale.js";

const COUNTER = fileURLToPath(new URL("servers/counter.js", import.meta.url));

export default sales("ws", "websocket.send", async (world) => {
  const port = await freePort(world);
  await spawn(world, "counter", process.execPath, [COUNTER, String(port)], { recordOutput: false }).ready({
    line: "listening",
  });
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  await once(socket, "open");
  const askers: ((answer: number) => void)[] = [];
  socket.on("message", (answer) => askers.shift()!(Number(answer)));
  function ask(message: string): Promise<number> {
    socket.send(message);
    return new Promise((resolve) => askers.push(resolve));
  }
  return {
    reset: () => ask(`set ${OPENING_STOCK}`),
    browse: (page) => ask(`page ${page}`),
    count: () => ask("get"),
    naive: async () => ask(`set ${(await ask("get")) - 1}`),
    repaired: () => ask("take"),
    close: () => socket.terminate(),
  };
});
