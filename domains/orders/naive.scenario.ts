import { naiveShop } from "./src/naive-shop.js";
import { invoicing, ordering, paying, repricing } from "./trials.js";

const naive = { name: "naive shop", shop: naiveShop, isFlawed: true };

export const lostUpdate = ordering(naive);
export const writeSkew = invoicing(naive);
export const staleCache = repricing(naive);
export const doubleCharge = paying(naive, { api: ["lose-reply"] });
