// The exact sample of radar data: the twins of `skybrick_field::Blend` and `Sweeps`.

// Errors that say why a sample is missing.
const NO_DATA = -2.0;
const RANGE_FOLDED = -3.0;

// The four points around a place on one sweep or level.
struct Gates {
    codes: vec4f,
    weights: vec4f,
    // The offset and step of their values, and the centre and period of those that wrap.
    scale: vec4f,
}

fn total(numbers: vec4f) -> f32 {
    return dot(numbers, vec4f(1.0));
}

fn greatest(numbers: vec4f) -> f32 {
    return max(max(numbers.x, numbers.y), max(numbers.z, numbers.w));
}

fn weights_of(gates: Gates, holds: vec4<bool>) -> vec4f {
    return select(vec4f(0.0), gates.weights, holds & (gates.weights > vec4f(1e-7)));
}

fn values_of(gates: Gates) -> vec4f {
    return gates.scale.x + gates.scale.y * gates.codes;
}

// `values`, moved by whole periods to within half a period of `near`. A period of 0 leaves them.
fn unwrapped(values: vec4f, near: f32, period: f32) -> vec4f {
    return values - period * round((values - near) * (0.9999 / max(period, 1e-9)));
}

fn blend_gates(region: Region, a: Gates, b: Gates) -> vec2f {
    let of_a = weights_of(a, a.codes < vec4f(RANGE_FOLDED_CODE));
    let of_b = weights_of(b, b.codes < vec4f(RANGE_FOLDED_CODE));
    let known = total(of_a + of_b);
    let clear = total(weights_of(a, a.codes == vec4f(NO_ECHO_CODE)) + weights_of(b, b.codes == vec4f(NO_ECHO_CODE)));
    let counted = select(0.0, clear, region.blend == BLEND_ECHO);
    if known + counted < 0.5 {
        let folded = total(weights_of(a, a.codes == vec4f(RANGE_FOLDED_CODE)) + weights_of(b, b.codes == vec4f(RANGE_FOLDED_CODE)));
        let unseen = 1.0 - known - clear - folded;
        let reason = select(NO_DATA, RANGE_FOLDED, folded > unseen);
        return vec2f(0.0, select(reason, MISSING.y, clear - counted >= max(folded, unseen)));
    }
    var in_a = values_of(a);
    var in_b = values_of(b);
    var wrap = vec2f(0.0);
    var heaviest = 0.0;
    if WRAPPING && region.blend == BLEND_CIRCULAR {
        let is_b = greatest(of_b) > greatest(of_a);
        let weights = select(of_a, of_b, is_b);
        heaviest = greatest(select(vec4f(-1e9), select(in_a, in_b, is_b), weights == vec4f(greatest(weights))));
        wrap = select(a.scale.zw, b.scale.zw, is_b);
        in_a = unwrapped(in_a, heaviest, a.scale.w);
        in_b = unwrapped(in_b, heaviest, b.scale.w);
    }
    let zero = vec4f(region.zero);
    let weakest = -greatest(-min(min(select(zero, in_a, of_a > vec4f(0.0)), select(zero, in_b, of_b > vec4f(0.0))), zero));
    let mean = (dot(in_a, of_a) + dot(in_b, of_b) + counted * weakest) / (known + counted);
    return vec2f(select(mean, unwrapped(vec4f(mean), wrap.x, wrap.y).x, WRAPPING), select(region.no_echo, 0.0, known > 0.0));
}

// Reflectivity on a grid whose levels are the same in every column.
fn sample_echoes(region: Region, voxel: vec3f) -> vec2f {
    let index = grid_index_at(region, voxel.xy);
    let around = levels_around(region, Column(vec2i(0), 0.0, false, -1e9), place_at(region, voxel.z), guess_level(region, voxel.z));
    var below = Gates(vec4f(0.0), vec4f(0.0), vec4f(around.below.scale, 0.0, 0.0));
    var above = Gates(vec4f(0.0), vec4f(0.0), vec4f(around.above.scale, 0.0, 0.0));
    var missing = around.missing;
    for (var n = 0; n < 4 && !missing; n++) {
        let corner = corner_of(region, index, n);
        if corner.weight > 0.0 {
            let here = vec4i(0, 1, 2, 3) == vec4i(n);
            missing = corner.outside;
            below.weights = select(below.weights, vec4f(corner.weight), here);
            below.codes = select(below.codes, vec4f(code_at(region, region.value_pages, corner.column, around.below.level)), here);
            above.codes = select(above.codes, vec4f(code_at(region, region.value_pages, corner.column, around.above.level)), here);
        }
    }
    above.weights = below.weights * around.share;
    below.weights -= above.weights;
    return select(blend_gates(region, below, above), MISSING, missing);
}

// What a ray needs of a polar region, fetched once.
struct Radar {
    region: u32,
    // East, north and above the antenna, in km: `index * scale + offset`, with the voxel's z.
    scale: vec3f,
    offset: vec3f,
    elevations: i32,
    elevation_range: vec2f,
}

fn radar_of(w: u32) -> Radar {
    return Radar(w, regions[w].local_scale, regions[w].local_offset, regions[w].elevations, regions[w].elevation_range);
}

