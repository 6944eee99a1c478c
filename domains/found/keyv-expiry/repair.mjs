const file = "keyv/dist/index.mjs";

export default [{ file, find: "await keyv.deleteMany(expiredKeys)", replace: "return" }];
