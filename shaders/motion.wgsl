// Decides which cells are split: in a moving frame those that are rough, and at rest those on an outline.

// The level above, the frame at rest, or a jittered one.
@group(0) @binding(BindInput) var drawn: texture_2d<f32>;
@group(0) @binding(BindGuide) var guide: texture_2d<f32>;
@group(0) @binding(BindSampler) var linear: sampler;
@group(0) @binding(BindSliceDepth) var slice_depth: texture_2d<f32>;

// A cell is split if its corners differ by the first, and the samples around it stray by the second from
// what the level above had foretold. So an even slope needs no rays, however steep it is.
const LEAST_CONTRAST = 8.0 / 255.0;
const LEAST_SURPRISE = 3.0 / 255.0;
// The same for an outline, which needs just one of them.
const OUTLINE_CONTRAST = 48.0 / 255.0;
const OUTLINE_SURPRISE = 8.0 / 255.0;
// Solids whose depth strays from a plane's by less than this share hide the same.
const DEPTH_SLACK = 0.01;

fn greatest(color: vec4f) -> f32 {
    return max(max(color.r, color.g), max(color.b, color.a));
}

fn contrast(a: vec4f, b: vec4f, c: vec4f, d: vec4f) -> f32 {
    return greatest(max(max(a, b), max(c, d)) - min(min(a, b), min(c, d)));
}

fn row_from(first: vec2u) -> mat3x4f {
    return mat3x4f(
        textureLoad(drawn, first, 0),
        textureLoad(drawn, first + vec2u(1u, 0u), 0),
        textureLoad(drawn, first + vec2u(2u, 0u), 0),
    );
}

fn guide_at(cell: vec2u) -> f32 {
    return textureLoad(guide, min(cell * 2u * own_level.spacing / TILE, textureDimensions(guide) - 1u), 0).x;
}

// Of 2 × 2 cells, as the bits 0, 1, 4 and 5.
fn split_bits(first: vec2u) -> u32 {
    let a = row_from(first);
    let b = row_from(first + vec2u(0u, 1u));
    let c = row_from(first + vec2u(0u, 2u));
    let top = a[0] + a[2];
    let bottom = c[0] + c[2];
    let along = max(abs(a[1] - 0.5 * top), abs(c[1] - 0.5 * bottom));
    let down = max(abs(b[0] - 0.5 * (a[0] + c[0])), abs(b[2] - 0.5 * (a[2] + c[2])));
    let surprise = greatest(max(max(along, down), abs(b[1] - 0.25 * (top + bottom))));
    let contrasts = vec4f(
        contrast(a[0], a[1], b[0], b[1]),
        contrast(a[1], a[2], b[1], b[2]),
        contrast(b[0], b[1], c[0], c[1]),
        contrast(b[1], b[2], c[1], c[2]),
    );
    let guides = vec4f(guide_at(first), guide_at(first + vec2u(1u, 0u)), guide_at(first + vec2u(0u, 1u)), guide_at(first + 1u));
    let is_rough = contrasts * f32(surprise > LEAST_SURPRISE) > vec4f(LEAST_CONTRAST);
    let bits = select(vec4u(0u), vec4u(1u, 2u, 16u, 32u), is_rough | (guides * f32(own_level.spacing) > vec4f(0.75)));
    return bits.x | bits.y | bits.z | bits.w;
}

// The first of four that is set, and four bits up the one after the last.
fn extent(bits: vec4u) -> u32 {
    let low = select(vec4u(4u), vec4u(0u, 1u, 2u, 3u), bits != vec4u(0u));
    let high = select(vec4u(0u), vec4u(1u, 2u, 3u, 4u), bits != vec4u(0u));
    let end = max(max(high.x, high.y), max(high.z, high.w));
    return min(min(min(low.x, low.y), min(low.z, low.w)), end) | (end << 4u);
}

// A texel of `splits`, from a bit for each of a tile's cells.
fn tile_with(cells: u32) -> vec4u {
    let across = extent(vec4u(cells) & vec4u(0x1111u, 0x2222u, 0x4444u, 0x8888u));
    return vec4u(cells & 255u, cells >> 8u, across, extent(vec4u(cells) & vec4u(0xfu, 0xf0u, 0xf00u, 0xf000u)));
}

@fragment
fn split(in: Covered) -> @location(0) vec4u {
    let first = 4u * vec2u(in.pixel.xy);
    let upper = split_bits(first) | (split_bits(first + vec2u(2u, 0u)) << 2u);
    let lower = split_bits(first + vec2u(0u, 2u)) | (split_bits(first + 2u) << 2u);
    return tile_with(upper | (lower << 8u));
}

fn filtered(texel: vec2f) -> vec4f {
    return textureSampleLevel(drawn, linear, texel / vec2f(textureDimensions(drawn)), 0.0);
}

// The rays come after this. With SLICES both are laid over what is there, so each leaves out the other's samples.
@fragment
fn interpolate(in: Covered) -> @location(0) vec4f {
    let color = filtered(0.5 * in.pixel.xy + 0.25);
    #if SLICES
        return color * f32(!is_chosen(vec2u(in.pixel.xy)));
    #else
        return color;
    #endif
}

@fragment
fn find_outlines(in: Covered) -> @location(0) vec4u {
    var cells = 0u;
    for (var n = 0u; n < 16u; n++) {
        let middle = floor(in.pixel.xy) * TILE + 2.0 * vec2f(vec2u(n & 3u, n >> 2u)) + 1.0;
        let a = filtered(middle - 1.0);
        let b = filtered(middle + vec2f(1.0, -1.0));
        let c = filtered(middle + vec2f(-1.0, 1.0));
        let d = filtered(middle + 1.0);
        let surprise = greatest(abs(filtered(middle) - 0.25 * (a + b + c + d)));
        cells |= u32((contrast(a, b, c, d) > OUTLINE_CONTRAST) | (surprise > OUTLINE_SURPRISE)) << n;
    }
    return tile_with(cells);
}

@fragment
fn average(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if !is_chosen(vec2u(pixel.xy)) {
        discard;
    }
    return textureLoad(drawn, vec2u(pixel.xy), 0);
}

fn depth_at(pixel: vec2u) -> f32 {
    return textureLoad(slice_depth, min(pixel, vec2u(own_level.size) - 1u), 0).x;
}

// A thin solid, such as a contour, may end a few rays between coarse ones. The guide sends rays to all pixels there.
@fragment
fn find_creases(in: Covered) -> @location(0) vec4f {
    let first = TILE * vec2u(in.pixel.xy);
    let corner = depth_at(first);
    let slope = (vec2f(depth_at(first + vec2u(TILE, 0u)), depth_at(first + vec2u(0u, TILE))) - corner) / TILE;
    var stray = 0.0;
    for (var n = 0u; n < TILE * TILE; n++) {
        let offset = vec2u(n % TILE, n / TILE);
        stray = max(stray, abs(depth_at(first + offset) - corner - dot(slope, vec2f(offset))));
    }
    if stray <= DEPTH_SLACK * corner {
        discard;
    }
    return vec4f(1.0);
}
