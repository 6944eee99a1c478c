/** What a call touched, where that was recorded. */
import type { Access, Event } from "#evidence";

const accessOf = (event: Event): readonly Access[] => ("access" in event && event.access) || [];
export const touched = (event: Event): string[] => accessOf(event).map(({ resource }) => resource);
export const written = (event: Event): string[] =>
  accessOf(event).flatMap(({ resource, writes }) => (writes ? resource : []));
export const meet = (a: string[], b: string[]): boolean => a.some((resource) => b.includes(resource));
export const onlyReads = (event: Event): boolean => touched(event).length > 0 && written(event).length === 0;

export const touchTheSame = (a: Event, b: Event): boolean => meet(touched(a), touched(b));
