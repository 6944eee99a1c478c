/** Many downloads, a few at a time, with p-limit. */
import pLimit from "p-limit";

export type DownloadAll = (
  download: (page: number) => Promise<void>,
  cap: number,
) => (pages: number[]) => Promise<unknown>;

export const sharedLimit: DownloadAll = (download, cap) => {
  const limit = pLimit(cap);
  return (pages) => Promise.all(pages.map((page) => limit(() => download(page))));
};

/** The misuse: each batch makes a limiter of its own, so two batches together pass the cap. */
export const limitPerBatch: DownloadAll = (download, cap) => (pages) =>
  pLimit(cap).map(pages, (page) => download(page));
