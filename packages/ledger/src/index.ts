export { checkLedger, type Ledger, type LedgerOptions } from "./ledger.js";
export { ledgerText } from "./text.js";
