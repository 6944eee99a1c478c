// A report's page loads these too, so they touch nothing of Node.
export { firstWhere } from "./bisect.js";
export { Heap } from "./heap.js";
