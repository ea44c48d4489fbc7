// Finds where a ray crosses an isosurface.
//
// The march reads the display volume, and stops only where the side of the surface changes or the
// error bound leaves it in doubt. The exact sampler stays out of that loop: GPUs pay for the code
// in a loop even where few rays take it.

// A point on a ray.
struct Mark {
    t: f32,
    // The field minus the isovalue.
    excess: f32,
    // The sign of the excess, 0 where the field is missing, or UNSEEN.
    side: f32,
}

const UNSEEN = 2.0;

struct Hit {
    // FAR if there is none.
    t: f32,
    // Where the search for the next one starts.
    resume: Mark,
}

fn mark_of(t: f32, sample: vec2f, level: f32) -> Mark {
    return Mark(t, sample.x - level, select(select(-1.0, 1.0, sample.x >= level), 0.0, sample.y < 0.0));
}

// Narrows a change of side, from `near` to `far`, to a crossing or to the edge of missing data.
fn settle(walk: Walk, level: f32, near: Mark, far: Mark, far_in_doubt: bool) -> Hit {
    var a = near;
    var b = far;
    var in_doubt = far_in_doubt;
    var hit = FAR;
    let fine = pixel_width_at(far.t) * select(0.25, 0.002, PICK);
    // Hardware filters in 256ths of a texel, which shows when a cell spans hundreds of pixels.
    let filter_is_coarse = PICK || walk.step > 256.0 * fine;
    for (var n = 0; n < select(12, 24, PICK); n++) {
        let crosses = a.side * b.side == -1.0;
        let slope = (b.excess - a.excess) / (b.t - a.t);
        // The secant, kept off the ends more each round so that it cannot stall there.
        let margin = min(0.03 * f32(n * n), 0.5);
        let share = select(0.5, clamp(a.excess / (a.excess - b.excess), margin, 1.0 - margin), crosses);
        let t = select(mix(a.t, b.t, share), b.t, in_doubt);
        let close = select(0.0, abs(slope) * fine, crosses && !in_doubt);

        var sample = sample_display(walk.window, voxel_on(walk, t));
        let bound_matters = sample.y > close && abs(sample.x - level) <= sample.y + close;
        if in_doubt || bound_matters || filter_is_coarse {
            sample = sample_exact(walk.window, voxel_on(walk, t));
        }
        let mark = mark_of(t, sample, level);
        if mark.side != 0.0 && abs(mark.excess) < close {
            hit = clamp(t - mark.excess / slope, a.t, b.t);
            break;
        }
        if mark.side == a.side && !in_doubt {
            a = mark;
        } else {
            b = mark;
        }
        in_doubt = false;
        let bracketed = a.side * b.side == -1.0;
        hit = select(FAR, 0.5 * (a.t + b.t), bracketed);
        if a.side == UNSEEN || a.side == b.side || b.t - a.t < select(2.0, 1.0, bracketed) * fine {
            break;
        }
    }
    return Hit(hit, b);
}

fn next_hit(layer: u32, ray: Ray, start: Mark, end: f32) -> Hit {
    let level = layers.list[layer].level;
    var hit = Hit(FAR, start);
    // Bounded, so that no rounding can hang the GPU.
    for (var events = 0; events < 4096 && hit.t == FAR && hit.resume.t < end; events++) {
        var a = hit.resume;
        var b = a;
        var in_doubt = false;
        var stopped = false;
        let walk = walk_from(layer, ray, a.t, end);
        var cell_end = a.t;
        var step = 0.5 * walk.step;
        while !stopped {
            if a.t >= cell_end {
                let cell = next_occupied(walk, a.t);
                a = Mark(cell.x, a.excess, select(a.side, UNSEEN, cell.x > a.t));
                cell_end = cell.y;
            }
            if a.t >= walk.end {
                break;
            }
            let t = select(min(a.t + max(step, a.t * 1e-6), cell_end), a.t, a.side == UNSEEN);
            let sample = sample_display(walk.window, voxel_on(walk, t));
            b = mark_of(t, sample, level);
            in_doubt = abs(b.excess) <= sample.y;
            stopped = in_doubt || (b.side != a.side && a.side != UNSEEN);
            // Step to just past where the trend would cross, so that a graze is not stepped over.
            let approach = abs(a.excess) - abs(b.excess);
            let to_crossing = select(walk.step, 1.2 * abs(b.excess) * (b.t - a.t) / approach, approach > 0.0);
            step = select(clamp(to_crossing, 0.25 * walk.step, walk.step), 0.5 * walk.step, a.side == UNSEEN);
            if !stopped {
                a = b;
            }
        }
        hit.resume = a;
        if stopped {
            hit = settle(walk, level, a, b, in_doubt);
        }
    }
    return hit;
}

fn shade_hit(layer: u32, ray: Ray, t: f32) -> vec4f {
    let world = ray.origin + ray.direction * t;
    let w = window_at(layer, world);
    let voxel = voxel_at(w, world);
    let box = gradient_box(w, voxel);
    let low = mat3x2f(
        sample_display(w, axis_point(w, voxel, box[0], 0)),
        sample_display(w, axis_point(w, voxel, box[0], 1)),
        sample_display(w, axis_point(w, voxel, box[0], 2)),
    );
    let high = mat3x2f(
        sample_display(w, axis_point(w, voxel, box[1], 0)),
        sample_display(w, axis_point(w, voxel, box[1], 1)),
        sample_display(w, axis_point(w, voxel, box[1], 2)),
    );
    let lows = transpose(low);
    let highs = transpose(high);
    let per_length = windows[w].voxel_scale / max(box[1] - box[0], vec3f(1e-6));
    var gradient = (highs[0] - lows[0]) * per_length;
    let error = (highs[1] + lows[1]) * per_length;
    if any(min(lows[1], highs[1]) < vec3f(0.0)) || dot(error, vec3f(1.0)) > 0.5 * dot(abs(gradient), vec3f(1.0)) {
        gradient = exact_gradient(w, voxel, layers.list[layer].level);
    }
    return shade(layers.list[layer].color, gradient, ray.direction);
}
