// The classic method, as Met.3D's documentation describes it, for one layer: a fixed step of one
// grid cell, a 32³ min/max grid, 4 bisections, early termination.
//
// Positions are (column, row, -ln p or height); around a radar, columns are those of its lattice.
// The constants come from classic.rs, so the compiler folds them.

@group(0) @binding(BindTracer) var values: texture_3d<f32>;
@group(0) @binding(BindTracer + 1) var min_max: texture_3d<f32>;
@group(0) @binding(BindTracer + 2) var transfer_row: texture_2d<f32>;
// From ln p, and on hybrid levels the surface pressure, to a vertical texture coordinate.
@group(0) @binding(BindTracer + 3) var level_table: texture_2d<f32>;
// The surface pressure, or each point's pressure, in hPa.
@group(0) @binding(BindTracer + 4) var pressures: texture_3d<f32>;

const NONE = -1e30;

// 2 reads.
fn on_pressure_levels(at: vec3f) -> f32 {
    let share = (at.z - COLUMN_ENDS.x) / (COLUMN_ENDS.y - COLUMN_ENDS.x);
    let level = textureSampleLevel(level_table, linear, vec2f((share * 2047.0 + 0.5) / 2048.0, 0.5), 0.0).x;
    return textureSampleLevel(values, linear, vec3f((at.xy + 0.5) / TEXELS.xy, level), 0.0).x;
}

// 2 reads.
fn on_sweeps(at: vec3f) -> f32 {
    let beam = beam_coordinates(radar_of(0u), vec3f(at.xy, (at.z - regions[0].upward.x) / regions[0].upward.y));
    let texel = vec3f(beam.x / GATE_KM, beam.y * (TEXELS.y - 1.0) / 360.0 + 1.0, beam.z + 0.5);
    return select(NONE, textureSampleLevel(values, linear, texel / TEXELS, 0.0).x, beam.w > 0.0);
}

fn last_column() -> vec2f {
    return select(TEXELS.xy - 1.0, regions[0].last_voxel.xy, POLAR);
}

// A cell, in columns and in -ln p or height. Around a radar it is the product's.
fn cell_size() -> vec3f {
    let around_radar = vec3f(vec2f(regions[0].cell_spacing), regions[0].level_spacing * regions[0].upward.y);
    return select(vec3f(1.0, 1.0, (VIEW_ENDS.y - VIEW_ENDS.x) / LEVELS_IN_VIEW), around_radar, POLAR);
}

// 5 reads.
fn in_hybrid_column(column: vec2i, upward: f32) -> f32 {
    let row = ((1050.0 - textureLoad(pressures, vec3i(column, 0), 0).x) * 2.0 + 0.5) / 1200.0;
    let bottom = textureSampleLevel(level_table, linear, vec2f(0.5 / 2048.0, row), 0.0).x;
    let extent = textureSampleLevel(level_table, linear, vec2f(1.5 / 2048.0, row), 0.0).x;
    let share = (upward - bottom) / extent;
    let level = textureSampleLevel(level_table, linear, vec2f((share * 2045.0 + 2.5) / 2048.0, row), 0.0).x;
    let value = textureSampleLevel(values, linear, vec3f((vec2f(column) + 0.5) / TEXELS.xy, level), 0.0).x;
    return select(value, NONE, share < 0.0 || share > 1.0);
}

// 5 reads, and one for each halving.
fn in_auxiliary_column(column: vec2i, hpa: f32) -> f32 {
    if hpa > textureLoad(pressures, vec3i(column, 0), 0).x {
        return NONE;
    }
    var below = 0;
    var above = i32(TEXELS.z) - 1;
    while above - below > 1 {
        let middle = (below + above) >> 1u;
        let is_below = textureLoad(pressures, vec3i(column, middle), 0).x >= hpa;
        below = select(below, middle, is_below);
        above = select(middle, above, is_below);
    }
    let low = textureLoad(pressures, vec3i(column, below), 0).x;
    let high = textureLoad(pressures, vec3i(column, above), 0).x;
    let share = log(hpa / low) / log(high / low);
    let value = mix(textureLoad(values, vec3i(column, below), 0).x, textureLoad(values, vec3i(column, above), 0).x, share);
    return select(value, NONE, share > 1.0);
}

fn in_column(column: vec2i, upward: f32, hpa: f32) -> f32 {
    if ON_HYBRID {
        return in_hybrid_column(column, upward);
    }
    return in_auxiliary_column(column, hpa);
}

fn sample_field(position: vec3f) -> f32 {
    if POLAR {
        return on_sweeps(position);
    }
    var at = position;
    if GLOBAL {
        at.x -= (TEXELS.x - 1.0) * floor(at.x / (TEXELS.x - 1.0));
    }
    if !ON_HYBRID && !ON_AUXILIARY {
        return on_pressure_levels(at);
    }
    let corner = clamp(floor(at.xy), vec2f(0.0), TEXELS.xy - 2.0);
    let first = vec2i(corner);
    let hpa = exp(-at.z) / 100.0;
    let south = vec2f(in_column(first, at.z, hpa), in_column(first + vec2i(1, 0), at.z, hpa));
    let north = vec2f(in_column(first + vec2i(0, 1), at.z, hpa), in_column(first + vec2i(1, 1), at.z, hpa));
    let between = mix(south, north, at.y - corner.y);
    return select(mix(between.x, between.y, at.x - corner.x), NONE, any(min(south, north) == vec2f(NONE)));
}

