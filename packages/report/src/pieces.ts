const BATCH_LENGTH = 2 ** 16;

/** Joins small pieces of text, so that a long output takes few writes and is never one string. */
export function* batched(pieces: Iterable<string>): Generator<string> {
  let batch = "";
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH_LENGTH) continue;
    yield batch;
    batch = "";
  }
  if (batch) yield batch;
}
