/** A queue with leases. It stands for a server: each method is one atomic request. */
export const LEASE_MS = 30_000;

export interface Lease {
  job: string;
  /** Rises each time that the job is taken. */
  token: number;
}

class Queue {
  readonly #jobs = new Map<string, { token: number; until: number }>();
  /** One entry for each time that a job's result was published. */
  readonly published: string[] = [];

  async add(job: string): Promise<void> {
    this.#jobs.set(job, { token: 0, until: 0 });
  }

  /** Leases a job that nobody holds, or whose lease has run out. */
  async take(): Promise<Lease | "all taken" | "empty"> {
    for (const [job, { token, until }] of this.#jobs) {
      if (until > Date.now()) continue;
      this.#jobs.set(job, { token: token + 1, until: Date.now() + LEASE_MS });
      return { job, token: token + 1 };
    }
    return this.#jobs.size > 0 ? "all taken" : "empty";
  }

  /** Says whether the lease is still held, and extends it if so. */
  async renew({ job, token }: Lease): Promise<boolean> {
    const held = this.#jobs.get(job);
    if (held?.token !== token) return false;
    held.until = Date.now() + LEASE_MS;
    return true;
  }

  /** Publishes a job's result. Given a token, it does so only for the job's present holder. */
  async finish(job: string, token?: number): Promise<void> {
    if (token !== undefined && this.#jobs.get(job)?.token !== token) return;
    this.#jobs.delete(job);
    this.published.push(job);
  }
}

export const queue = new Queue();
