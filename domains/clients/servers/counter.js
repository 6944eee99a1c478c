// A WebSocket server that holds one number. It answers `get`, `set N` and `take` with the number.
import { WebSocketServer } from "ws";

let stock = 0;
const server = new WebSocketServer({ host: "127.0.0.1", port: Number(process.argv[2]) }, () =>
  console.log("listening"),
);
server.on("connection", (socket) =>
  socket.on("message", (message) => {
    const [command, value] = String(message).split(" ");
    if (command === "set") stock = Number(value);
    if (command === "take") stock--;
    socket.send(String(stock));
  }),
);
