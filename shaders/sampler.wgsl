// The exact sample, from native bricks: the twin of `skybrick_field::sample`.
//
// A resident region is part of a field with a regular lattice over it. Positions are in that lattice's
// voxels, and values are scaled to [-1, 1]. Flags leave out the code for what no
// region has.
//
// A `Region` is passed by value, since a software GPU reads a uniform anew at each use. Hot loops here
// and in the raycaster test at their end, since llvmpipe runs a `for` or `while` once more in vain.
// That test reads no `let` of the loop, which wgpu's WebGL2 backend would work out anew.
// The loops prefer `select`, `&` and `|` to branches, for each of which SwiftShader copies all that is live.

struct Region {
    // voxel = world * voxel_scale + voxel_offset
    voxel_scale: vec3f,
    // Voxels along x after which the region repeats, or 0.
    period: f32,
    voxel_offset: vec3f,
    last_voxel: vec3f,
    // The region's first slice in the skip fields, for the layer that this copy belongs to.
    skip_z: f32,
    cells_per_voxel: vec3f,
    // Voxels along z from one native level to the next, on average.
    level_spacing: f32,
    // Where the lattice follows the grid, its first column. Otherwise the rows at which a grid that wraps has its poles.
    first_column: vec2f,
    grid_size: vec2i,
    // -ln p or height is `x + y * voxel.z`.
    upward: vec2f,
    // The lowest and highest resident level.
    level_range: vec2i,
    // Offset and step of the surface pressure (xy) and the ground (zw).
    surface_scales: vec4f,
    // Pages along x, and in one slab.
    page_strides: vec2i,
    // These point into `tables`; an optional one is negative if absent.
    levels: i32,
    level_guesses: i32,
    value_pages: i32,
    coordinate_pages: i32,
    ground_pages: i32,
    row_lengths: i32,
    column_map: i32,
    wraps: u32,
    on_pressure: u32,
    coordinate_is_3d: u32,
    // Voxels along x and y in one native cell.
    cell_spacing: f32,
    // From here to `leap`, for `radar.wgsl`. A `Blend`'s number; the value 0; and the error of a sample that
    // has no echo at all, which makes it missing for a layer that would show 0 dBZ.
    blend: u32,
    zero: f32,
    no_echo: f32,
    // These point into `tables` too, and `sweeps` is negative unless the region is polar.
    sweeps: i32,
    elevations: i32,
    azimuths: i32,
    heights: i32,
    // See `Radar`.
    local_scale: vec3f,
    // In km.
    reach: f32,
    local_offset: vec3f,
    // The last texel along x of a polar display volume.
    last_gate: f32,
    // Its texel is `(range, azimuth) * polar_scale + polar_offset`.
    polar_scale: vec2f,
    polar_offset: vec2f,
    // The lowest elevation within the beams, and 1 over the angle from there to the highest.
    elevation_range: vec2f,
    // Two samples further apart than this lie on either side of a fold, or in two classes.
    jump: f32,
    // 1 over the most that reflectivity is taken to change in a step and change back; else 0.
    leap: f32,
    // The region's first row and slice in the display volumes.
    display_origin: vec2f,
    // These point into `tables`: where each of those slices lies, and which lies at each height.
    slices: i32,
    slice_map: i32,
}

// Channel n has its whole domain in region 2n, and may have a finer part in region 2n + 1.
@group(0) @binding(BindRegions) var<uniform> regions: array<Region, 2 * CHANNELS>;
@group(0) @binding(BindPool) var pool: texture_3d<u32>;
@group(0) @binding(BindTables) var tables: texture_2d<f32>;

// A sample is a value and a bound on its error. A negative bound means missing: WGSL has no dependable NaN.
const MISSING = vec2f(0.0, -1.0);
// An error bound past any difference between two values, which calls in the exact sampler.
const UNBOUNDED = 4.0;
// A place this close to a grid line in cells, or to a level in relative terms, lies on it.
const ON_LINE = 1e-4;
const ON_LEVEL = 4e-6;

