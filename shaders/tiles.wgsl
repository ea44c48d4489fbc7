// For each tile of pixels, the box around those marked for refinement: low corner in xy, high in zw, in 255ths.

@group(0) @binding(BindRefinementMask) var refinement_mask: texture_2d<f32>;
@group(0) @binding(BindSampler) var linear: sampler;

// GPUs shade whole 2 × 2 blocks anyway, and one filtered read tells whether one holds a mark.
fn marked_blocks(first: vec2f, texel: vec2f) -> vec4f {
    let x = (first.x + vec4f(1.0, 3.0, 5.0, 7.0)) * texel.x;
    let y = (first.y + 1.0) * texel.y;
    return vec4f(
        textureSampleLevel(refinement_mask, linear, vec2f(x.x, y), 0.0).x,
        textureSampleLevel(refinement_mask, linear, vec2f(x.y, y), 0.0).x,
        textureSampleLevel(refinement_mask, linear, vec2f(x.z, y), 0.0).x,
        textureSampleLevel(refinement_mask, linear, vec2f(x.w, y), 0.0).x,
    );
}

// From the first to the last of four blocks that are marked, in pixels.
fn extent(blocks: vec4f) -> vec2f {
    let low = select(vec4f(8.0), vec4f(0.0, 2.0, 4.0, 6.0), blocks > vec4f(0.0));
    let high = select(vec4f(0.0), vec4f(2.0, 4.0, 6.0, 8.0), blocks > vec4f(0.0));
    return vec2f(min(min(low.x, low.y), min(low.z, low.w)), max(max(high.x, high.y), max(high.z, high.w)));
}

@fragment
fn enclose(in: Covered) -> @location(0) vec4f {
    const_assert TILE == 8;
    let first = floor(in.pixel.xy) * TILE;
    let texel = 1.0 / vec2f(textureDimensions(refinement_mask));
    let rows = mat4x4f(
        marked_blocks(first, texel),
        marked_blocks(first + vec2f(0.0, 2.0), texel),
        marked_blocks(first + vec2f(0.0, 4.0), texel),
        marked_blocks(first + vec2f(0.0, 6.0), texel),
    );
    let across = extent(rows * vec4f(1.0));
    let down = extent(vec4f(1.0) * rows);
    return vec4f(min(across.x, across.y), min(down.x, down.y), across.y, down.y) / 255.0;
}
