// One triangle that covers the viewport, or two for each tile of it.

struct Covered {
    @builtin(position) pixel: vec4f,
    // Tells the passes over the slices of a 3-D texture apart.
    @location(0) @interpolate(flat, either) instance: u32,
}

fn screen_corner(corner: u32) -> vec4f {
    return vec4f(vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@vertex
fn cover(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Covered {
    return Covered(screen_corner(corner), instance);
}

fn tile_of(vertex: u32, across: u32) -> vec2u {
    return vec2u(vertex / 6u % across, vertex / 6u / across);
}

// `box` has the low and the high corner within the tile, and `size` is the viewport's, in pixels.
fn tile_corner(vertex: u32, tile: vec2u, box: vec4f, size: vec2f) -> vec4f {
    let is_high = ((vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u)) & vec2u(1u)) == vec2u(1u);
    let pixel = vec2f(tile) * TILE + select(box.xy, box.zw, is_high);
    return vec4f((pixel / size * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0);
}
