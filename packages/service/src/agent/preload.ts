/** `NODE_OPTIONS` loads this into every Node process and thread of a service, ahead of its own code. */
import { Agent } from "./agent.js";
import { SETTINGS, type Settings } from "./messages.js";

const settings = process.env[SETTINGS];
if (settings) new Agent(JSON.parse(settings) as Settings);
