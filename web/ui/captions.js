// What names the picture on screen: its title and its caption.

/** @import { LayerStatus, Part, View } from "../types.js" */
import { text } from "../strings.js";
import { h, setText } from "./dom.js";
import { joined, leadTime, utc } from "./format.js";

/** @param {LayerStatus} status */
const followsMember = ({ layer }) => !layer.hidden && !layer.statistic && layer.member === undefined;

/** @returns {Part<Pick<View, "shown">>} */
export function title() {
  const [valid, source, caption] = [h("div", "valid"), h("div", "source"), h("p", "caption surface")];
  return {
    node: h("div", "title", source, valid, caption),
    update({ shown: { manifest, time, run, member, layers, scene } }) {
      const showsMember = manifest.members.length > 1 && layers.some(followsMember);
      const parts = [
        manifest.title,
        run && text.run(utc(run)),
        run && time && leadTime(run, time),
        showsMember && text.memberOf(manifest.members[member] ?? member),
      ];
      setText(source, joined(...parts));
      setText(valid, time ? utc(time) : "");
      setText(caption, scene.caption ?? "");
    },
  };
}
