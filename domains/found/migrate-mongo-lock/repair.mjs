export default [
  { file: "migrate-mongo/lib/utils/lock.js", find: "insertOne({", replace: 'insertOne({ _id: "lock",' },
  {
    file: "migrate-mongo/lib/actions/up.js",
    find: "of pendingItems)",
    replace: 'of (await status(db)).filter(({ appliedAt }) => appliedAt === "PENDING"))',
  },
];
