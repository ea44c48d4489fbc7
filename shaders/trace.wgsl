// Follows one ray through all isosurfaces and volumes, in depth order.
//
// Each layer finds its own next event with its own skip field, and the nearest is taken. Volumes
// are integrated up to the next surface, step by step only where two of them overlap.

// Past this alpha, the rest cannot change an 8-bit pixel.
const OPAQUE = 0.998;

fn layer_span(layer: u32, ray: Ray, end: f32) -> vec2f {
    let span = span_in_box(ray, layers.list[layer].low, layers.list[layer].high);
    return vec2f(span.x, min(span.y, end));
}

fn trace(ray: Ray, ray_end: f32) -> Traced {
    var traced = Traced(vec4f(0.0), -1, 0.0);
    var end = ray_end;
    var hits: array<Hit, max(SURFACES, 1u)>;
    var stops: array<Stop, max(VOLUMES, 1u)>;
    for (var i = 0u; i < SURFACES; i++) {
        // A negative t asks for a search.
        hits[i] = Hit(-1.0, Mark(layer_span(i, ray, end).x, 0.0, UNSEEN));
    }
    for (var i = 0u; i < VOLUMES; i++) {
        stops[i] = Stop(layer_span(SURFACES + i, ray, end).x, 0.0, UNSEEN);
    }
    var densest = 0.0;

    for (var events = 0; events < 16384; events++) {
        var nearest = 0u;
        var hit_t = FAR;
        for (var i = 0u; i < SURFACES; i++) {
            if hits[i].t < 0.0 {
                hits[i] = next_hit(i, ray, hits[i].resume, layer_span(i, ray, end).y);
                end = select(end, min(end, hits[i].t), layers.list[i].color.a >= 1.0);
            }
            nearest = select(nearest, i, hits[i].t < hit_t);
            hit_t = min(hit_t, hits[i].t);
        }

        // The two volumes that start first.
        var starts = vec2f(FAR);
        var first = 0u;
        for (var i = 0u; i < VOLUMES; i++) {
            first = select(first, i, stops[i].t < starts.x);
            starts = vec2f(min(starts.x, stops[i].t), min(starts.y, max(starts.x, stops[i].t)));
        }
        if VOLUMES > 0u && starts.x < hit_t {
            var pause = hit_t;
            if VOLUMES > 1u {
                pause = min(pause, max(starts.y, starts.x + walk_from(SURFACES + first, ray, starts.x, end).step));
            }
            // Colours mix by optical depth, as gases do.
            var mixed = vec4f(0.0);
            var clear = 1.0;
            let opaque = 1.0 - (1.0 - OPAQUE) / (1.0 - traced.color.a);
            for (var i = 0u; i < VOLUMES; i++) {
                let haze = integrate(SURFACES + i, ray, stops[i], pause, layer_span(SURFACES + i, ray, end), opaque);
                stops[i] = haze.resume;
                let depth = select(haze.color.a, -log(max(1.0 - haze.color.a, 1e-9)), VOLUMES > 1u);
                mixed += haze.color * (depth / max(haze.color.a, 1e-20));
                clear *= 1.0 - haze.color.a;
                if PICK && haze.densest.x * (1.0 - traced.color.a) > densest {
                    densest = haze.densest.x * (1.0 - traced.color.a);
                    traced = Traced(traced.color, i32(SURFACES + i), haze.densest.y);
                }
            }
            traced.color += mixed * ((1.0 - traced.color.a) * (1.0 - clear) / max(mixed.a, 1e-20));
            if VOLUMES == 1u && hit_t == FAR {
                break;
            }
        } else if SURFACES == 0u || hit_t == FAR {
            break;
        } else if PICK {
            // A surface is picked through a volume that hides less than half of it.
            if traced.color.a < 0.5 {
                traced = Traced(vec4f(1.0), i32(nearest), hit_t);
            }
            break;
        } else {
            traced.color += (1.0 - traced.color.a) * shade_hit(nearest, ray, hit_t);
            hits[nearest].t = -1.0;
        }
        if traced.color.a >= OPAQUE - 1e-5 {
            break;
        }
    }
    return traced;
}
