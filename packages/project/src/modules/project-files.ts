/** Which modules are the user's own. Only those are digested, mutated and loaded afresh. */
const OUR_BUILD = new URL("../../../../", import.meta.url).href;

/** Marks a module's URL as belonging to one copy of the project. */
export const COPY_PARAMETER = "inquest";

export const isProjectUrl = (url: string): boolean =>
  url.startsWith("file:") &&
  !url.includes("/node_modules/") &&
  !url.startsWith(`${OUR_BUILD}packages/`) &&
  !url.startsWith(`${OUR_BUILD}api/`);

export const withoutQuery = (url: string): string => url.replace(/[?#].*$/, "");

/** After a module's URL, names a made-up neighbour whose default export imports a specifier as that module would. */
export const IMPORTER = ".inquest-importer.mjs";
