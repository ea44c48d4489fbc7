// Softens the layers as seen from straight above into their shadow.

@group(0) @binding(BindInput) var from_above: texture_2d<f32>;
@group(0) @binding(BindSampler) var across: sampler;

@fragment
fn soften(in: Covered) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(from_above));
    var sum = 0.0;
    for (var n = 0u; n < 4u; n++) {
        let offset = vec2f(f32(n & 1u), f32(n >> 1u)) * 1.4 - 0.7;
        sum += textureSampleLevel(from_above, across, (in.pixel.xy + offset) * texel, 0.0).a;
    }
    return vec4f(sum * 0.25);
}
