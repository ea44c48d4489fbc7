// The least and greatest value in each cell of region 0, as two 16-bit codes. Cells are listed x first.

@group(0) @binding(BindDisplay) var display: texture_3d<f32>;

@fragment
fn bounds(in: Covered) -> @location(0) vec4f {
    let last = vec3i(regions[0].last_voxel);
    let side = vec3i(round(1.0 / regions[0].cells_per_voxel));
    let cells = max((last + side - 1) / side, vec3i(1));
    let n = i32(in.pixel.x) + i32(in.pixel.y) * TABLE_WIDTH;
    let first = vec3i(n % cells.x, n / cells.x % cells.y, n / (cells.x * cells.y)) * side;
    let end = min(first + side, last);

    var low = 2.0;
    var high = -2.0;
    for (var z = first.z; z <= end.z; z++) {
        for (var y = first.y; y <= end.y; y++) {
            for (var x = first.x; x <= end.x; x++) {
                let voxel = textureLoad(display, vec3i(x, vec2i(y, z) + vec2i(regions[0].display_origin)), 0).xy;
                let error = select(voxel.y, voxel.y - UNBOUNDED, voxel.y >= UNBOUNDED);
                low = select(low, min(low, voxel.x - error), voxel.y >= 0.0);
                high = select(high, max(high, voxel.x + error), voxel.y >= 0.0);
            }
        }
    }
    let codes = clamp(vec2f(low, high) + 1.0, vec2f(0.0), vec2f(2.0)) * CODES_PER_UNIT;
    let bytes = vec2u(u32(floor(codes.x)), u32(ceil(codes.y))).xxyy >> vec4u(0u, 8u, 0u, 8u);
    return vec4f(bytes & vec4u(255u)) / 255.0;
}
