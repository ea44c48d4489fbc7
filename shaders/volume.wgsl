// Integrates a volume layer along a ray.
//
// As for isosurfaces, the march reads the display volume and leaves its loop for the exact sampler
// only where the error bound could change the picture.

// A sample on a ray.
struct Stop {
    t: f32,
    value: f32,
    // 1 where the field has a value, 0 where it is missing, or UNSEEN.
    known: f32,
}

struct Haze {
    // Premultiplied.
    color: vec4f,
    // For picking: the most that one step added, and where.
    densest: vec2f,
    // Where to go on; this may be far past the end that was asked for, if the way there is clear.
    resume: Stop,
}

// Adds the stretch between two stops, and tells whether it was clear.
fn absorb(haze: ptr<function, Haze>, layer: u32, a: Stop, b: Stop) -> bool {
    let medium = medium_between(layer, a.value, b.value);
    let depth = medium.a * (b.t - a.t) * layers.air_per_length * f32(a.known == 1.0 && b.known == 1.0);
    let added = (1.0 - (*haze).color.a) * (1.0 - exp(-depth));
    (*haze).color += added * vec4f(medium.rgb / max(medium.a, 1e-20), 1.0);
    if PICK && added > (*haze).densest.x {
        (*haze).densest = vec2f(added, 0.5 * (a.t + b.t));
    }
    return depth <= 0.0;
}

// From `start` up to `pause`. `span` is where the ray is in the layer's box, and `opaque` is the
// alpha past which nothing more can show.
fn integrate(layer: u32, ray: Ray, start: Stop, pause: f32, span: vec2f, opaque: f32) -> Haze {
    let tolerance = layers.list[layer].tolerance;
    let visible = layers.list[layer].visible;
    var haze = Haze(vec4f(0.0), vec2f(0.0), start);
    var a = start;
    for (var events = 0; events < 16384 && a.t < min(pause, span.y) && haze.color.a < opaque; events++) {
        let walk = walk_from(layer, ray, a.t, span.y);
        let end = min(pause, walk.end);
        let step = max(walk.step, walk.end * 1e-5);
        var b = a;
        var stopped = false;
        var clear = true;
        var cell_end = a.t;
        while !stopped && haze.color.a < opaque {
            // A ray in cloud needs no map of empty space.
            if clear && a.t >= cell_end {
                let cell = next_occupied(walk, a.t);
                // Landing on the unskipped ray's own steps keeps the cells' outlines out of the picture.
                let landing = select(span.x + floor((cell.x - span.x) / step) * step, walk.end, cell.x >= walk.end);
                if landing > a.t + 0.5 * step || cell.x >= walk.end {
                    a = Stop(landing, 0.0, UNSEEN);
                }
                cell_end = cell.y;
            }
            if a.t >= end {
                break;
            }
            let next = span.x + (floor((a.t - span.x) / step + 0.05) + 1.0) * step;
            let t = select(min(next, end), a.t, a.known == UNSEEN);
            let sample = sample_display(walk.window, voxel_on(walk, t));
            b = Stop(t, sample.x, f32(sample.y >= 0.0));
            let in_doubt = sample.y > tolerance && sample.x + sample.y > visible.x && sample.x - sample.y < visible.y;
            stopped = in_doubt || a.known + b.known == 1.0;
            if !stopped {
                clear = absorb(&haze, layer, a, b);
                a = b;
            }
        }
        if stopped {
            a = cross_doubt(&haze, layer, walk, a, b.t);
        }
    }
    haze.resume = Stop(select(a.t, FAR, a.t >= span.y), a.value, a.known);
    return haze;
}

// One step with the exact sampler. Where the data end within it, only the part with data counts.
fn cross_doubt(haze: ptr<function, Haze>, layer: u32, walk: Walk, start: Stop, t: f32) -> Stop {
    var end = start;
    var inside = start;
    var outside = t;
    for (var n = 0; n < 6; n++) {
        let at = select(0.5 * (inside.t + outside), t, n == 0);
        let sample = sample_exact(walk.window, voxel_on(walk, at));
        let stop = Stop(at, sample.x, f32(sample.y >= 0.0));
        if n == 0 {
            end = stop;
            outside = select(t, start.t, stop.known == 1.0);
        }
        if stop.known == 1.0 {
            inside = stop;
        } else {
            outside = at;
        }
        if start.known + end.known != 1.0 {
            break;
        }
    }
    var first = start;
    var last = end;
    if start.known == 0.0 {
        first = inside;
    }
    if end.known == 0.0 {
        last = inside;
    }
    _ = absorb(haze, layer, first, last);
    return end;
}
