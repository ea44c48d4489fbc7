// The map on the ground, shaded by its slopes, and the walls under its edges.

// What high ground is tinted with, so that a plateau stands out from a plain in either theme.
const HIGHLAND = vec3f(0.62, 0.57, 0.49);

struct OnTerrain {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    // Level on a wall.
    @location(1) normal: vec3f,
    @location(2) clearance: f32,
}

@vertex
fn lift(@location(0) point: vec3f, @location(1) normal: vec3f) -> OnTerrain {
    let world = point + vec3f(ground.shift, 0.0, 0.0);
    let bent = bent_at(world).point;
    let clip = view.clip_from_bent * vec4f(bent, 1.0);
    // About a pixel's width farther, so that what lies on the ground is in front of it.
    return OnTerrain(vec4f(clip.xy, clip.z * 0.999, clip.w), world, normal, clearance(bent, world.z));
}

// Under the flat map, behind the Earth, or beyond where the map is cut open.
fn is_cut_away(in: OnTerrain) -> bool {
    return in.world.z < 0.0 || in.clearance < 0.0 || (in.normal.z > 0.0 && (in.world.x < ground.drawn.x || in.world.x > ground.drawn.z));
}

@fragment
fn shade(in: OnTerrain) -> @location(0) vec4f {
    if is_cut_away(in) {
        discard;
    }
    let is_wall = in.normal.z == 0.0;
    let plain = select(map_color(in.world.xy), ground.land.rgb, is_wall);
    let color = mix(plain, HIGHLAND, select(0.5 * in.world.z / ground.top, 0.35, is_wall));
    // Lit from the left, with steep slopes darker: the layers' light, from behind the viewer, would
    // make the slopes in view as bright as the plains. Level ground keeps the map's colour.
    let normal = normalize(in.normal * vec3f(1.7, 1.7, 1.0));
    let light = -0.7 * dot(normal, normalize(view.directions[1] + view.origins[1])) - 0.5 * (1.0 - normal.z);
    let shaded = mix(color, ground.shadow.rgb, saturate(-0.4 * light));
    return vec4f(mix(shaded, vec3f(1.0), saturate(light * (0.3 + 1.5 * color.g * color.g))), 1.0);
}

struct NothingPicked {
    @location(0) point: vec4u,
    @location(1) layer: vec4u,
}

@fragment
fn hide(in: OnTerrain) -> NothingPicked {
    if is_cut_away(in) {
        discard;
    }
    return NothingPicked(vec4u(0u), vec4u(0u));
}