fn lookup(index: i32) -> vec4f {
    return textureLoad(tables, vec2i(index & (TABLE_WIDTH - 1), index >> TABLE_WIDTH_BITS), 0);
}

// The fractional slice of a display volume at a share of its lattice's height.
fn slice_at(slice_map: i32, share: f32) -> f32 {
    let line = lookup(slice_map + i32(clamp(share * SLICE_MAP_STEPS, 0.0, SLICE_MAP_STEPS - 1.0)));
    return line.x + line.y * share;
}

fn code_at(region: Region, pages: i32, column: vec2i, level: i32) -> f32 {
    let point = vec3i(column, level);
    let brick = point >> BRICK_BITS;
    let page = lookup(pages + brick.x + brick.y * region.page_strides.x + brick.z * region.page_strides.y);
    let code = textureLoad(pool, vec3i(page.xyz) + point - (brick << BRICK_BITS), 0).x;
    return select(MISSING_CODE, f32(code), page.w > 0.0);
}

// One column of the grid.
struct Column {
    index: vec2i,
    // The surface pressure, on hybrid levels.
    surface: f32,
    missing: bool,
    // The place below which the column is hidden.
    ground: f32,
}

fn column_at(region: Region, index: vec2i) -> Column {
    var column = Column(index, 0.0, false, -1e9);
    let scales = region.surface_scales;
    #if HYBRID
        if region.coordinate_pages >= 0 && region.coordinate_is_3d == 0u {
            let code = code_at(region, region.coordinate_pages, index, 0);
            column.surface = scales.x + scales.y * code;
            column.missing = code == MISSING_CODE;
        }
    #endif
    #if GROUND
        if region.ground_pages >= 0 {
            let code = code_at(region, region.ground_pages, index, 0);
            column.ground = select(scales.z + scales.w * code, -1e9, code == MISSING_CODE);
        }
    #endif
    return column;
}

// One grid point. Its place is minus its pressure, or its height, so that it rises with the level.
struct Knot {
    level: i32,
    place: f32,
    // The offset and step of the level's values.
    scale: vec2f,
    missing: bool,
}

fn knot_at(region: Region, column: Column, level: i32) -> Knot {
    let entry = lookup(region.levels + level);
    var coordinate = column.surface;
    var missing = column.missing;
    #if AUXILIARY
        if region.coordinate_is_3d != 0u {
            coordinate = code_at(region, region.coordinate_pages, column.index, level);
            missing = coordinate == MISSING_CODE;
        }
    #endif
    return Knot(level, entry.z + entry.w * coordinate, entry.xy, missing);
}

fn knot_value(region: Region, column: Column, knot: Knot) -> vec2f {
    let code = code_at(region, region.value_pages, column.index, knot.level);
    let value = knot.scale.x + knot.scale.y * code;
    // Only the resampling comes here with reflectivity: no echo is 0 dBZ, and no data calls in the exact sampler.
    if ECHOES && region.blend == BLEND_ECHO {
        let without = vec2f(region.zero, select(UNBOUNDED, 0.0, code == NO_ECHO_CODE));
        return select(vec2f(value, echo_error(region, value)), without, code >= RANGE_FOLDED_CODE);
    }
    return select(vec2f(value, 0.0), MISSING, (code >= RANGE_FOLDED_CODE) | knot.missing);
}

// An echo under 0 dBZ draws the no echo beside it down to itself, which a filter does not.
fn echo_error(region: Region, value: f32) -> f32 {
    return max(region.zero - value, 0.0);
}

fn place_at(region: Region, voxel_z: f32) -> f32 {
    let upward = region.upward.x + region.upward.y * voxel_z;
    return select(upward, -exp(-upward), region.on_pressure != 0u);
}

