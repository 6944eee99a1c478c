const file = "proper-lockfile/lib/lockfile.js";

export default [
  { file, find: "removeLock(file, options, (err) => {", replace: "removeIfStale(file, options, (err) => {" },
  {
    file,
    find: "function isLockStale(",
    replace: `function removeIfStale(file, options, callback) {
    const guard = \`\${getLockFile(file, options)}.takeover\`;

    options.fs.mkdir(guard, (taken) => {
        if (taken) return callback(taken.code === 'EEXIST' ? null : taken);
        const done = (err) => options.fs.rmdir(guard, () => callback(err));

        options.fs.stat(getLockFile(file, options), (gone, stat) =>
            !gone && isLockStale(stat, options) ? removeLock(file, options, done) : done());
    });
}

function isLockStale(`,
  },
];
