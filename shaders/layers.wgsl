// The layers of a picture: isosurfaces first, then volumes, then slices.

struct Layer {
    low: vec3f,
    // An isosurface's value.
    level: f32,
    high: vec3f,
    // The error in a value that would change a volume or a slice visibly.
    tolerance: f32,
    color: vec4f,
    // The finer window's corners on the plane; low in xy, high in zw.
    detail: vec4f,
    // `x + y * value` runs from 0 to 1 over the transfer table.
    table_scale: vec2f,
    // Outside these values a volume is clear.
    visible: vec2f,
    // The transfer function below and above its table, as `medium_between` gives it.
    below: vec4f,
    above: vec4f,
}

struct Layers {
    list: array<Layer, MAX_LAYERS>,
    // The size of one texel of the display volumes.
    display_texel: vec3f,
    // The air, in km, that one unit of world length stands for: opacity is given per km.
    air_per_length: f32,
    // From one octant's skip field to the next, in texels along x and y.
    octant_size: vec2i,
}

@group(0) @binding(6) var<uniform> layers: Layers;
@group(0) @binding(7) var transfer: texture_2d_array<f32>;

// The finest window of a layer at a point.
fn window_at(layer: u32, world: vec3f) -> u32 {
    let detail = layers.list[layer].detail;
    return 2u * layer + u32(DETAIL && all(world.xy >= detail.xy) && all(world.xy <= detail.zw));
}

fn wrap_voxel(w: u32, voxel: vec3f) -> vec3f {
    let period = windows[w].period;
    return vec3f(voxel.x - period * floor(voxel.x / max(period, 1.0)), voxel.yz);
}

fn voxel_at(w: u32, world: vec3f) -> vec3f {
    return wrap_voxel(w, world * windows[w].voxel_scale + windows[w].voxel_offset);
}

// The mean of the transfer function over the values from `front` to `back`: the extinction per km
// in alpha, and the colour times that. Taking means keeps thin features whatever the step.
fn medium_between(layer: u32, front: f32, back: f32) -> vec4f {
    let scale = layers.list[layer].table_scale;
    let ends = scale.x + scale.y * vec2f(min(front, back), max(front, back));
    let inside = clamp(ends, vec2f(0.0), vec2f(1.0));
    let mean = textureSampleLevel(transfer, linear, (inside * (TRANSFER_SIZE - 1.0) + 0.5) / TRANSFER_SIZE, layer, 0.0);
    let beyond = saturate(vec2f(-ends.x, ends.y - 1.0) / max(ends.y - ends.x, 1e-20));
    return mean * (1.0 - beyond.x - beyond.y) + layers.list[layer].below * beyond.x + layers.list[layer].above * beyond.y;
}

// What `pick` reads back: the point, and the layer counted from 1 with the exact value there.
struct Picked {
    @location(0) point: vec4u,
    @location(1) layer: vec4u,
}

fn picked_at(layer: u32, world: vec3f) -> Picked {
    let w = window_at(layer, world);
    let sample = sample_exact(w, voxel_at(w, world));
    return Picked(bitcast<vec4u>(vec4f(world, sample.x)), vec4u(layer + 1u, u32(sample.y >= 0.0), 0u, 0u));
}
