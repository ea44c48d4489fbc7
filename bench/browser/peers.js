// Runs in a page: draws a scene's one layer with vtk.js or three.js, from a regular volume.
//
// A stage is {shape, origin, spacing, targetZ}: the volume's place in km, with the camera's target over (0, 0).

import "@kitware/vtk.js/Rendering/Profiles/Volume.js";
import vtkDataArray from "@kitware/vtk.js/Common/Core/DataArray.js";
import vtkImageData from "@kitware/vtk.js/Common/DataModel/ImageData.js";
import vtkPiecewiseFunction from "@kitware/vtk.js/Common/DataModel/PiecewiseFunction.js";
import vtkColorTransferFunction from "@kitware/vtk.js/Rendering/Core/ColorTransferFunction.js";
import vtkRenderer from "@kitware/vtk.js/Rendering/Core/Renderer.js";
import vtkRenderWindow from "@kitware/vtk.js/Rendering/Core/RenderWindow.js";
import vtkRenderWindowInteractor from "@kitware/vtk.js/Rendering/Core/RenderWindowInteractor.js";
import vtkVolume from "@kitware/vtk.js/Rendering/Core/Volume.js";
import vtkVolumeMapper from "@kitware/vtk.js/Rendering/Core/VolumeMapper.js";
import vtkOpenGLRenderWindow from "@kitware/vtk.js/Rendering/OpenGL/RenderWindow.js";
import { interpolateViridis } from "d3-scale-chromatic";
import * as THREE from "three";
import { VolumeRenderShader1 } from "three/addons/shaders/VolumeShader.js";

const FIELD_OF_VIEW = 30;
const UP = [0, 0, 1];
/** What a peer may save on: the share of the pixels along each side, and the cells in a step. */
const [SCALES, STRIDES] = [
  [1 / 8, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 5 / 6, 1],
  [4, 3, 2, 1.5, 1],
];
/** In 8-bit levels, as for the element's moving frames. */
const [MOST_MEAN_ERROR, MOST_P99_ERROR] = [1.5, 8];

const channels = (hex) => hex.match(/\w\w/g).map((digits) => Number.parseInt(digits, 16));

function pose({ targetZ }, { heading, pitch, distance_km }) {
  const [turn, tilt] = [heading, pitch].map(THREE.MathUtils.degToRad);
  const forward = [Math.sin(turn) * Math.cos(tilt), Math.cos(turn) * Math.cos(tilt), -Math.sin(tilt)];
  const target = [0, 0, targetZ];
  const eye = target.map((km, axis) => km - forward[axis] * distance_km);
  return { eye, target, forward, clipping: [distance_km / 100, distance_km * 100] };
}

