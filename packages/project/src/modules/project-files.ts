/** Which modules are the user's own. Only those are digested, and loaded afresh for each copy. */
import { isTypeScript } from "./format.js";

const OUR_BUILD = new URL("../../../../", import.meta.url).href;

/** Marks a module's URL as belonging to one copy of the project. */
export const COPY_PARAMETER = "inquest";

const isOurs = (url: string): boolean => url.startsWith(`${OUR_BUILD}packages/`) || url.startsWith(`${OUR_BUILD}api/`);

export const isProjectUrl = (url: string): boolean =>
  url.startsWith("file:") && !url.includes("/node_modules/") && !isOurs(url);

/** Whether a module's specifiers may need more than Node's own rules. */
export const resolvesOurWay = (url: string): boolean =>
  isProjectUrl(url) || (url.startsWith("file:") && isTypeScript(url));

/** Whether an overlay of these files changes a library. */
export const changesLibrary = (files: string[]): boolean => files.some((file) => /[\\/]node_modules[\\/]/.test(file));

/** Whether each copy of the project has its own instance of a module. Libraries are shared, unless one is changed. */
export const isCopied = (url: string, withLibraries: boolean): boolean =>
  isProjectUrl(url) ||
  (withLibraries && url.startsWith("file:") && !isOurs(url) && !/\/fast-check\/|\.node$/.test(url));

export const withoutQuery = (url: string): string => url.replace(/[?#].*$/, "");

/**
 * After a module's URL, names a made-up neighbour whose default export imports a specifier as that module would. The
 * specifier follows the number of a copy and a space, so that one neighbour serves all copies.
 */
export const IMPORTER = ".inquest-importer.mjs";
