/** A scratch folder whose file calls are scheduling points. */
export type { FileFault, Files, FilesOptions, FileSystem, ScratchOptions } from "#drivers";
export { files, scratch } from "#drivers";