// How far two places are above `below`, in -ln p or in height.
fn rises_from(region: Region, below: f32, places: vec2f) -> vec2f {
    return select(places - below, -log(abs(places / below)), region.on_pressure != 0u);
}

// The distance between the two levels of the last sample, in voxels. Near the ground it is far
// less than the mean, and a ray must slow down to meet each level.
var<private> local_spacing: f32 = 1e9;

fn guess_level(region: Region, voxel_z: f32) -> i32 {
    return i32(lookup(region.level_guesses + i32(max(voxel_z, 0.0) + 0.5)).x);
}

struct Around {
    below: Knot,
    above: Knot,
    // Of the way from one to the other.
    share: f32,
    missing: bool,
}

fn either_knot(a: Knot, b: Knot, takes_b: bool) -> Knot {
    return Knot(select(a.level, b.level, takes_b), select(a.place, b.place, takes_b), select(a.scale, b.scale, takes_b), select(a.missing, b.missing, takes_b));
}

// Tries the two levels from `guess`, which are usually right, and else those that their spacing points
// to. `below` is one under the resident range if no level is below the place.
fn levels_around(region: Region, column: Column, place: f32, guess: i32) -> Around {
    let top = region.level_range.y;
    var range = vec2i(region.level_range.x, max(top - 1, region.level_range.x));
    var level = guess;
    var lower: Knot;
    var upper: Knot;
    var is_off: vec2<bool>;
    loop {
        level = clamp(level, range.x, range.y);
        lower = knot_at(region, column, level);
        upper = knot_at(region, column, min(level + 1, top));
        is_off = vec2((place >= upper.place), (place < lower.place));
        range = select(range, level + vec2i(1, -1), is_off);
        level += i32(clamp(floor((place - lower.place) / max(upper.place - lower.place, 1e-9)), -999.0, 999.0));
        continuing {
            break if !any(is_off) | (range.x > range.y);
        }
    }
    let slack = ON_LEVEL * max(abs(place), 100.0);
    let is_on_upper = !upper.missing & (upper.place - place <= slack);
    let is_on_lower = !is_on_upper & !lower.missing & (place - lower.place <= slack);
    var below = either_knot(lower, upper, is_on_upper);
    let above = either_knot(upper, lower, is_on_lower);
    let is_under = lower.place - place > slack;
    below.level -= i32(is_under);
    let missing = below.missing | above.missing | is_under | (place - upper.place > slack) | (place + slack < column.ground);
    let is_between = !missing & (below.level != above.level);
    let rises = rises_from(region, below.place, vec2f(place, above.place));
    local_spacing = select(local_spacing, rises.y / region.upward.y, is_between);
    return Around(below, above, select(0.0, rises.x / rises.y, is_between), missing);
}

struct ColumnSample {
    sample: vec2f,
    below: i32,
}

fn sample_column(region: Region, column: Column, place: f32, guess: i32) -> ColumnSample {
    let around = levels_around(region, column, place, guess);
    let low = knot_value(region, column, around.below);
    let high = knot_value(region, column, around.above);
    return ColumnSample(select(mix(low, high, around.share), MISSING, around.missing | (min(low.y, high.y) < 0.0)), around.below.level);
}