// Central differences over the reference picture's distances.
fn gradient_at(at: vec3f, scale: vec3f) -> vec3f {
    let reach = GRADIENT_REACH * vec3f(cell_size().xy, regions[0].level_spacing * regions[0].upward.y);
    let open = vec3f(select(0.0, 1e9, GLOBAL), 0.0, 0.0);
    let low = max(at - reach, vec3f(0.0, 0.0, VIEW_ENDS.x) - open);
    let high = min(at + reach, vec3f(last_column(), VIEW_ENDS.y) + open);
    let before = vec3f(sample_field(vec3f(low.x, at.yz)), sample_field(vec3f(at.x, low.y, at.z)), sample_field(vec3f(at.xy, low.z)));
    let after = vec3f(sample_field(vec3f(high.x, at.yz)), sample_field(vec3f(at.x, high.y, at.z)), sample_field(vec3f(at.xy, high.z)));
    let rise = select(after, vec3f(SHOWN.x), after == vec3f(NONE)) - select(before, vec3f(SHOWN.x), before == vec3f(NONE));
    let run = select(high, at, after == vec3f(NONE)) - select(low, at, before == vec3f(NONE));
    return rise / max(run, vec3f(1e-6)) * scale;
}

fn trace(ray: Ray, ray_end: f32) -> Traced {
    let span = span_in_box(ray, layers.list[0].low, layers.list[0].high);
    let per_voxel = vec3f(COLUMNS_PER_VOXEL, COLUMNS_PER_VOXEL, regions[0].upward.y);
    let scale = regions[0].voxel_scale * per_voxel;
    let origin = ray.origin * scale + regions[0].voxel_offset * per_voxel + vec3f(0.0, 0.0, regions[0].upward.x);
    let direction = ray.direction * scale;
    let pace = abs(direction) / cell_size();
    let step = 1.0 / max(pace.x, max(pace.y, pace.z));

    let bricks_per_unit = 32.0 / vec3f(last_column(), VIEW_ENDS.y - VIEW_ENDS.x);
    let brick_origin = (origin - vec3f(0.0, 0.0, VIEW_ENDS.x)) * bricks_per_unit;
    let per_brick = reciprocal(direction * bricks_per_unit);
    let far_side = select(vec3f(0.0), vec3f(1.0), per_brick > vec3f(0.0)) - brick_origin;

    var color = vec4f(0.0);
    var t = span.x + select(0.0, 0.5 * step, VOLUMES > 0u);
    var entry = span.x;
    var previous = NONE;
    var previous_t = -FAR;
    var found = false;
    while entry < span.y && !found && color.a < 0.998 {
        let brick = floor(brick_origin + (entry + 0.01 * step) / per_brick);
        let exits = (brick + far_side) * per_brick;
        let exit = min(max(min(exits.x, min(exits.y, exits.z)), entry + 0.01 * step), span.y);
        let index = vec3i(brick);
        let bounds = textureLoad(min_max, clamp(vec3i(select(index.x, index.x & 31, GLOBAL), index.yz), vec3i(0), vec3i(31)), 0).xy;
        if bounds.x <= SHOWN.y && bounds.y >= SHOWN.x {
            // An isosurface needs a sample on either side of the brick.
            let behind = floor((entry - t) / step);
            t += step * max(select(behind + 1.0, behind, SURFACES > 0u), 0.0);
            previous = select(previous, NONE, t - previous_t > 1.5 * step);
            while t < exit + select(0.0, step, SURFACES > 0u) && !found && color.a < 0.998 {
                let value = sample_field(origin + direction * min(t, span.y));
                if SURFACES > 0u {
                    found = value != NONE && previous != NONE && (value >= SHOWN.x) != (previous >= SHOWN.x);
                    previous = select(value, previous, found);
                    previous_t = select(t, previous_t, found);
                } else {
                    let share = saturate((value - TRANSFER_ENDS.x) / (TRANSFER_ENDS.y - TRANSFER_ENDS.x));
                    let medium = textureSampleLevel(transfer_row, linear, vec2f((share * 255.0 + 0.5) / 256.0, 0.5), 0.0);
                    let alpha = 1.0 - exp(-medium.a * step * layers.air_per_length);
                    color += (1.0 - color.a) * alpha * medium / max(medium.a, 1e-20);
                }
                t += step;
            }
        }
        entry = exit;
    }
    if SURFACES > 0u && found {
        var ends = vec2f(previous_t, min(previous_t + step, span.y));
        for (var n = 0; n < 4; n++) {
            let middle = 0.5 * (ends.x + ends.y);
            let is_before = (sample_field(origin + direction * middle) >= SHOWN.x) == (previous >= SHOWN.x);
            ends = select(vec2f(ends.x, middle), vec2f(middle, ends.y), is_before);
        }
        color = shade(layers.list[0].color, gradient_at(origin + direction * (0.5 * (ends.x + ends.y)), scale), ray.direction);
    }
    return Traced(color, -1, 0.0);
}
