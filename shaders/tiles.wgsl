// For each tile of pixels, the box around those in doubt: low corner in xy, high in zw, in 255ths.

@group(0) @binding(0) var doubts: texture_2d<f32>;

@fragment
fn enclose(in: Covered) -> @location(0) vec4f {
    let first = vec2i(in.pixel.xy) * TILE;
    let last = vec2i(textureDimensions(doubts)) - 1;
    var low = vec2f(255.0);
    var high = vec2f(0.0);
    for (var y = 0; y < TILE; y += 2) {
        for (var x = 0; x < TILE; x += 2) {
            let a = min(first + vec2i(x, y), last);
            let b = min(a + 1, last);
            let upper = textureLoad(doubts, a, 0).x + textureLoad(doubts, vec2i(b.x, a.y), 0).x;
            let lower = textureLoad(doubts, b, 0).x + textureLoad(doubts, vec2i(a.x, b.y), 0).x;
            // GPUs shade whole 2 × 2 blocks anyway.
            let corner = vec2f(vec2i(x, y));
            low = select(low, min(low, corner), upper + lower > 0.0);
            high = select(high, max(high, corner + 2.0), upper + lower > 0.0);
        }
    }
    return vec4f(min(low, high), high) / 255.0;
}
