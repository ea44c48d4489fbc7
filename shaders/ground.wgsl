// The map's land and sea, with the layers' shadows on them.

struct Ground {
    // Low corner in xy and high in zw: of what is drawn, and of what the two textures cover.
    drawn: vec4f,
    covered: vec4f,
    sea: vec4f,
    land: vec4f,
    // Alpha is the darkness of a full shadow.
    shadow: vec4f,
    // For terrain: how far this copy of its mesh is moved along x, and the z of the scene's top.
    shift: f32,
    top: f32,
}

@group(0) @binding(BindOptions) var<uniform> ground: Ground;
@group(0) @binding(BindLand) var land: texture_2d<f32>;
@group(0) @binding(BindShadows) var shadows: texture_2d<f32>;
// Repeats along x where the map circles the globe.
@group(0) @binding(BindSampler) var across: sampler;

fn map_color(point: vec2f) -> vec3f {
    let uv = (point - ground.covered.xy) / (ground.covered.zw - ground.covered.xy);
    let color = mix(ground.sea.rgb, ground.land.rgb, textureSampleLevel(land, across, uv, 0.0).x);
    let shadow = textureSampleLevel(shadows, across, uv, 0.0).x;
    return mix(color, ground.shadow.rgb, shadow * ground.shadow.a);
}

struct OnGround {
    @builtin(position) clip: vec4f,
    @location(0) point: vec2f,
}

@vertex
fn place(@builtin(vertex_index) corner: u32) -> OnGround {
    let point = mix(ground.drawn.xy, ground.drawn.zw, vec2f(f32(corner & 1u), f32(corner >> 1u)));
    return OnGround(view.clip_from_world * vec4f(point, 0.0, 1.0), point);
}

@fragment
fn paint(in: OnGround) -> @location(0) vec4f {
    return vec4f(map_color(in.point), 1.0);
}