// Two arctangents at once, in degrees, to 1e-5 radians (Abramowitz and Stegun, 4.4.47). WGSL's own
// may be a hundred times further off.
fn angles(y: vec2f, x: vec2f) -> vec2f {
    let ratio = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), vec2f(1e-12));
    let square = ratio * ratio;
    let octant = degrees(ratio * (0.9998660 + square * (-0.3302995 + square * (0.1801410 + square * (-0.0851330 + square * 0.0208351)))));
    let quadrant = select(octant, 90.0 - octant, abs(y) > abs(x));
    let half = select(quadrant, 180.0 - quadrant, x < vec2f(0.0));
    return select(half, -half, y < vec2f(0.0));
}

// The slant range in km, the azimuth, the fractional sweep, and 1 if that is within the beams.
fn beam_coordinates(radar: Radar, voxel: vec3f) -> vec4f {
    var local = vec3f(grid_index_at(regions[radar.region], voxel.xy), voxel.z) * radar.scale + radar.offset;
    if HEIGHTS && regions[radar.region].heights >= 0 {
        let at = saturate(voxel.z / regions[radar.region].last_voxel.z) * (HEIGHT_STEPS - 0.001);
        let ends = lookup(regions[radar.region].heights + i32(at));
        local.z = mix(ends.x, ends.y, fract(at));
    }
    // The series of the sine and cosine, which keep their digits where the functions would not.
    let turn = length(local.xy) / EFFECTIVE_RADIUS_KM;
    let arc = (EFFECTIVE_RADIUS_KM + local.z) * turn;
    let out = arc * (1.0 - turn * turn / 6.0);
    let up = local.z - arc * turn * (0.5 - turn * turn / 24.0);
    let both = angles(vec2f(local.x, up), vec2f(local.y, out));
    let share = (both.y - radar.elevation_range.x) * radar.elevation_range.y;
    // The nearest sweep's elevation and number, and the sweeps per degree below and above it.
    let nearest = lookup(radar.elevations + i32(saturate(share) * (ANGLE_STEPS - 0.001)));
    let rise = both.y - nearest.x;
    let sweep = nearest.y + rise * select(nearest.w, nearest.z, rise < 0.0);
    return vec4f(length(vec2f(out, up)), both.x + select(0.0, 360.0, both.x < 0.0), sweep, f32(share == saturate(share)));
}

fn nearest_if_classes(region: Region, share: f32) -> f32 {
    return select(share, floor(share + 0.5), region.blend == BLEND_NEAREST);
}

// On one sweep, at a range in km and an azimuth.
fn gates_around(region: Region, sweep: i32, at: vec2f, weight: f32) -> Gates {
    // `x + y * range` counts gates; z and w are the numbers of gates and of rays.
    let shape = lookup(region.sweeps + 2 * sweep);
    // The nearest ray's azimuth and number, and the rays per degree on either side: negative across a gap.
    let nearest = lookup(region.azimuths + sweep * i32(ANGLE_STEPS) + i32(min(at.y * (ANGLE_STEPS / 360.0), ANGLE_STEPS - 1.0)));
    let aside = at.y - nearest.x;
    let rate = select(nearest.w, nearest.z, aside < 0.0);
    let beside = nearest.y + select(1.0, -1.0, aside < 0.0);
    let rays = vec2i(vec2f(nearest.y, beside - shape.w * floor((beside + 0.5) / shape.w)));
    let gate = shape.x + shape.y * at.x;
    let gates = floor(gate) + vec2f(0.0, 1.0);
    let held = vec2i(clamp(gates, vec2f(0.0), vec2f(shape.z - 1.0)));
    let pages = region.value_pages;
    let codes = vec4f(
        code_at(region, pages, vec2i(held.x, rays.x), sweep),
        code_at(region, pages, vec2i(held.y, rays.x), sweep),
        code_at(region, pages, vec2i(held.x, rays.y), sweep),
        code_at(region, pages, vec2i(held.y, rays.y), sweep),
    );
    let is_seen = (vec2f(held) == gates).xyxy & vec4(true, true, rate > 0.0, rate > 0.0);
    let outward = nearest_if_classes(region, fract(gate));
    let across = nearest_if_classes(region, min(abs(aside * rate), 1.0));
    let weights = weight * vec2f(1.0 - outward, outward).xyxy * vec2f(1.0 - across, across).xxyy;
    return Gates(select(vec4f(MISSING_CODE), codes, is_seen), weights, lookup(region.sweeps + 2 * sweep + 1));
}

fn sample_sweeps(w: u32, voxel: vec3f) -> vec2f {
    let region = regions[w];
    let beam = beam_coordinates(radar_of(w), voxel);
    if beam.w == 0.0 || beam.x > region.reach {
        return vec2f(0.0, select(NO_DATA, MISSING.y, beam.x > region.reach));
    }
    let last = region.level_range.y;
    let below = clamp(i32(beam.z), 0, last);
    let share = nearest_if_classes(region, saturate(beam.z - f32(below)));
    return blend_gates(region, gates_around(region, below, beam.xy, 1.0 - share), gates_around(region, min(below + 1, last), beam.xy, share));
}
