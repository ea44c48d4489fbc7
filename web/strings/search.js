// The words of the search for places. They come with its script.

export const en = {
  heading: "Find a place",
  field: "Town, ICAO code or coordinates",
  loading: "Loading the places…",
  found: (/** @type {number} */ count) => (count === 1 ? "1 place" : `${count} places`),
  none: "No such place is known.",
  outside: "That lies outside the data.",
  failed: (/** @type {string} */ cause) => `Only coordinates can be found: ${cause}`,
  credit: "Towns © GeoNames, CC BY 4.0. Airports: OurAirports.",
};

/** @type {typeof en} */
export const zh = {
  heading: "查找地点",
  field: "城镇（拼音或英文）、ICAO 代码或坐标",
  loading: "正在加载地点…",
  found: (count) => `${count} 个地点`,
  none: "没有找到该地点。",
  outside: "该地点在数据范围之外。",
  failed: (cause) => `只能按坐标查找：${cause}`,
  credit: "城镇 © GeoNames，CC BY 4.0。机场：OurAirports。",
};
