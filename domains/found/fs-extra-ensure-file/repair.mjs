const file = "fs-extra/lib/ensure/file.js";

export default [
  {
    file,
    find: "fs.writeFile(file, '')\n      return",
    replace: "fs.writeFile(file, '', { flag: 'a' })\n      return",
  },
  { file, find: "fs.writeFile(file, '')\n  } else", replace: "fs.writeFile(file, '', { flag: 'a' })\n  } else" },
];
