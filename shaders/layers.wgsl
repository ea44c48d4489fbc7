// The layers of a picture: isosurfaces first, then volumes, then slices. Layer n reads its own field
// from channel n, and those of `channels.wgsl` from the ones MAX_LAYERS and twice that further on.

struct Layer {
    low: vec3f,
    // An isosurface's value.
    level: f32,
    high: vec3f,
    // For an isosurface, the field's usual steepness there. For a volume, the most that the
    // extinction changes with the value.
    sensitivity: f32,
    // The part of that box which the skip fields leave.
    occupied_low: vec3f,
    // 1 if it casts and takes shade, else 0.
    lit: f32,
    occupied_high: vec3f,
    // Brings its triangles nearer, so that layers in one plane keep their order.
    depth_bias: f32,
    // The longest step along a ray, in native cells and in levels.
    step_size: vec2f,
    // What colours an isosurface, or 0.
    paint: u32,
    is_masked: u32,
    color: vec4f,
    // The values between which the mask's field must lie.
    mask: vec2f,
    // `x + y * value` runs from 0 to 1 over the palette.
    color_scale: vec2f,
    // A point is cut away if it is on the positive side of the first plane, or of both the others.
    cuts: array<vec4f, 3>,
    // `x + y * value` runs from 0 to 1 over the transfer table.
    table_scale: vec2f,
    // Outside these values it is clear.
    visible: vec2f,
    // The transfer function below and above its table, as `medium_between` gives it.
    below: vec4f,
    above: vec4f,
    // 0 for any other layer.
    slice_opacity: f32,
    // 1 for a surface with caps over the values above its own, -1 for those below, else 0.
    inside: f32,
    // Of a slice on a sweep: its number, or else -1, and the cosine and sine of its elevation. See `OnSweep`.
    sweep: i32,
    is_sharp: u32,
    elevation: vec2f,
    is_flat: u32,
}

struct Layers {
    list: array<Layer, MAX_LAYERS>,
    // The corners of each channel's finer region on the plane; low in xy, high in zw.
    details: array<vec4f, CHANNELS>,
    // The size of one texel of the display volumes.
    display_texel: vec3f,
    // The air, in km, that one unit of world length stands for: opacity is given per km.
    air_per_length: f32,
    // From one octant's skip field to the next, in texels along x and y.
    octant_size: vec2f,
    // The z of the scene's top.
    top: f32,
    has_slices: u32,
    // The size of one texel of the polar display volumes.
    polar_texel: vec3f,
    // The hPa or m at a height h are `x * exp(y * h) + z * h`.
    altitude: vec3f,
    // The axis that proxy slices lie across.
    slab_axis: vec3f,
    // See `Placement`.
    light_scale: vec3f,
    light_wraps: u32,
    light_offset: vec3f,
    // The corners of the texture of the map's lines on the plane.
    coasts: vec4f,
    // The least and the greatest z at which a ray can meet anything.
    heights: vec2f,
}

@group(0) @binding(BindSampler) var linear: sampler;
@group(0) @binding(BindLayers) var<uniform> layers: Layers;
// A row of running sums for each layer, then one of media for each.
@group(0) @binding(BindTransfers) var transfers: texture_2d<f32>;

// The finest region of a channel at a point.
fn region_at(channel: u32, world: vec3f) -> u32 {
    let detail = layers.details[channel];
    return 2u * channel + u32(DETAIL && all(world.xy >= detail.xy) && all(world.xy <= detail.zw));
}

fn sample_layer(channel: u32, world: vec3f) -> vec2f {
    let w = region_at(channel, world);
    return sample_exact(w, world * regions[w].voxel_scale + regions[w].voxel_offset);
}

// A layer's transfer table, fetched once for a whole ray.
struct Table {
    layer: u32,
    // `x + y * value` counts its entries.
    scale: vec2f,
    below: vec4f,
    above: vec4f,
}

fn table_of(layer: u32) -> Table {
    let scale = layers.list[layer].table_scale * (COLOR_COUNT - 2.0) + vec2f(0.5, 0.0);
    return Table(layer, scale, layers.list[layer].below, layers.list[layer].above);
}

// The extinction per km in alpha, and the colour times that. It is clear where the sample is missing.
fn medium_at(table: Table, sample: vec2f) -> vec4f {
    let entry = clamp(table.scale.x + table.scale.y * sample.x, 0.0, COLOR_COUNT - 2.0);
    return textureLoad(transfers, vec2i(i32(select(COLOR_COUNT - 1.0, entry, sample.y >= 0.0)), i32(table.layer + MAX_LAYERS)), 0);
}

// The mean medium over the values from `front` to `back`.
fn medium_between(table: Table, front: f32, back: f32) -> vec4f {
    let entries = table.scale.x + table.scale.y * vec2f(min(front, back), max(front, back));
    let ends = floor(clamp(entries, vec2f(-4e6), vec2f(4e6))) + vec2f(0.0, 1.0);
    let held = clamp(ends, vec2f(0.0), vec2f(COLOR_COUNT - 1.0));
    let before = textureLoad(transfers, vec2i(i32(held.x), i32(table.layer)), 0);
    let after = textureLoad(transfers, vec2i(i32(held.y), i32(table.layer)), 0);
    let under = min(ends - held, vec2f(0.0));
    let over = max(ends - held, vec2f(0.0));
    return (after - before + table.below * (under.y - under.x) + table.above * (over.y - over.x)) * (1.0 / (ends.y - ends.x));
}

// What `pick` reads back: the point, and the layer counted from 1 with the exact value there.
struct Picked {
    @location(0) point: vec4u,
    @location(1) layer: vec4u,
}

fn picked_at(layer: u32, world: vec3f, sample: vec2f) -> Picked {
    return Picked(bitcast<vec4u>(vec4f(world, sample.x)), vec4u(layer + 1u, u32(sample.y >= 0.0), 0u, 0u));
}
