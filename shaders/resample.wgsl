// Fills window 0's display volume. Each voxel gets a value, and a bound on the error of filtering
// in the cells around it. Filtering the bounds too gives a bound for the filtered value.

// What is known of a field around one voxel.
struct Survey {
    centre: vec2f,
    error: f32,
    // Of all the values seen.
    low: f32,
    high: f32,
    // Nothing around the voxel is missing.
    whole: bool,
}

fn include(survey: ptr<function, Survey>, sample: vec2f) {
    if sample.y < 0.0 {
        (*survey).whole = false;
    } else {
        (*survey).low = min((*survey).low, sample.x);
        (*survey).high = max((*survey).high, sample.x);
    }
}

// A column is linear between its levels, so filtering strays furthest from it at one of them.
fn survey_column(index: vec2i, z: f32) -> Survey {
    let column = column_at(0u, index);
    var survey = Survey(MISSING, 0.0, 2.0, -2.0, true);
    var places: vec3f;
    var values: vec3f;
    var levels: vec3i;
    var guess = guess_level(0u, max(z - 1.0, 0.0));
    for (var i = 0; i < 3; i++) {
        places[i] = place_at(0u, clamp(z + f32(i - 1), 0.0, windows[0].last_voxel.z));
        let found = sample_column(0u, column, places[i], guess);
        include(&survey, found.sample);
        guess = found.below;
        levels[i] = found.below;
        values[i] = found.sample.x;
        survey.centre = select(survey.centre, found.sample, i == 1);
    }
    for (var level = levels.x + 1; level <= levels.z; level++) {
        let knot = knot_at(0u, column, level);
        let sample = knot_value(0u, column, knot);
        include(&survey, sample);
        let end = select(vec2f(places.z, values.z), vec2f(places.x, values.x), level <= levels.y);
        let share = clamp(share_between(0u, places.y, end.x, knot.place), 0.0, 1.0);
        survey.error = max(survey.error, abs(sample.x - mix(values.y, end.y, share)));
    }
    survey.whole &= places.x >= ground_at(0u, index);
    return survey;
}

fn survey_columns(voxel: vec3f) -> Survey {
    let index = grid_index_at(0u, voxel.xy);
    var sum = Survey(vec2f(0.0), 0.0, 2.0, -2.0, true);
    for (var n = 0; n < select(4, 1, ALIGNED); n++) {
        let corner = corner_of(0u, index, n);
        if corner.weight > 0.0 && corner.outside {
            sum.whole = false;
        } else if corner.weight > 0.0 {
            let survey = survey_column(corner.column, voxel.z);
            sum.centre += corner.weight * survey.centre;
            sum.error += corner.weight * survey.error;
            sum.low = min(sum.low, survey.low);
            sum.high = max(sum.high, survey.high);
            sum.whole &= survey.whole;
        }
    }
    return sum;
}

// Where grid lines cross the lattice's cells, the field bends inside them. One bend strays from
// the chord by at most twice what it does at the chord's middle.
fn survey_neighbours(survey: ptr<function, Survey>, voxel: vec3f) {
    var bends = vec2f(0.0);
    var middle = 0.0;
    for (var n = 0; n < 8; n++) {
        var offset = vec3f(0.0);
        offset[n >> 2u] = select(0.5, 1.0, (n & 1) == 1) * select(-1.0, 1.0, (n & 2) == 2);
        let sample = sample_exact(0u, clamp(voxel + offset, vec3f(0.0), windows[0].last_voxel));
        include(survey, sample);
        if (n & 1) == 1 {
            bends[n >> 2u] = max(bends[n >> 2u], abs(2.0 * middle - sample.x - (*survey).centre.x));
        }
        middle = sample.x;
    }
    (*survey).error += bends.x + bends.y;
}

@fragment
fn resample(in: Covered) -> @location(0) vec4f {
    let voxel = vec3f(floor(in.pixel.xy), f32(in.instance));
    var survey = survey_columns(voxel);
    if !ALIGNED {
        survey_neighbours(&survey, voxel);
    }
    // Beside missing data the bound is raised past any difference, which calls in the exact sampler.
    let doubtful = vec2f(survey.low + survey.high, survey.high - survey.low) * 0.5 + vec2f(0.0, DOUBTFUL + 0.01);
    // A half float keeps 11 bits, and may be rounded toward zero.
    let whole = vec2f(survey.centre.x, survey.error * 1.002 + abs(survey.centre.x) / 1024.0 + 1e-7);
    // The most negative half float outweighs its neighbours, as a missing column does.
    let empty = vec2f(0.0, -65504.0);
    return vec4f(select(select(doubtful, whole, survey.whole), empty, survey.low > survey.high), 0.0, 0.0);
}
