// Frames as a video, in the first format that the browser can encode.

/** @import { Next } from "./recorder.js" */
import {
  BufferTarget,
  CanvasSource,
  getFirstEncodableVideoCodec,
  Mp4OutputFormat,
  Output,
  QUALITY_VERY_HIGH,
  WebMOutputFormat,
} from "mediabunny";
import { text } from "../../strings.js";

/** Encoders share out their bits as if there were so many frames a second, and some players need them. */
const FRAME_MS = 50;

/** @param {HTMLCanvasElement} canvas @param {Next} next */
export async function videoOf(canvas, next) {
  const [{ width, height }, { noVideo }] = [canvas, text.share];
  const codec = await getFirstEncodableVideoCodec(["avc", "vp9", "vp8"], { width, height });
  if (!codec) throw new Error(noVideo);
  const [format, target] = [
    codec === "avc" ? new Mp4OutputFormat() : new WebMOutputFormat(),
    new BufferTarget(),
  ];
  const [output, source] = [
    new Output({ format, target }),
    new CanvasSource(canvas, { codec, bitrate: QUALITY_VERY_HIGH }),
  ];
  output.addVideoTrack(source, { frameRate: 1000 / FRAME_MS });
  await output.start();
  try {
    let count = 0;
    for (let milliseconds = await next(); milliseconds; milliseconds = await next())
      for (let shown = 0; shown < milliseconds; shown += FRAME_MS)
        await source.add((count++ * FRAME_MS) / 1000, FRAME_MS / 1000);
    await output.finalize();
  } catch (error) {
    await output.cancel();
    throw error;
  }
  return new Blob([target.buffer ?? ""], { type: format.mimeType });
}