// Fractional grid indices at a lattice position.
fn grid_index_at(region: Region, point: vec2f) -> vec2f {
    if !MAPPED || region.column_map < 0 {
        return point + region.first_column;
    }
    let voxel = vec2f(point.x - region.period * floor(point.x / max(region.period, 1.0)), point.y);
    let last = region.last_voxel.xy;
    let corner = clamp(floor(voxel), vec2f(0.0), last - 1.0);
    let width = i32(last.x) + 1;
    let first = region.column_map + i32(corner.x) + i32(corner.y) * width;
    let a = lookup(first).xy;
    var x = vec4f(a.x);
    var y = vec4f(a.y);
    for (var i = 1; i < 4; i++) {
        let entry = lookup(first + (i & 1) + (i >> 1u) * width);
        x[i] = entry.x;
        y[i] = entry.y;
    }
    let f = voxel - corner;
    let weights = vec4f(1.0 - f.x, f.x, 1.0 - f.x, f.x) * vec4f(vec2f(1.0 - f.y), vec2f(f.y));
    if region.wraps != 0u {
        let period = f32(region.grid_size.x);
        x -= period * round((x - a.x) / period);
        // Around a pole, columns and rows are polar coordinates, which are far from linear.
        let pole = select(region.first_column.x, region.first_column.y, 2.0 * a.y > f32(region.grid_size.y));
        let angles = (x - a.x) * (6.2831853 / period);
        if abs(a.y - pole) < 8.0 && any(abs(angles) > vec4f(0.15)) && region.period == 0.0 {
            let reaches = abs(y - pole) * weights;
            let point = vec2f(dot(reaches, cos(angles)) + 1e-9, dot(reaches, sin(angles)));
            return vec2f(a.x + atan2(point.y, point.x) * period / 6.2831853, pole + length(point) * select(1.0, -1.0, pole > 0.0));
        }
    }
    return a + vec2f(dot(x - a.x, weights), dot(y - a.y, weights));
}

struct Corner {
    column: vec2i,
    weight: f32,
    outside: bool,
}

// One of the four columns around fractional grid indices.
fn corner_of(region: Region, index: vec2f, corner: i32) -> Corner {
    let size = region.grid_size;
    let row = i32(floor(index.y)) + (corner >> 1u);
    var length = size.x;
    var x = index.x;
    if MAPPED && region.row_lengths >= 0 {
        length = i32(lookup(region.row_lengths + clamp(row, 0, size.y - 1)).x);
        x *= f32(length) / f32(size.x);
    }
    var i = i32(floor(x)) + (corner & 1);
    let weights = 1.0 - abs(vec2f(x, index.y) - vec2f(f32(i), f32(row)));
    if region.wraps != 0u {
        i -= length * i32(floor((f32(i) + 0.5) / f32(length)));
    }
    let weight = select(weights.x * weights.y, 0.0, min(weights.x, weights.y) < ON_LINE);
    return Corner(vec2i(i, row), weight, (i < 0) | (i >= length) | (row < 0) | (row >= size.y));
}

fn sample_exact(w: u32, voxel: vec3f) -> vec2f {
    #if POLAR
        if is_polar(w) {
            return sample_sweeps(w, voxel);
        }
    #endif
    #if ECHOES
        if is_echo_grid(regions[w]) {
            return sample_echoes(regions[w], voxel);
        }
    #endif
    #if LINEAR
        return sample_linear(regions[w], voxel);
    #else
        return MISSING;
    #endif
}

// Where all regions are of one kind, these are constant.
fn is_polar(w: u32) -> bool {
    return POLAR && (!(LINEAR || ECHOES) || regions[w].sweeps >= 0);
}

fn is_echo_grid(region: Region) -> bool {
    return !LINEAR || region.blend == BLEND_ECHO;
}

fn sample_linear(region: Region, voxel: vec3f) -> vec2f {
    let index = grid_index_at(region, voxel.xy);
    let place = place_at(region, voxel.z);
    var guess = guess_level(region, voxel.z);
    // The value and the weight.
    var sums = vec2f(0.0);
    var missing = false;
    var n = 0;
    loop {
        let corner = corner_of(region, index, n);
        if corner.weight > 0.0 {
            let found = sample_column(region, column_at(region, corner.column), place, guess);
            guess = found.below;
            missing = corner.outside | (found.sample.y < 0.0);
            sums += corner.weight * vec2f(found.sample.x, 1.0);
        }
        continuing {
            n++;
            break if (n == 4) | missing;
        }
    }
    return select(vec2f(sums.x / sums.y, 0.0), MISSING, missing);
}
