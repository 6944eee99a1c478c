import type { Service } from "inquest/service";

/** The rows that one table of a service's stores holds now. */
export async function rowsOf(service: Service<unknown>, table: string): Promise<Record<string, unknown>[]> {
  return (await service.contents()).find(({ name }) => name === table)!.rows;
}
