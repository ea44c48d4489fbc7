// The least and greatest value in each cell of region 0, as two 16-bit codes. Cells are listed x first.

@group(0) @binding(BindDisplay) var display: texture_3d<f32>;

// It is empty where the voxel is missing.
fn range_at(at: vec3i) -> vec2f {
    let voxel = textureLoad(display, at + vec3i(0, vec2i(regions[0].display_origin)), 0).xy;
    let error = select(voxel.y, voxel.y - UNBOUNDED, voxel.y >= UNBOUNDED);
    return select(vec2f(2.0, -2.0), voxel.x + vec2f(-error, error), voxel.y >= 0.0);
}

@fragment
fn bounds(in: Covered) -> @location(0) vec4f {
    let last = vec3i(regions[0].last_voxel);
    let side = vec3i(round(1.0 / regions[0].cells_per_voxel));
    let cells = max((last + side - 1) / side, vec3i(1));
    let n = i32(in.pixel.x) + i32(in.pixel.y) * TABLE_WIDTH;
    let first = vec3i(n % cells.x, n / cells.x % cells.y, n / (cells.x * cells.y)) * side;
    let end = min(first + side, last);

    // A cell may begin and end between two slices.
    let shares = vec2f(vec2i(first.z, end.z)) / f32(last.z);
    let ends = vec2f(slice_at(regions[0].slice_map, shares.x), slice_at(regions[0].slice_map, shares.y));
    let slices = vec2i(vec2f(floor(ends.x + 0.01), ceil(ends.y - 0.01)));

    var range = vec2f(2.0, -2.0);
    for (var y = first.y; y <= end.y; y++) {
        for (var x = first.x; x <= end.x; x++) {
            var below = range_at(vec3i(x, y, slices.x));
            for (var z = slices.x; z < max(slices.y, slices.x + 1); z++) {
                let above = range_at(vec3i(x, y, min(z + 1, slices.y)));
                let is_whole = (below.x <= below.y) & (above.x <= above.y);
                let part = select(vec2f(0.0, 1.0), saturate(ends - f32(z) + vec2f(-0.01, 0.01)), is_whole);
                let a = mix(below, above, part.x);
                let b = mix(below, above, part.y);
                range = vec2f(min(range.x, min(a.x, b.x)), max(range.y, max(a.y, b.y)));
                below = above;
            }
        }
    }
    let codes = clamp(range + 1.0, vec2f(0.0), vec2f(2.0)) * CODES_PER_UNIT;
    let bytes = vec2u(u32(floor(codes.x)), u32(ceil(codes.y))).xxyy >> vec4u(0u, 8u, 0u, 8u);
    return vec4f(bytes & vec4u(255u)) / 255.0;
}
