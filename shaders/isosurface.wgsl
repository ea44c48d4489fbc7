// Finds where a ray crosses an isosurface, and lights it.

// A point on a ray.
struct SurfaceSample {
    t: f32,
    // The field minus the isovalue.
    excess: f32,
    // The sign of the excess, 0 where the field is missing, or UNSEEN.
    side: f32,
}

const UNSEEN = 2.0;
// A surface may be off by this many pixels at the worst, and is usually off by far less.
const SURFACE_SLACK = 2.0;

struct Hit {
    // FAR if there is none.
    t: f32,
    color: vec4f,
    // Where the search for the next one starts.
    resume: SurfaceSample,
}

fn surface_sample(t: f32, sample: vec2f, level: f32) -> SurfaceSample {
    return SurfaceSample(t, sample.x - level, select(select(-1.0, 1.0, sample.x >= level), 0.0, sample.y < 0.0));
}

struct Crossing {
    // FAR where the change of side was only the edge of missing data, or a fold.
    t: f32,
    // The bound on the field's error there.
    error: f32,
    beyond: SurfaceSample,
}

// Narrows a change of side, from `near` to `far`, to within `fine`.
fn settle(walk: Walk, level: f32, near: SurfaceSample, far: SurfaceSample, fine: f32, tolerance: f32) -> Crossing {
    var a = near;
    var b = far;
    var found: Crossing;
    // The secant is kept further off the ends each round, so that it cannot stall there.
    var margin = 0.0;
    var goes_on = true;
    // Where only the normal depends on the place, a share of a cell will do however many pixels that is.
    let enough = max(2.0 * fine, select(0.0, walk.step / 25.0, ALONE & !PAINTS & !MASKS & !EXACT));
    loop {
        var crosses = a.side * b.side < 0.0;
        if WRAPPING && regions[walk.lattice.region].blend == BLEND_CIRCULAR {
            crosses &= abs(a.excess - b.excess) <= regions[walk.lattice.region].jump;
        }
        let width = b.t - a.t;
        let per_excess = 1.0 / (a.excess - b.excess);
        let at = a.t + width * select(0.5, clamp(a.excess * per_excess, margin, 1.0 - margin), crosses);
        let sample = sample_on(walk, at);
        let middle = surface_sample(at, sample, level);
        // The field may cross in the last voxel before the data end.
        needs_refinement |= !crosses & (sample.y > max(abs(middle.excess), tolerance));
        let correction = middle.excess * per_excess * width;
        let is_on_surface = crosses & (middle.side != 0.0);
        found = Crossing(select(FAR, clamp(at + correction, a.t, b.t), is_on_surface), sample.y, b);
        // A surface that ends at this edge would get a ragged rim.
        let is_rim = !PICK & !is_on_surface & (abs(select(a.excess, b.excess, a.side == 0.0)) < tolerance);
        // The corrected point is far nearer than the correction is long.
        goes_on = select(width, min(abs(correction), width), is_on_surface) > select(select(2.0, 0.5, is_rim) * fine, enough, is_on_surface);
        margin = min(2.0 * margin + 0.05, 0.5);
        let is_before = middle.side == a.side;
        a = SurfaceSample(select(a.t, at, is_before), select(a.excess, middle.excess, is_before), near.side);
        b = SurfaceSample(select(at, b.t, is_before), select(middle.excess, b.excess, is_before), select(middle.side, b.side, is_before));
        continuing {
            break if !goes_on;
        }
    }
    return found;
}

struct Change {
    near: SurfaceSample,
    far: SurfaceSample,
    // If not, the walk has ended at `far`.
    is_found: bool,
}

