import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Ancestor, claimedDigest, isBadInput, type Located, type Parent, verifyReceipt } from "#evidence";

const CORPUS = "receipts";

/**
 * These receipts and those of their ancestors that can be found whole, by digest. It looks beside each receipt and
 * in the project's `receipts/`, and goes by content, so a renamed file is found.
 */
export function findKin(receipts: readonly Located[]): Map<string, Located> {
  const kin = new Map(receipts.map((receipt) => [receipt.digest, receipt]));
  let nearby: Map<string, string[]> | undefined;
  // A map's iterator also visits what is added on the way.
  for (const { parents } of kin.values()) {
    for (const { relation, digest } of parents) {
      if (relation === "imported-from" || kin.has(digest)) continue;
      nearby ??= receiptsNear(receipts);
      for (const path of nearby.get(digest) ?? []) {
        const parent = kin.has(digest) ? undefined : unlessBad(() => verifyReceipt(path));
        if (parent) kin.set(digest, { path, digest, parents: parent.parents });
      }
    }
  }
  return kin;
}

/** Why a parent has no path. */
export const absenceOf = ({ relation }: Parent): string =>
  relation === "imported-from" ? "the SHA-256 of the imported file" : "absent";

/** An ancestor for JSON. */
export const ancestorJson = ({ relation, digest, generation, path }: Ancestor): object => ({
  relation,
  digest,
  generation,
  receipt: path ?? null,
});

function receiptsNear(receipts: readonly Located[]): Map<string, string[]> {
  const folders = new Set(receipts.map(({ path }) => dirname(path)));
  const paths = [...[...folders].flatMap((folder) => listing(folder, false)), ...listing(CORPUS, true)];
  const byDigest = new Map<string, string[]>();
  for (const path of new Set(paths)) {
    const digest = unlessBad(() => claimedDigest(path));
    if (digest) byDigest.set(digest, [...(byDigest.get(digest) ?? []), path]);
  }
  return byDigest;
}

/** A folder that cannot be read holds no parent: the user did not ask for it. */
function listing(folder: string, deep: boolean): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      if (entry.isDirectory()) return deep ? listing(join(folder, entry.name), true) : [];
      return entry.name.endsWith(".receipt") ? join(folder, entry.name) : [];
    });
  } catch {
    return [];
  }
}

function unlessBad<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isBadInput(error)) return undefined;
    throw error;
  }
}
