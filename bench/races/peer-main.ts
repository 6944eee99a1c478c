// Searches one race with fast-check, once for each seed, and prints the results as JSON.
import { races } from "./all.js";
import { type PeerResult, searchWithPeer } from "./peer.js";

const [name, repaired, runs, seeds] = JSON.parse(process.argv[2]!) as [string, boolean, number, number[]];
const race = races.find((each) => each.name === name)!;
const results: PeerResult[] = [];
for (const seed of seeds) {
  results.push(await searchWithPeer(race, repaired, seed, runs));
  // Once most seeds have reached the cap, so has the median.
  if (results.filter(({ failed }) => !failed).length > seeds.length / 2) break;
}
console.log(JSON.stringify(results));
