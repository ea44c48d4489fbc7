// The map's land and sea, with the layers' shadows on them.

struct Ground {
    // Low corner in xy and high in zw: of what is drawn, and of what the land's and the shadows' texture cover.
    drawn: vec4f,
    covered: vec4f,
    shaded: vec4f,
    // The same of the table that leads into a host's picture. Without one, it has no area.
    draped: vec4f,
    sea: vec4f,
    land: vec4f,
    // Alpha is the darkness of a full shadow.
    shadow: vec4f,
    // For terrain: how far this copy of its mesh is moved along x, and the z of the scene's top.
    shift: f32,
    top: f32,
    // After which the plane repeats along x, or 0.
    period: f32,
}

@group(0) @binding(BindOptions) var<uniform> ground: Ground;
@group(0) @binding(BindLand) var land: texture_2d<f32>;
@group(0) @binding(BindShadows) var shadows: texture_2d<f32>;
@group(0) @binding(BindInput) var drape: texture_2d<f32>;
@group(0) @binding(BindTables) var drape_table: texture_2d<f32>;
// Repeats along x where the map circles the globe.
@group(0) @binding(BindSampler) var across: sampler;

fn share_of(rect: vec4f, point: vec2f) -> vec2f {
    return (point - rect.xy) / (rect.zw - rect.xy);
}

// See `Drape::table`.
fn draped_color(point: vec2f) -> vec4f {
    let turns = round((point.x - 0.5 * (ground.draped.x + ground.draped.z)) / max(ground.period, 1.0));
    let share = share_of(ground.draped, point - vec2f(turns * ground.period, 0.0));
    let last = vec2f(textureDimensions(drape_table) - 1u);
    let cell = clamp(floor(share * last), vec2f(0.0), last - 1.0);
    let first = textureLoad(drape_table, vec2u(cell), 0);
    var uv = vec2f(0.0);
    for (var n = 0u; n < 4u; n++) {
        let corner = cell + vec2f(vec2u(n & 1u, n >> 1u));
        let entry = textureLoad(drape_table, vec2u(corner), 0).xy;
        let weights = 1.0 - abs(share * last - corner);
        uv += (entry - vec2f(first.z * round((entry.x - first.x) / first.z), 0.0)) * weights.x * weights.y;
    }
    uv.x -= first.z * floor(uv.x / first.z);
    return textureSampleLevel(drape, across, uv, 0.0) * f32(all(uv == saturate(uv)) & all(share == saturate(share)));
}

fn map_color(point: vec2f) -> vec3f {
    var color = mix(ground.sea.rgb, ground.land.rgb, textureSampleLevel(land, across, share_of(ground.covered, point), 0.0).x);
    if ground.draped.z > ground.draped.x {
        let draped = draped_color(point);
        color = mix(color, draped.rgb, draped.a);
    }
    let uv = share_of(ground.shaded, point);
    let shadow = textureSampleLevel(shadows, across, uv, 0.0).x * f32(!GLOBE | (uv.y == saturate(uv.y)));
    return mix(color, ground.shadow.rgb, shadow * ground.shadow.a);
}

struct OnGround {
    @builtin(position) clip: vec4f,
    @location(0) point: vec2f,
}

// The globe needs no triangles: each pixel finds its place on it.
@vertex
fn place(@builtin(vertex_index) corner: u32) -> OnGround {
    let shares = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let point = mix(ground.drawn.xy, ground.drawn.zw, shares);
    return OnGround(select(view.clip_from_bent * vec4f(point, 0.0, 1.0), vec4f(2.0 * shares - 1.0, 0.0, 1.0), GLOBE), point);
}

@fragment
fn paint(in: OnGround) -> @location(0) vec4f {
    #if GLOBE
        let origin = view.origins * vec3f(1.0, in.clip.xy);
        let direction = normalize(view.directions * vec3f(1.0, in.clip.xy));
        let span = span_below(origin, direction, 0.0);
        if span.x >= span.y || span.y < 0.0 {
            discard;
        }
        // The cosine of the ray's angle with the vertical, and how far inside the rim it is in pixels.
        let facing = 0.5 * (span.y - span.x) / view.globe_radius;
        let inside = 0.5 * facing * facing * view.globe_radius / dot(view.pixel_width, vec2f(1.0, span.x));
        let color = map_color(unbent(origin + direction * span.x).xy);
        return vec4f(mix(color, ground.shadow.rgb, 0.16 * (1.0 - facing) * (1.0 - facing)), 1.0) * saturate(inside);
    #else
        return vec4f(map_color(in.point), 1.0);
    #endif
}
