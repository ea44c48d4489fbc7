// Fills the display volume of region 0, a polar one. It stays in the radar's geometry, with the same
// even gates and rays on every sweep, so that the filter does the radial resampling.

@fragment
fn resample(in: Covered) -> @location(0) vec4f {
    let at = (in.pixel.xy - vec2f(0.0, regions[0].display_origin.x) - regions[0].polar_offset) / regions[0].polar_scale;
    let gates = gates_around(regions[0], i32(in.instance), vec2f(at.x, at.y - 360.0 * floor(at.y / 360.0)), 1.0);
    let sample = blend_gates(regions[0], gates, Gates(gates.codes, vec4f(0.0), gates.scale));
    let zero = regions[0].zero;
    let value = select(zero, sample.x, sample.y >= 0.0);
    // Between the radar's own gates, the filter cuts off about half as much as they differ from their mean.
    let spread = 0.5 * dot(gates.weights, abs(select(values_of(gates), vec4f(zero), gates.codes >= vec4f(RANGE_FOLDED_CODE)) - value));
    let unseen = total(weights_of(gates, gates.codes == vec4f(MISSING_CODE)) + weights_of(gates, gates.codes == vec4f(RANGE_FOLDED_CODE)));
    return vec4f(value, select(spread + echo_error(regions[0], value) + abs(value) / 1024.0, UNBOUNDED, unseen > 0.01), 0.0, 0.0);
}
