// Lays the layers over the map, smoothing their stair-stepped outlines along the edge's direction.

struct Compose {
    // Texture coordinates of one output pixel and of one texel, and of the last texel drawn.
    pixel: vec2f,
    texel: vec2f,
    limit: vec2f,
    // The output pixel of the first texel.
    origin: vec2f,
}

@group(0) @binding(BindOptions) var<uniform> sizes: Compose;
@group(0) @binding(BindInput) var drawn: texture_2d<f32>;
@group(0) @binding(BindSampler) var linear: sampler;

fn read(uv: vec2f) -> vec4f {
    return textureSampleLevel(drawn, linear, min(uv, sizes.limit), 0.0);
}

// Brightness over grey, so that both a change of colour and one of coverage count.
fn tone(color: vec4f) -> f32 {
    return dot(color, vec4f(0.3, 0.5, 0.2, 0.5));
}

@fragment
fn compose(in: Covered) -> @location(0) vec4f {
    let uv = (in.pixel.xy - sizes.origin) * sizes.pixel;
    #if SMOOTHS
        return smoothed(uv, read(uv));
    #else
        return read(uv);
    #endif
}

fn smoothed(uv: vec2f, centre: vec4f) -> vec4f {
    let half = 0.5 * sizes.texel;
    let falling = vec2f(tone(read(uv - half)), tone(read(uv + half)));
    // An edge through this pixel makes it differ from the mean of one of its two diagonal blocks.
    if abs(falling.x - tone(centre)) + abs(falling.y - tone(centre)) < 0.04 {
        return centre;
    }
    let rising = vec2f(tone(read(uv + vec2f(half.x, -half.y))), tone(read(uv + vec2f(-half.x, half.y))));
    // A thin line differs the same way from both sides. It is smooth already, and has no edge to follow.
    let aside = vec4f(falling, rising) - tone(centre);
    if max(aside.x * aside.y, aside.z * aside.w) > 0.004 {
        return centre;
    }
    let down = falling.y - falling.x;
    let up = rising.y - rising.x;
    let along = vec2f(-(down + up), down - up);
    let reach = clamp(along / (min(abs(along.x), abs(along.y)) + 0.02), vec2f(-4.0), vec2f(4.0)) * sizes.texel;
    return 0.25 * (read(uv - reach * 0.4) + read(uv - reach * 0.15) + read(uv + reach * 0.15) + read(uv + reach * 0.4));
}
