/** Forces an order on a proof, by making one piece of I/O slow. Nothing else about that I/O changes. */

/**
 * Wraps `object[method]`, which must happen before a package copies it. The function that it returns starts `first`,
 * waits until one of its calls that `matches` is held, runs `meanwhile` to its end, and lets the call go. It gives how
 * each of the two settled.
 */
function holding(object, method, matches, delay) {
  const original = object[method];
  let hold;
  object[method] = function (...args) {
    const call = (...given) => original.apply(this, given);
    if (!hold || !matches.apply(this, args)) return call(...args);
    const held = hold;
    hold = undefined;
    return delay(call, args, held);
  };
  return async (first, meanwhile) => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const reached = new Promise((resolve) => (hold = () => (resolve(), released)));
    const started = Promise.allSettled([first()]);
    await Promise.race([reached, started]);
    hold = undefined;
    const [second] = await Promise.allSettled([meanwhile()]);
    release();
    return [...(await started), second];
  };
}

/** The call takes effect late. */
export const holdCall = (object, method, matches = () => true) =>
  holding(object, method, matches, (call, args, held) => held().then(() => call(...args)));

/** The call takes effect at once, and its callback is called late. */
export const holdReply = (object, method, matches = () => true) =>
  holding(object, method, matches, (call, args, held) =>
    call(...args.slice(0, -1), (...reply) => held().then(() => args.at(-1)(...reply))),
  );
