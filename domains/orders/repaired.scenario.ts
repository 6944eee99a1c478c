import { repairedShop } from "./src/repaired-shop.js";
import { invoicing, ordering, paying, repricing } from "./trials.js";

const repaired = { name: "repaired shop", shop: repairedShop };

export const rowLock = ordering(repaired);
export const serializable = invoicing(repaired);
export const lockedFill = repricing(repaired);
export const idempotencyKey = paying(repaired, {
  api: ["lose-reply", "duplicate"],
  postgres: ["reject", "lose-reply"],
});
