// The words of the source picker. No host's page has it, so they come with its script and not with the tables.

export const en = {
  heading: "Today's weather",
  note: "Nothing is fetched until you choose.",
  station: (/** @type {string} */ source) => `Station of ${source}`,
  seeking: (/** @type {string} */ name) => `${name}: looking for the newest data…`,
  fetching: (/** @type {string} */ name, /** @type {string} */ come, /** @type {string} */ due) =>
    `${name}: ${come} of ${due} MB for the first picture`,
  converting: (/** @type {string} */ name) => `${name}: converting…`,
  total: (/** @type {string} */ mb) => `About ${mb} MB in all. The rest arrives while you look.`,
  failed: (/** @type {string} */ cause) => `Fetching has failed: ${cause}`,
  gone: "the skybrick command does not answer; start it again, and reload the page",
};

/** @type {typeof en} */
export const zh = {
  heading: "今日天气",
  note: "选择之后才会下载数据。",
  station: (source) => `${source} 的站点`,
  seeking: (name) => `${name}：正在查找最新数据…`,
  fetching: (name, come, due) => `${name}：首幅画面需 ${due} MB，已下载 ${come} MB`,
  converting: (name) => `${name}：正在转换…`,
  total: (mb) => `总计约 ${mb} MB，其余数据将在浏览时继续下载。`,
  failed: (cause) => `下载失败：${cause}`,
  gone: "skybrick 命令没有响应；请重新启动它并刷新页面",
};
