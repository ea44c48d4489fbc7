//! Puts a shader's WGSL together: the constants that it shares with Rust, its flags, and the lines
//! that those select. `docs/internals/rendering.md` says why this is not left to `override` or to WESL.

use skybrick_bricks::{BRICK_SHAPE, MISSING_CODE, NO_ECHO_CODE, RANGE_FOLDED_CODE};
use skybrick_field::{Blend, beam::EFFECTIVE_RADIUS_M};

use super::{
    device::Bind,
    display::CODES_PER_UNIT,
    flags::ShaderFlags,
    light::MARGIN,
    members,
    picture::CHANNELS,
    program::TILE,
    rays::Chosen,
    sweep_tables::ANGLE_STEPS,
    tables::{SLICE_MAP_STEPS, WIDTH},
    uniforms::{BY_ALTITUDE, BY_FIELD},
};
use crate::{
    data::{STEP_REACH, polar::HEIGHT_STEPS},
    scene::{
        MAX_LAYERS,
        transfer::{COLOR_COUNT, FOLDED_COLOR},
    },
};

/// On one line, so that a compiler's line numbers are those of the shaders.
fn constants(flags: &[(String, bool)]) -> String {
    let ([x, y, z], width_bits) = (BRICK_SHAPE.map(usize::ilog2), WIDTH.ilog2());
    let [echo, circular, nearest] = [Blend::Echo, Blend::Circular, Blend::Nearest].map(|blend| blend as u32);
    let ([red, green, blue, _], [across, down]) = (FOLDED_COLOR, members::SHAPE);
    let [every, new] = [Chosen::Every, Chosen::New].map(|chosen| chosen as u32);
    let radius_km = EFFECTIVE_RADIUS_M / 1000.0;
    let mut all = format!(
        "const MAX_LAYERS = {MAX_LAYERS}; const CHANNELS = {CHANNELS}; const TILE = {TILE}; \
         const BRICK_BITS = vec3u({x}, {y}, {z}); const MISSING_CODE = {MISSING_CODE}.0; \
         const NO_ECHO_CODE = {NO_ECHO_CODE}.0; const RANGE_FOLDED_CODE = {RANGE_FOLDED_CODE}.0; \
         const TABLE_WIDTH = {WIDTH}; const TABLE_WIDTH_BITS = {width_bits}u; \
         const STEP_REACH = {STEP_REACH:?}; const CODES_PER_UNIT = {CODES_PER_UNIT:?}; \
         const BLEND_ECHO = {echo}u; const BLEND_CIRCULAR = {circular}u; const BLEND_NEAREST = {nearest}u; \
         const ANGLE_STEPS = {ANGLE_STEPS}.0; const HEIGHT_STEPS = {HEIGHT_STEPS}.0; \
         const EFFECTIVE_RADIUS_KM = {radius_km:?}; const MEMBERS_SHAPE = vec2i({across}, {down}); \
         const BY_FIELD = {BY_FIELD}u; const BY_ALTITUDE = {BY_ALTITUDE}u; \
         const CHOSEN_EVERY = {every}u; const CHOSEN_NEW = {new}u; \
         const SLICE_MAP_STEPS = {SLICE_MAP_STEPS}.0; const LIGHT_MARGIN = {MARGIN}; \
         const COLOR_COUNT = {COLOR_COUNT}.0; const FOLDED_COLOR = vec4f({red}, {green}, {blue}, 255) / 255;"
    );
    all.extend(Bind::NAMES.iter().enumerate().map(|(n, name)| format!("const Bind{name} = {n};")));
    all.extend(flags.iter().map(|(name, value)| format!("const {name} = {value};")));
    all
}

/// `code` may have lines of `#if FLAG`, `#if !FLAG`, `#else` and `#endif`.
pub fn source(code: &str, flags: ShaderFlags) -> String {
    let flags = flags.list();
    let holds = |condition: &str| {
        let name = condition.trim_start_matches('!');
        flags.iter().find(|flag| flag.0 == name).expect("the flag exists").1 == (name == condition)
    };
    let (mut source, mut conditions) = (constants(&flags), Vec::new());
    for line in code.lines().map(str::trim_ascii) {
        match (line, line.strip_prefix("#if ")) {
            (_, Some(condition)) => conditions.push(holds(condition)),
            ("#else", _) => *conditions.last_mut().expect("an #if is open") ^= true,
            ("#endif", _) => _ = conditions.pop().expect("an #if is open"),
            _ if conditions.contains(&false) => {}
            _ => source += line,
        }
        source.push('\n');
    }
    source
}
