// Fills the display volume of region 0, a polar one. It stays in the radar's geometry, with the same
// even gates and rays on every sweep, so that the filter does the radial resampling.

const AT_FOLD = 256.0;

fn gates_at(texel: vec2f, sweep: i32) -> Gates {
    let at = (texel - vec2f(0.0, regions[0].display_origin.x) - regions[0].polar_offset) / regions[0].polar_scale;
    return gates_around(regions[0], min(sweep, regions[0].level_range.y), vec2f(at.x, at.y - 360.0 * floor(at.y / 360.0)), 1.0);
}

fn known_weights(gates: Gates) -> vec4f {
    return weights_of(gates, gates.codes < vec4f(RANGE_FOLDED_CODE));
}

// The greatest of their values, and minus the least.
fn extremes_of(gates: Gates) -> vec2f {
    let counts = known_weights(gates) > vec4f(0.0);
    return vec2f(greatest(select(vec4f(-1e9), values_of(gates), counts)), greatest(select(vec4f(-1e9), -values_of(gates), counts)));
}

// A moment is held as its sum over the gates that have it, and their weight. The filter then leaves the others
// out, as the exact sampler does. Beside a fold the weight is AT_FOLD, which calls that sampler in.
fn resample_moment(texel: vec2f, sweep: i32, gates: Gates) -> vec2f {
    var weight = total(known_weights(gates));
    #if WRAPPING
        var extremes = extremes_of(gates);
        for (var n = 0; n < 3; n++) {
            extremes = max(extremes, extremes_of(gates_at(texel + vec2f(f32(n == 0), f32(n == 1)), sweep + i32(n == 2))));
        }
        weight = select(weight, AT_FOLD, extremes.x + extremes.y > regions[0].jump);
    #endif
    return vec2f(dot(values_of(gates), known_weights(gates)), weight);
}

@fragment
fn resample(in: Covered) -> @location(0) vec4f {
    let gates = gates_at(in.pixel.xy, i32(in.instance));
    if MOMENTS {
        return vec4f(resample_moment(in.pixel.xy, i32(in.instance), gates), 0.0, 0.0);
    }
    let sample = blend_gates(regions[0], gates, Gates(gates.codes, vec4f(0.0), gates.scale));
    let zero = regions[0].zero;
    let value = select(zero, sample.x, sample.y >= 0.0);
    // Between the radar's own gates, the filter cuts off about half as much as they differ from their mean.
    let spread = 0.5 * dot(gates.weights, abs(select(values_of(gates), vec4f(zero), gates.codes >= vec4f(RANGE_FOLDED_CODE)) - value));
    let unseen = total(weights_of(gates, gates.codes == vec4f(MISSING_CODE)) + weights_of(gates, gates.codes == vec4f(RANGE_FOLDED_CODE)));
    return vec4f(value, select(spread + echo_error(regions[0], value) + abs(value) / 1024.0, UNBOUNDED, unseen > 0.01), 0.0, 0.0);
}
