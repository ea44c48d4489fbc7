// Reads the display volumes, which are stacked along z in one texture.

@group(0) @binding(4) var display: texture_3d<f32>;
@group(0) @binding(5) var linear: sampler;

// Keeps the filter's weight off the texels beyond a window.
const INSET = 0.002;

// One filtered read: the value, and a bound on its distance from the exact one.
fn sample_display(w: u32, voxel: vec3f) -> vec2f {
    let texel = clamp(voxel, vec3f(INSET), windows[w].last_voxel - INSET) + vec3f(0.5, 0.5, 0.5 + windows[w].display_z);
    return textureSampleLevel(display, linear, texel * layers.display_texel, 0.0).xy;
}
