// Fills region 0's display volume. Each voxel gets a value, and a bound on the error of filtering
// in the cells around it. Filtering the bounds too gives a bound for the filtered value.

// What is known of a field around one voxel.
struct Neighbourhood {
    // MISSING unless the field has a value within half a voxel above or below.
    centre: vec2f,
    error: f32,
    // Of all the values seen.
    low: f32,
    high: f32,
    // Filtering would not find the edge of missing data to within half a voxel.
    ragged: bool,
}

fn include(around: ptr<function, Neighbourhood>, sample: vec2f) {
    (*around).low = select((*around).low, min((*around).low, sample.x), sample.y >= 0.0);
    (*around).high = select((*around).high, max((*around).high, sample.x), sample.y >= 0.0);
}

// Its place, and the level at or below it in a typical column. The list has each end twice.
fn slice_entry(slice: f32) -> vec2f {
    return lookup(regions[0].slices + i32(slice) + 1).xy;
}

// Where each slice is a level, and no ground cuts through them, filtering is exact.
fn copy_column(index: vec2i, z: f32) -> Neighbourhood {
    let column = column_at(regions[0], index);
    let sample = knot_value(regions[0], column, knot_at(regions[0], column, regions[0].level_range.x + i32(z)));
    var around = Neighbourhood(vec2f(sample.x, min(sample.y, 0.0)), sample.y, 2.0, -2.0, sample.y > 0.5 * UNBOUNDED);
    include(&around, sample);
    return around;
}

// A column is linear between its levels, so filtering strays furthest from it at one of them. Its
// data end at one of them too, or at the ground.
fn examine_column(index: vec2i, z: f32) -> Neighbourhood {
    let column = column_at(regions[0], index);
    var around = Neighbourhood(MISSING, 0.0, 2.0, -2.0, false);
    var places: vec4f;
    var values: vec4f;
    var errors: vec4f;
    var levels: vec4i;
    var guess = i32(slice_entry(z - 1.0).y);
    // One voxel down, here, one up, and the ground if it is between them.
    for (var i = 0; i < 3 || (GROUND && i == 3 && column.ground > places.x && column.ground < places.z); i++) {
        let place = select(slice_entry(z + f32(i - 1)).x, column.ground, i == 3);
        let found = sample_column(regions[0], column, place, guess);
        include(&around, found.sample);
        guess = found.below;
        let here = vec4i(0, 1, 2, 3) == vec4i(i);
        places = select(places, vec4f(place), here);
        values = select(values, vec4f(found.sample.x), here);
        errors = select(errors, vec4f(found.sample.y + 1.0), here);
        levels = select(levels, vec4i(found.below), here);
    }
    let known = errors > vec4f(0.0);
    around.centre = select(MISSING, vec2f(values.y, 0.0), known.y);
    if !known.y && known.w && 2.0 * places.w <= places.y + places.z {
        around.centre = vec2f(values.w, 0.0);
    }
    for (var level = levels.x + 1; level <= levels.z; level++) {
        let knot = knot_at(regions[0], column, level);
        let sample = select(knot_value(regions[0], column, knot), MISSING, knot.place < column.ground);
        include(&around, sample);
        let is_below = level <= levels.y;
        let end = select(vec2f(places.z, values.z), vec2f(places.x, values.x), is_below);
        let rises = rises_from(regions[0], places.y, vec2f(knot.place, end.x));
        let share = saturate(abs(rises.x) / max(abs(rises.y), 1e-20));
        around.error = max(around.error, abs(sample.x - mix(values.y, end.y, share)));
        around.ragged |= sample.y < 0.0 && known.y && select(known.z, known.x, is_below);
        around.centre = select(around.centre, vec2f(sample.x, min(sample.y, 0.0)), around.centre.y < 0.0 && share <= 0.5);
    }
    if !all(known.xyz) {
        around.error = around.high - around.low;
    }
    #if ECHOES
        around.error += max(errors.y - 1.0, 0.0);
        around.ragged |= errors.y > 1.0 + 0.5 * UNBOUNDED;
    #endif
    return around;
}

fn examine_columns(voxel: vec3f) -> Neighbourhood {
    let index = grid_index_at(regions[0], voxel.xy);
    var sum = Neighbourhood(vec2f(0.0), 0.0, 2.0, -2.0, false);
    for (var n = 0; n < select(1, 4, MAPPED); n++) {
        let corner = corner_of(regions[0], index, n);
        if corner.weight > 0.0 && corner.outside {
            sum.centre.y = -1.0;
        } else if corner.weight > 0.0 {
            #if COPIES
                let around = copy_column(corner.column, voxel.z);
            #else
                let around = examine_column(corner.column, voxel.z);
            #endif
            sum.centre += corner.weight * around.centre;
            sum.error += corner.weight * around.error;
            sum.low = min(sum.low, around.low);
            sum.high = max(sum.high, around.high);
            sum.ragged |= around.ragged;
        }
    }
    return sum;
}

// Where grid lines cross the lattice's cells, the field bends inside them. One bend strays from
// the chord by at most twice what it does at the chord's middle.
fn examine_neighbours(around: ptr<function, Neighbourhood>, voxel: vec3f) {
    var bends = vec2f(0.0);
    var middle = 0.0;
    for (var n = 0; n < 8; n++) {
        var offset = vec3f(0.0);
        offset[n >> 2u] = select(0.5, 1.0, (n & 1) == 1) * select(-1.0, 1.0, (n & 2) == 2);
        let sample = sample_exact(0u, clamp(voxel + offset, vec3f(0.0), regions[0].last_voxel));
        include(around, sample);
        (*around).ragged |= sample.y < 0.0 || (*around).centre.y < 0.0;
        if (n & 1) == 1 {
            bends[n >> 2u] = max(bends[n >> 2u], abs(2.0 * middle - sample.x - (*around).centre.x));
        }
        middle = sample.x;
    }
    (*around).error += bends.x + bends.y;
}

@fragment
fn resample(in: Covered) -> @location(0) vec4f {
    let voxel = vec3f(floor(in.pixel.xy) - vec2f(0.0, regions[0].display_origin.x), f32(in.instance));
    var around = examine_columns(voxel);
    #if MAPPED
        examine_neighbours(&around, voxel);
    #endif
    let unbounded = vec2f(around.low + around.high, around.high - around.low) * 0.5 + vec2f(0.0, UNBOUNDED + 0.01);
    // A half float keeps 11 bits. A GPU may cut the others off, which would make every volume fainter.
    let rounded = bitcast<f32>((bitcast<u32>(around.centre.x) + 0x1000u) & 0xffffe000u);
    let value = select(around.centre.x, rounded, HALVES);
    let whole = vec2f(value, around.error * 1.002 + abs(value) * select(1e-6, 1.0 / 2048.0, HALVES) + 1e-7);
    // The most negative half float outweighs its neighbours, as a missing column does.
    let empty = vec2f(0.0, -65504.0);
    let is_empty = select((around.centre.y < 0.0), (around.low > around.high), around.ragged);
    return vec4f(select(select(whole, unbounded, around.ragged), empty, is_empty), 0.0, 0.0);
}