function vtkjs(stage, voxels) {
  const [canvas, renderer] = [vtkOpenGLRenderWindow.newInstance(), vtkRenderer.newInstance()];
  // A context keeps the options of whoever asks first, and a volume gains nothing from multisampling.
  const gl = canvas.get3DContext({ antialias: false });
  canvas.setContainer(document.body);
  renderer.setBackground(1, 1, 1);
  const view = vtkRenderWindow.newInstance();
  view.addRenderer(renderer);
  view.addView(canvas);
  const interactor = vtkRenderWindowInteractor.newInstance();
  interactor.setView(canvas);
  interactor.initialize();

  const image = vtkImageData.newInstance({ origin: stage.origin, spacing: stage.spacing });
  image.setDimensions(stage.shape);
  image.getPointData().setScalars(vtkDataArray.newInstance({ values: voxels }));
  const mapper = vtkVolumeMapper.newInstance({ autoAdjustSampleDistances: false, maximumSamplesPerRay: 1e5 });
  mapper.setInputData(image);
  const volume = vtkVolume.newInstance({ mapper });
  renderer.addVolume(volume);

  let step;
  const show = ({ camera, vertical, layers: [{ opacity: curve }] }) => {
    const [colors, opacities] = [vtkColorTransferFunction.newInstance(), vtkPiecewiseFunction.newInstance()];
    for (const point of curve) opacities.addPoint(...point);
    for (let share = 0; share <= 1; share += 1 / 16) {
      const color = channels(interpolateViridis(share)).map((level) => level / 255);
      colors.addRGBPoint(THREE.MathUtils.lerp(curve[0][0], curve.at(-1)[0], share), ...color);
    }
    const property = volume.getProperty();
    property.setRGBTransferFunction(0, colors);
    property.setScalarOpacity(0, opacities);
    property.setScalarOpacityUnitDistance(0, vertical.exaggeration);
    property.setInterpolationTypeToLinear();
    // One step for all rays: that in which the middle one crosses a cell, which is more than a cell's least side.
    step = Math.min(...pose(stage, camera).forward.map((part, axis) => stage.spacing[axis] / Math.abs(part)));
  };
  const draw = (camera, size, stride) => {
    canvas.setSize(...size);
    mapper.setSampleDistance(stride * step);
    const { eye, target, clipping } = pose(stage, camera);
    const lens = renderer.getActiveCamera();
    lens.setPosition(...eye);
    lens.setFocalPoint(...target);
    lens.set({ viewUp: UP, viewAngle: FIELD_OF_VIEW, clippingRange: clipping });
    view.render();
  };
  return { gl, show, draw };
}

/**
 * As shipped, the shader stops at the first value above the threshold, and so draws the box's lid
 * wherever a ray starts above it. This one goes on to the isosurface, for one more sample a ray.
 */
const OPEN_SURFACES = VolumeRenderShader1.fragmentShader
  .replace("float low_threshold", "float side = sample1(start_loc) > u_renderthreshold ? -1.0 : 1.0;\n$&")
  .replaceAll(/val > (low_threshold|u_renderthreshold)/g, "side * val > side * $1");

function threejs(stage, voxels, fragmentShader = VolumeRenderShader1.fragmentShader) {
  const renderer = new THREE.WebGLRenderer();
  renderer.setClearColor("white");
  document.body.append(renderer.domElement);
  const texture = Object.assign(new THREE.Data3DTexture(voxels, ...stage.shape), {
    format: THREE.RedFormat,
    // In software, both libraries read these faster than half floats.
    type: THREE.FloatType,
    minFilter: THREE.LinearFilter,
    magFilter: THREE.LinearFilter,
    needsUpdate: true,
  });
  const material = new THREE.ShaderMaterial({
    ...VolumeRenderShader1,
    fragmentShader: fragmentShader.replace(/const (float relative_step_size) = 1.0/, "uniform $1"),
    side: THREE.BackSide,
  });
  if (material.fragmentShader === fragmentShader) throw new Error("three.js names its step otherwise");
  const uniforms = Object.assign(material.uniforms, { relative_step_size: { value: 1 } });
  uniforms.u_data.value = texture;
  uniforms.u_size.value.set(...stage.shape);
  uniforms.u_renderstyle.value = 1;
  // The shader wants its box from -0.5, and reads the first voxel at 0.5.
  const box = new THREE.BoxGeometry(...stage.shape).translate(...stage.shape.map((count) => (count - 1) / 2));
  const mesh = new THREE.Mesh(box, material);
  mesh.scale.set(...stage.spacing);
  mesh.position.set(...stage.origin).addScaledVector(mesh.scale, -0.5);

  const show = ({ layers: [{ value, color }] }) => {
    uniforms.u_renderthreshold.value = value;
    // The shader takes extra samples within a share of this range below the threshold, so narrow is fast.
    uniforms.u_clim.value.set(value, value + 0.01);
    uniforms.u_cmdata.value = new THREE.DataTexture(Uint8Array.of(...channels(color), 255));
    uniforms.u_cmdata.value.needsUpdate = true;
  };
  const draw = (camera, [width, height], stride) => {
    if (renderer.domElement.width !== width) renderer.setSize(width, height);
    uniforms.relative_step_size.value = stride;
    const { eye, target, clipping } = pose(stage, camera);
    const lens = new THREE.PerspectiveCamera(FIELD_OF_VIEW, innerWidth / innerHeight, ...clipping);
    lens.up.set(...UP);
    lens.position.set(...eye);
    lens.lookAt(...target);
    renderer.render(mesh, lens);
  };
  return { gl: renderer.getContext(), show, draw };
}

