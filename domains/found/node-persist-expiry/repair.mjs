const file = "node-persist/src/local-storage.js";

export default [
  {
    file,
    find: "has expired`);\n\t\t\tawait this.removeItem(key)",
    replace: "has expired`);\n\t\t\tthis.removeIfExpired(key)",
  },
  {
    file,
    find: "of keys) {\n\t\t\tawait this.removeItem(key)",
    replace: "of keys) {\n\t\t\tthis.removeIfExpired(key)",
  },
  {
    file,
    find: "removeExpiredItems: async",
    replace: `removeIfExpired: function (key) {
		const file = this.getDatumPath(key);
		if (this.q[file] || !fs.existsSync(file)) return;
		if (isExpired(this.parse(fs.readFileSync(file, this.options.encoding)))) fs.unlinkSync(file);
	},

	removeExpiredItems: async`,
  },
];
