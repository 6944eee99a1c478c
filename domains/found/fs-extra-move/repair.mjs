const file = "fs-extra/lib/move/move.js";

export default [
  { file, find: "else if (await pathExists(dest))", replace: "else if (!(await reserve(src, dest)))" },
  {
    file,
    find: "} catch (err) {",
    replace: "} catch (err) {\n    if (!overwrite && !isChangingCase) await remove(dest)",
  },
  {
    file,
    find: "module.exports =",
    replace: `async function reserve (src, dest) {
  const isFolder = (await fs.lstat(src)).isDirectory()
  try {
    await (isFolder ? fs.mkdir(dest) : fs.writeFile(dest, '', { flag: 'wx' }))
    return true
  } catch (error) {
    if (error.code === 'EEXIST') return false
    throw error
  }
}

module.exports =`,
  },
];
