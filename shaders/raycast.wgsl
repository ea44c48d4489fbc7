// Casts one ray a pixel, up to the nearest slice.

@group(0) @binding(9) var slice_depth: texture_2d<f32>;

struct Traced {
    // Premultiplied.
    color: vec4f,
    // When picking: the layer, or -1, and the distance to it.
    layer: i32,
    t: f32,
}

fn ray_through(pixel: vec2f) -> Ray {
    return Ray(view.origins * vec3f(1.0, pixel), normalize(view.directions * vec3f(1.0, pixel)));
}

fn distance_to_slice(pixel: vec2f) -> f32 {
    if !SLICES {
        return FAR;
    }
    let depth = textureLoad(slice_depth, min(vec2u(pixel), textureDimensions(slice_depth) - 1u), 0).x;
    return select(FAR, view.near / depth * length(view.directions * vec3f(1.0, pixel)), depth > 0.0);
}

@fragment
fn raycast(in: Covered) -> @location(0) vec4f {
    return trace(ray_through(in.pixel.xy), distance_to_slice(in.pixel.xy)).color;
}

@fragment
fn pick(in: Covered) -> Picked {
    let ray = ray_through(in.pixel.xy);
    let end = distance_to_slice(in.pixel.xy);
    let traced = trace(ray, end);
    if traced.layer < 0 || traced.color.a < select(0.5, 1.0 / 255.0, end == FAR) {
        discard;
    }
    return picked_at(u32(traced.layer), ray.origin + ray.direction * traced.t);
}
