const file = "node-persist/src/local-storage.js";

export default [
  {
    file,
    find: "writeItem = this.q[file].pop()",
    replace: "writeItem = this.q[file].pop()\n\t\t\t\tsuperseded = this.q[file].splice(0)",
  },
  { file, find: "let writeItem\n", replace: "let writeItem, superseded = []\n" },
  {
    file,
    find: "while (this.q[file].length) {\n\t\t\t\t\t\tconst writeItem0 = this.q[file].shift()",
    replace: "for (const writeItem0 of superseded) {",
  },
  { file, find: "writeItem.reject(e)", replace: "for (const item of [...superseded, writeItem]) item.reject(e)" },
  {
    file,
    find: "this.processingWriteQueue = false",
    replace: "this.processingWriteQueue = false\n\t\t\tif (Object.keys(this.q).length) this.processWriteQueue()",
  },
];
