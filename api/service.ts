/** Schedules an unedited service, in processes of its own. */
export * from "#service";
