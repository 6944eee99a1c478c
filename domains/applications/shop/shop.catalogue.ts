import { catalogue } from "inquest/mutate";
import { repaired } from "./shop.scenario.js";

export default catalogue({
  scenarios: [repaired],
  mutants: [
    {
      name: "the stock is not checked",
      file: "./app.ts",
      find: " || locked.stock < order.quantity",
      replace: "",
      killedBy: "the books balance, and nothing is oversold",
    },
    {
      name: "the order is placed with no transaction",
      file: "./app.ts",
      find: "isPlaced = await db.transaction(",
      replace: "isPlaced = await ((work) => work(db))(",
      killedBy: "the books balance, and nothing is oversold",
    },
    {
      name: "a failure to store the order is swallowed",
      file: "./app.ts",
      find: "await tx.insert(orders).values(order);",
      replace: "await tx.insert(orders).values(order).catch(() => undefined);",
      killedBy: "the books balance, and nothing is oversold",
    },
  ],
});
