// The words of the optional modules.

export const en = {
  noGraphics:
    "this browser has neither WebGPU nor WebGL2. Turn on hardware acceleration in its settings, or use a current Chrome, Edge, Firefox or Safari.",
  noScript: (/** @type {string} */ cause) => `cannot load a script of the viewer; reload the page. ${cause}`,
  poster: "A still picture of the data",
  files: {
    open: "Open file",
    drop: "Drop a weather file here",
    kinds: "GRIB, NetCDF or radar, one file or all those of a run. They stay on this machine.",
    several: (/** @type {string} */ first, /** @type {number} */ others) => `${first} and ${others} more`,
    converting: "Converting on this machine…",
    cancel: "Cancel",
    close: "Close",
    failed: "This cannot be opened",
    tooLarge: "Too large for the page",
    limits: (/** @type {number} */ mb, /** @type {number} */ millions, /** @type {number} */ files) =>
      `the page converts up to ${mb} MB, unpacked, and ${millions} million values, in ${files} files.`,
    unreadable: (/** @type {string} */ name) =>
      `${name} cannot be read. If it is a folder, open the files in it.`,
    crashed: "it is damaged, or the browser has run out of memory.",
    useCommand: "Use the skybrick command:",
    local: "Local data",
    staysHere: "These data are only on this machine, until the page closes. A link holds only the view.",
    leftOut: "Left out",
    closeFile: "Close the file",
    linkIsLocal: (/** @type {string} */ name) =>
      `this link shows local data, which are not in it. To see its view, open ${name} in this viewer.`,
  },
};
