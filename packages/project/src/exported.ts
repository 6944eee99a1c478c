/** Finds the scenarios among a module's exports, however they are grouped. */
import { types } from "node:util";
import { BadInput } from "#evidence";
import { isScenario, type Scenario } from "#runner";

/** What a list, a map, a set or a plain object holds. A getter is read only where it stands for an export. */
function membersOf(group: object): Iterable<unknown> {
  if (types.isMap(group) || types.isSet(group)) return group.values();
  if (Array.isArray(group) || types.isModuleNamespaceObject(group) || "__esModule" in group)
    return Object.values(group);
  const prototype: unknown = Object.getPrototypeOf(group);
  if (prototype !== Object.prototype && prototype !== null) return [];
  return Object.keys(group).map((key): unknown => Object.getOwnPropertyDescriptor(group, key)!.value);
}

/** A module's scenarios by name, in the order of their definition, each with the name of the export that holds it. */
export function scenariosIn(exports: Record<string, unknown>, file: string): Map<string, [string, Scenario]> {
  const found = new Map<string, [string, Scenario]>();
  // A map is walked as it grows, so the shallowest way to a scenario names it.
  const reached = new Map<object, string>();
  const reach = (value: unknown, exportName: string): void => {
    if (typeof value === "object" && value !== null && !reached.has(value) && !types.isProxy(value))
      reached.set(value, exportName);
  };
  for (const [exportName, value] of Object.entries(exports)) reach(value, exportName);
  for (const [value, exportName] of reached) {
    if (!isScenario(value)) for (const member of membersOf(value)) reach(member, exportName);
    else if (found.has(value.name)) throw new BadInput(`${file}: two scenarios are named "${value.name}"`);
    else found.set(value.name, [exportName, value]);
  }
  return new Map([...found].sort(([, [, a]], [, [, b]]) => a.serial - b.serial));
}
