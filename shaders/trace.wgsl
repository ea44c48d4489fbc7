// Follows one ray through all isosurfaces and volumes, in depth order.
//
// Each layer finds its own next event with its own skip field, and the nearest is taken. Volumes
// are integrated up to the next surface, step by step only where two of them overlap.

// The volumes that have a walk of their own.
const WALKED = select(VOLUMES, 1u, TOGETHER);

fn layer_span(layer: u32, ray: Ray, end: f32) -> vec2f {
    let span = span_in_box(ray, layers.list[layer].occupied_low, layers.list[layer].occupied_high);
    #if CUTS
        let kept = span_beyond(ray, -layers.list[layer].cuts[0]);
        return vec2f(max(span.x, kept.x), min(min(span.y, kept.y), end));
    #endif
    return vec2f(span.x, min(span.y, end));
}

fn first_sample(span: vec2f) -> SurfaceSample {
    return SurfaceSample(max(span.x, select(0.0, trusted, EXACT && trusted < FAR)), 0.0, UNSEEN);
}

// Compilers do not all see that a loop of one round has a fixed index.
fn surface_layer(i: u32) -> u32 {
    return select(i, 0u, SURFACES == 1u);
}

fn volume_layer(i: u32) -> u32 {
    return SURFACES + select(i, 0u, WALKED == 1u);
}

fn trace(ray: Ray, ray_end: f32) -> Traced {
    var traced: Traced;
    // One volume or one opaque surface has nothing to be ordered with.
    #if ALONE
        let span = layer_span(0u, ray, ray_end);
        #if HAS_SURFACES
            traced.color = next_hit(0u, ray, first_sample(span), span.y).color;
        #endif
        #if HAS_VOLUMES
            traced.color = integrate(0u, ray, span.x, FAR, span, unveiled).color;
        #endif
    #else
        traced = trace_in_order(ray, ray_end);
    #endif
    needs_refinement |= opacity_error > VOLUME_SLACK;
    return traced;
}

// Where each volume goes on, and for picking the most that any step has added.
var<private> resumes: array<f32, max(WALKED, 1u)>;
var<private> densest: f32;

// Adds the volumes up to `until`, or up to where the mixture changes. Tells whether it got there.
fn add_volumes(traced: ptr<function, Traced>, ray: Ray, until: f32, end: f32) -> bool {
    var pause = until;
    #if VOLUMES_MIX
        // The two that start first.
        var starts = vec2f(FAR);
        var first = SURFACES;
        for (var i = 0u; i < WALKED; i++) {
            first = select(first, SURFACES + i, resumes[i] < starts.x);
            starts = vec2f(min(starts.x, resumes[i]), min(starts.y, max(starts.x, resumes[i])));
        }
        if starts.x < until {
            let walk = walk_from(first, ray, starts.x, layer_span(first, ray, end).y);
            pause = min(pause, max(starts.y, starts.x + walk.step + walk.nudge));
        }
    #endif
    // Colours mix by optical depth, as gases do.
    var mixed = vec4f(0.0);
    var clear = 1.0;
    let light = 1.0 - (*traced).color.a;
    for (var i = 0u; i < WALKED; i++) {
        let layer = volume_layer(i);
        let span = layer_span(layer, ray, end);
        let gathered = integrate(layer, ray, resumes[layer - SURFACES], pause, span, light * unveiled);
        resumes[layer - SURFACES] = gathered.resume;
        let depth = select(gathered.color.a, -log(max(1.0 - gathered.color.a, 1e-9)), VOLUMES_MIX);
        mixed += gathered.color * (depth / max(gathered.color.a, 1e-20));
        clear *= 1.0 - gathered.color.a;
        if PICK && gathered.densest.x * light * unveiled > densest {
            densest = gathered.densest.x * light * unveiled;
            *traced = Traced((*traced).color, i32(layer), gathered.densest.y);
        }
    }
    (*traced).color += mixed * (light * (1.0 - clear) / max(mixed.a, 1e-20));
    return pause == until;
}

fn trace_in_order(ray: Ray, ray_end: f32) -> Traced {
    var traced = Traced(vec4f(0.0), -1, 0.0);
    var end = ray_end;
    var hits: array<Hit, max(SURFACES, 1u)>;
    #if HAS_VOLUMES
        for (var i = 0u; i < WALKED; i++) {
            let span = layer_span(volume_layer(i), ray, end);
            resumes[i] = select(FAR, span.x, span.x < span.y);
        }
    #endif
    // The surfaces whose next hit is still to be found: at first all, later the one just passed.
    var stale = vec2u(0u, SURFACES);

    // Bounded, so that no rounding can hang the GPU.
    for (var events = 0; events < 16384 && 1.0 - traced.color.a > LEAST_LIGHT + 1e-5; events++) {
        var nearest = 0u;
        var hit_t = FAR;
        #if HAS_SURFACES
            for (var i = stale.x; i < stale.y; i++) {
                let layer = surface_layer(i);
                let span = layer_span(layer, ray, end);
                var start = hits[layer].resume;
                if events == 0 {
                    start = first_sample(span);
                }
                let hit = next_hit(layer, ray, start, span.y);
                hits[layer] = hit;
                end = select(end, min(end, hit.t), hit.color.a >= 1.0);
            }
            for (var i = 0u; i < SURFACES; i++) {
                nearest = select(nearest, i, hits[i].t < hit_t);
                hit_t = min(hit_t, hits[i].t);
            }
        #endif
        stale = vec2u(0u);
        var arrived = true;
        #if HAS_VOLUMES
            arrived = add_volumes(&traced, ray, hit_t, end);
        #endif
        if arrived {
            // A surface is picked through a volume that hides less than half of it.
            if PICK && hit_t < FAR && (1.0 - traced.color.a) * unveiled > 0.5 {
                traced = Traced(vec4f(1.0), i32(nearest), hit_t);
            }
            if PICK || hit_t == FAR {
                break;
            }
            traced.color += (1.0 - traced.color.a) * hits[surface_layer(nearest)].color;
            stale = vec2u(nearest, nearest + 1u);
        }
    }
    return traced;
}
