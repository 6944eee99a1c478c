import { heldOut } from "./held-out.js";
import { orderings } from "./orderings.js";
import { shallow } from "./shallow.js";
import { windows } from "./windows.js";

/** The races by which the default strategy's rotation was chosen. */
export const tunedOn = [...shallow, ...windows, ...orderings];
export const races = [...tunedOn, ...heldOut];
