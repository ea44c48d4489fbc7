// Makes one slice of the light volume from the one above. Light is blurred on its way down, so shadows are soft:
// the sun's a little, and the sky's so much that it tells how open a place is (Schott and others, 2009).

// Toward the sun, for each unit of height. It stands to the left of a viewer who faces north, and a little behind.
const SUN = vec2f(-1.15, -0.25);
// The radii of two rings, in slices' heights, that the sky's light comes through.
const SKY_RINGS = vec2f(1.4, 3.8);
// Scattered light fills a shadow in, by a factor of e over this many times the height.
const SHADOW_REACH = 1.5;
// The optical depth of an opaque surface, and the most that a volume has in one slice. Any more would show the voxels.
const SURFACE_DEPTH = 1.5;
const MOST_DEPTH = 1.2;
// Volumes are made thin enough to see into, and would hardly shade themselves.
const EMPHASIS = 1.6;

// The share of a lit layer's field that is above its isovalue, or its extinction for each unit of length.
fn density_at(layer: u32, place: vec3f, voxel: vec3f) -> vec2f {
    let low = layers.list[layer].low;
    let high = layers.list[layer].high;
    let period = (1.0 - 2.0 * LIGHT_MARGIN) / layers.light_scale.x;
    let turns = round((place.x - 0.5 * (low.x + high.x)) / period) * f32(layers.light_wraps);
    let world = place - vec3f(turns * period, 0.0, 0.0);
    let sample = sample_channel(layer, world);
    let sides = vec4f(world, 1.0) * mat3x4f(layers.list[layer].cuts[0], layers.list[layer].cuts[1], layers.list[layer].cuts[2]);
    let is_kept = all(world >= low) & all(world <= high) & (sides.x <= 0.0) & (min(sides.y, sides.z) <= 0.0);
    let shows = is_kept & (sample.y >= 0.0) & !is_masked(layer, world);
    let share = saturate(0.5 + (sample.x - layers.list[layer].level) / max(layers.list[layer].sensitivity * length(voxel), 1e-9));
    return vec2f(select(medium_at(table_of(layer), sample).a * layers.air_per_length, share, layer < SURFACES), 1.0) * f32(shows);
}

// What a layer takes of the sun's and the sky's light on their way to `world` through the slice above.
fn optical_depths(layer: u32, world: vec3f, voxel: vec3f) -> vec2f {
    let is_surface = layer < SURFACES;
    var densities: mat2x2f;
    // A loop, so that the sampler is compiled once. A volume is taken from higher up, which keeps its top in full light.
    for (var n = 0; n < 2; n++) {
        let way = select(select(vec3f(SUN, 1.0), vec3f(0.0), is_surface), vec3f(0.0, 0.0, 1.0), n == 1);
        densities[n] = density_at(layer, world + way * voxel.z * select(1.5, 1.0, is_surface), voxel);
    }
    // A surface is a sheet, which light passes on whichever side its inside is.
    let crossed = abs(densities[0].x - densities[1].x) * densities[0].y * densities[1].y;
    let through = min(vec2f(densities[0].x * length(vec3f(SUN, 1.0)), densities[1].x) * voxel.z * EMPHASIS, vec2f(MOST_DEPTH));
    // A shell is there to be looked through, and would muddy its core.
    return select(through, vec2f(SURFACE_DEPTH * crossed * pow(layers.list[layer].color.a, 4.0)), is_surface) * layers.list[layer].lit;
}

@fragment
fn spread_light(in: Covered) -> @location(0) vec4f {
    let size = vec3f(textureDimensions(light_volume));
    let here = vec3f(in.pixel.xy, f32(in.instance) + 0.5) / size;
    let voxel = 1.0 / (size * layers.light_scale);
    let above = here + vec3f(0.0, 0.0, 1.0 / size.z);
    let rise = voxel.z * layers.light_scale.xy;
    var arriving = vec2f(textureSampleLevel(light_volume, linear, above + vec3f(SUN * rise, 0.0), 0.0).x, 0.0);
    // The rings turn from slice to slice, or shadows would be square.
    var arm = select(vec2f(1.0, 0.0), vec2f(0.9239, 0.3827), (in.instance & 1u) == 1u);
    for (var n = 0; n < 8; n++) {
        let offset = arm * select(SKY_RINGS.x, SKY_RINGS.y, (n & 1) == 1) * rise;
        arriving.y += 0.125 * textureSampleLevel(light_volume, linear, above + vec3f(offset, 0.0), 0.0).y;
        arm = 0.7071 * vec2f(arm.x - arm.y, arm.x + arm.y);
    }
    var depths = vec2f(0.0);
    for (var layer = 0u; layer < SURFACES + VOLUMES; layer++) {
        depths += optical_depths(layer, (here - layers.light_offset) / layers.light_scale, voxel);
    }
    let inset = (0.5 - abs(here.xy - 0.5)) * size.xy - 0.5;
    let fade = saturate(inset / max(0.5 * LIGHT_MARGIN * size.xy, vec2f(1.0)));
    let kept = min(fade.x, fade.y) * exp(-1.0 / (SHADOW_REACH * size.z)) * f32(above.z < 1.0);
    return vec4f(mix(vec2f(1.0), arriving * exp(-depths), kept), 0.0, 0.0);
}
