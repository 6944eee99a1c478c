import { createConnection, Schema } from "mongoose";
import { OPENING_STOCK, sales } from "./sale.js";
import { mongodbUrl } from "./servers/mongodb.js";

export default sales("Mongoose", "mongodb.find", async (world) => {
  const db = await createConnection(await mongodbUrl(world)).asPromise();
  const Stock = db.model("Stock", new Schema({ _id: Number, n: { type: Number, required: true } }));
  await Stock.init();
  return {
    reset: () => Stock.updateOne({ _id: 0 }, { n: OPENING_STOCK }, { upsert: true }),
    browse: async (id) => await Stock.findById(id),
    count: async () => (await Stock.findById(0).orFail()).n,
    async naive() {
      const stock = await Stock.findById(0).orFail();
      stock.n--;
      await stock.save();
    },
    repaired: async () => await Stock.updateOne({ _id: 0 }, { $inc: { n: -1 } }),
    close: () => db.close(),
  };
});
