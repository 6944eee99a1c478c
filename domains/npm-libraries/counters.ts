/** A read, a change and a write, kept apart by async-mutex. */
import { Mutex } from "async-mutex";

export interface Cell {
  read(): Promise<number>;
  write(value: number): Promise<void>;
}

export type Increment = (cell: Cell) => () => Promise<void>;

export const exclusive: Increment = (cell) => {
  const mutex = new Mutex();
  return () => mutex.runExclusive(async () => cell.write((await cell.read()) + 1));
};

/** The misuse: the write is returned from the `try`, not awaited in it, so the lock is freed before it lands. */
export const releasedEarly: Increment = (cell) => {
  const mutex = new Mutex();
  return async () => {
    const release = await mutex.acquire();
    try {
      const value = await cell.read();
      return cell.write(value + 1);
    } finally {
      release();
    }
  };
};
