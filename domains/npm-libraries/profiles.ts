/** A read-through cache over a table, with lru-cache's `fetch`. */
import { LRUCache } from "lru-cache";

export interface Table {
  load(id: string): Promise<string>;
  save(id: string, name: string): Promise<void>;
}

export class Profiles {
  protected readonly cache: LRUCache<string, string>;

  constructor(protected readonly table: Table) {
    this.cache = new LRUCache({ max: 10, fetchMethod: (id) => table.load(id) });
  }

  /** A `delete` aborts the fetch that it overtakes, whose caller then reads the table. */
  async name(id: string): Promise<string> {
    return (await this.cache.fetch(id).catch(() => undefined)) ?? this.table.load(id);
  }

  async rename(id: string, name: string): Promise<void> {
    await this.table.save(id, name);
    this.cache.delete(id);
  }
}

/** The misuse: the entry is deleted before the write, so a fetch between the two caches the old name. */
export class DeleteFirstProfiles extends Profiles {
  override async rename(id: string, name: string): Promise<void> {
    this.cache.delete(id);
    await this.table.save(id, name);
  }
}