// The first step after `start` in which the side changes.
fn next_change(walk: Walk, level: f32, start: SurfaceSample, tolerance: f32) -> Change {
    var change = Change(start, start, false);
    var step = walk.step;
    loop {
        var a = change.far;
        var reach: Reach;
        // A quick sample is cheaper than a loop of its own for skipping, and the last is needed anyway.
        #if EXACT
            reach = next_occupied(walk, a.t);
            a = SurfaceSample(reach.enter, a.excess, select(a.side, UNSEEN, reach.enter > a.t));
        #else
            reach = reach_from(walk, a.t);
        #endif
        let is_step = !reach.is_empty & (a.side != UNSEEN);
        let t = select(select(a.t, reach.leave, reach.is_empty), min(a.t + step, reach.leave), is_step);
        let sample = sample_on(walk, t);
        let b = surface_sample(t, sample, level);
        change = Change(a, b, is_step & (b.side != a.side));
        let error = select(sample.y, -1.0, reach.is_empty);
        needs_refinement |= error > max(abs(b.excess), tolerance);
        #if !EXACT
            trusted = min(trusted, select(FAR, a.t, change.is_found | (error >= abs(b.excess))));
        #endif
        var longest = local_step(walk);
        #if POLAR
            longest *= clamp(abs(b.excess) * walk.lattice.leap * abs(b.side), 1.0, LONGEST_LEAP);
        #endif
        // Step to just past where the trend would cross, so that a graze is not stepped over.
        let to_crossing = 1.2 * abs(b.excess) * (b.t - a.t) / max(abs(a.excess) - abs(b.excess), 1e-12);
        // After a skip the trend is rough or unknown, and a whole step could pass a bulge inside the cell.
        step = clamp(select(FAR, to_crossing, a.side != UNSEEN), 0.12 * longest, select(0.4, 1.0, is_step) * longest) + walk.nudge;
        continuing {
            break if change.is_found | !(change.far.t < walk.end);
        }
    }
    return change;
}

fn next_hit(layer: u32, ray: Ray, start: SurfaceSample, end: f32) -> Hit {
    let level = layers.list[layer].level;
    let pixel = pixel_width_at(ray, start.t);
    let tolerance = SURFACE_SLACK * layers.list[layer].sensitivity * pixel;
    var walk: Walk;
    var crossing = Crossing(FAR, 0.0, start);
    var met_edge = false;
    #if !STRETCHES
        walk = walk_from(layer, ray, start.t, end);
    #endif
    if start.t < end {
        loop {
            #if STRETCHES
                walk = walk_from(layer, ray, crossing.beyond.t, end);
            #endif
            let change = next_change(walk, level, crossing.beyond, tolerance);
            crossing.beyond = change.far;
            if change.is_found {
                // Any finer, rounding would keep the search from ending.
                let fine = max(pixel * select(0.25, 0.002, PICK), change.far.t * 2e-6);
                crossing = settle(walk, level, change.near, change.far, fine, tolerance);
                met_edge |= crossing.t == FAR;
                if MASKS && crossing.t < FAR && is_masked(layer, point_at(ray, crossing.t)) {
                    crossing.t = FAR;
                }
            }
            continuing {
                break if (crossing.t < FAR) | !(crossing.beyond.t < end);
            }
        }
    }

    // Missing data end at the nearest voxel, and hardware filters in 256ths of a texel.
    let voxel = walk.lattice.voxel / walk.lattice.scale;
    needs_refinement |= met_edge & !walk.lattice.is_polar & (voxel.z > SURFACE_SLACK * pixel);
    var color = vec4f(0.0);
    #if !PICK
        if crossing.t < FAR {
            let slope = slope_at(walk.lattice, point_on(walk, crossing.t), level);
            let steepness = length(slope.gradient);
            let slack = SURFACE_SLACK * pixel_width_at(ray, crossing.t) - walk.lattice.native.y * max(voxel.x, voxel.y) / 256.0;
            // A polar display volume errs by smoothing, which neighbouring samples share.
            needs_refinement |= (crossing.error > slack * steepness) | (slope.error > steepness * select(1.0, 4.0, walk.lattice.is_polar));
            color = surface_look(layer, point_at(ray, crossing.t), slope.gradient, heading_at(ray, crossing.t));
        }
    #endif
    return Hit(crossing.t, color, crossing.beyond);
}
