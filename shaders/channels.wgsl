// The fields that a layer reads beside its own: the one that colours it, and the one that masks it.

@group(0) @binding(BindPalettes) var colors: texture_2d<f32>;

// `value` is scaled as the field that gives the layer its colours. Alpha is 0 where the palette is clear.
fn palette_color(layer: u32, value: f32) -> vec4f {
    let share = layers.list[layer].color_scale.x + layers.list[layer].color_scale.y * value;
    // A value on a step must not be rounded to below it.
    return textureLoad(colors, vec2u(u32(clamp(share * COLOR_COUNT + 0.02, 0.0, COLOR_COUNT - 1.0)), layer), 0);
}

// Where the colouring field is missing, the surface is grey.
fn surface_color(layer: u32, world: vec3f) -> vec4f {
    let own = layers.list[layer].color;
    #if PAINTS
        if layers.list[layer].paint != 0u {
            var sample = vec2f(layers.altitude.x * exp(layers.altitude.y * world.z) + layers.altitude.z * world.z, 0.0);
            if layers.list[layer].paint == BY_FIELD {
                sample = sample_channel(MAX_LAYERS + layer, world);
            }
            needs_refinement |= sample.y < 0.0 || sample.y * abs(layers.list[layer].color_scale.y) > 0.02;
            return vec4f(select(palette_color(layer, sample.x).rgb, vec3f(0.6), sample.y < 0.0), own.a);
        }
    #endif
    return own;
}

// The face of a cut, or a cap, is shaded just enough to tell it from the next.
fn face_brightness(normal: vec3f) -> f32 {
    return 0.84 + 0.16 * abs(dot(normal, view.light));
}

fn mask_at(layer: u32, world: vec3f) -> vec2f {
    return sample_channel(2u * MAX_LAYERS + layer, world);
}

// How much of a step the mask lets through, and how much more it may. Where it is missing, none.
fn share_unmasked(layer: u32, front: vec2f, back: vec2f) -> vec2f {
    let low = min(front.x, back.x);
    let high = max(max(front.x, back.x), low + 1e-5);
    let widening = vec3f(0.0, 1.0, -1.0) * max(front.y, back.y);
    let range = layers.list[layer].mask;
    let shares = saturate((min(vec3f(high), range.y + widening) - max(vec3f(low), range.x - widening)) / (high - low));
    return select(vec2f(shares.x, shares.y - shares.z), vec2f(0.0), min(front.y, back.y) < 0.0);
}

fn is_masked(layer: u32, world: vec3f) -> bool {
    #if MASKS
        if layers.list[layer].is_masked != 0u {
            let sample = mask_at(layer, world);
            let share = share_unmasked(layer, sample, sample);
            needs_refinement |= share.y > 0.0;
            return share.x < 0.5;
        }
    #endif
    return false;
}
