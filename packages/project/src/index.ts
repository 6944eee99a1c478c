export { findFiles, RECEIPT_FILES, type Wanted } from "./find-files.js";