const PEERS = {
  vtkjs,
  threejs: (stage, voxels) => threejs(stage, voxels, OPEN_SURFACES),
  threejs_with_lids: threejs,
};

/** The frame just drawn, enlarged to the window as a browser would. */
function pixelsOf(gl) {
  const context = new OffscreenCanvas(innerWidth, innerHeight).getContext("2d", { willReadFrequently: true });
  context.drawImage(gl.canvas, 0, 0, innerWidth, innerHeight);
  return context.getImageData(0, 0, innerWidth, innerHeight).data;
}

/** Over the pixels that are not white in either. A pixel's error is the mean over its colours. */
function isWithinError(pixels, full) {
  let [covered, sum, beyond] = [0, 0, 0];
  for (let at = 0; at < full.length; at += 4) {
    let [error, common] = [0, 255];
    for (let n = at; n < at + 3; n++) {
      error += Math.abs(pixels[n] - full[n]) / 3;
      common &= pixels[n] & full[n];
    }
    covered += Number(common !== 255);
    sum += error;
    beyond += Number(error > MOST_P99_ERROR);
  }
  if (!covered) throw new Error("the picture is blank");
  return sum / covered <= MOST_MEAN_ERROR && beyond / covered <= 0.01;
}

/** Adds a stand-in for the element. Its `scene` only moves the camera; `show` sets the layer. */
window.startPeer = async (name, stage, url) => {
  const voxels = new Float32Array(await (await fetch(url)).arrayBuffer());
  const { gl, show, draw } = PEERS[name](stage, voxels);
  if (gl.getParameter(gl.SAMPLES)) throw new Error(`multisampling would slow ${name} down`);
  const drawAt = (camera, { scale = 1, stride = 1 }) => {
    const size = [innerWidth, innerHeight].map((side) => Math.round(side * scale));
    draw(camera, size, stride);
    // Unlike finish(), this waits for the GPU.
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    if (gl.isContextLost() || gl.getError()) throw new Error(`${name} failed to draw`);
  };
  const viewer = Object.assign(document.createElement("skybrick-viewer"), {
    show,
    async settled() {
      const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
      const pixels = new Uint32Array(width * height);
      gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(pixels.buffer));
      if (pixels.every((pixel) => pixel === pixels[0])) throw new Error(`${name} drew a blank picture`);
    },
    async redraw(saving) {
      drawAt(this.scene.camera, saving);
    },
    /** The saving with the fewest samples that keeps the picture within the error. */
    cheapestAtEqualError({ camera }) {
      const pixelsAt = (saving) => drawAt(camera, saving) ?? pixelsOf(gl);
      const [full, samples] = [pixelsAt({}), ({ scale, stride }) => scale ** 2 / stride];
      // Neither saving makes up for the other's error.
      const mayDo = (saving) => isWithinError(pixelsAt(saving), full);
      const scales = SCALES.slice(SCALES.findIndex((scale) => scale === 1 || mayDo({ scale })));
      const strides = STRIDES.slice(STRIDES.findIndex((stride) => stride === 1 || mayDo({ stride })));
      const savings = scales.flatMap((scale) => strides.map((stride) => ({ scale, stride })));
      const isKnown = ({ scale, stride }) => scale === 1 || stride === 1;
      return savings
        .sort((a, b) => samples(a) - samples(b))
        .find((saving) => isKnown(saving) || mayDo(saving));
    },
  });
  document.body.append(viewer);
};
