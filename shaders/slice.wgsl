// A slice: any strip of triangles, coloured by the exact sampler.

struct OnSlice {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) @interpolate(flat, either) layer: u32,
}

@vertex
fn place(@location(0) point: vec4f) -> OnSlice {
    return OnSlice(view.clip_from_world * vec4f(point.xyz, 1.0), point.xyz, u32(point.w));
}

fn sample_slice(in: OnSlice) -> vec2f {
    let low = layers.list[in.layer].low;
    let high = layers.list[in.layer].high;
    let world = clamp(in.world, low, high);
    return select(sample_layer(in.layer, world), MISSING, any(abs(in.world - world) > (high - low) * 1e-5 + 1e-4));
}

@fragment
fn paint(in: OnSlice) -> @location(0) vec4f {
    let sample = sample_slice(in);
    if sample.y < 0.0 {
        discard;
    }
    let medium = medium_between(table_of(in.layer), sample.x, sample.x);
    return medium / medium.a;
}

@fragment
fn pick(in: OnSlice) -> Picked {
    if sample_slice(in).y < 0.0 {
        discard;
    }
    return picked_at(in.layer, clamp(in.world, layers.list[in.layer].low, layers.list[in.layer].high));
}
