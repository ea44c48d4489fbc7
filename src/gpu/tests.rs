//! The shaders as naga reads them. No device is needed.

use wgpu::naga::{Module, TypeInner, front::wgsl, valid};

use super::{flags::ShaderFlags, lines::Depth, program::*, *};

/// Every shader, with flags that are all off, all on, and mixed.
fn modules() -> Vec<Module> {
    let (format, mut random) = (LAYERS_FORMAT, fastrand::Rng::with_seed(1));
    let mut programs = vec![Program::Bounds, Program::Tiles, Program::Shadow];
    programs.extend([Motion::Split, Motion::Interpolate { over: true }].map(Program::Motion));
    for globe in [false, true] {
        programs.extend([
            Program::Terrain { pick: false, globe },
            Program::Lines { format, depth: Depth::Write, globe },
        ]);
    }
    programs.extend([false, true].map(|smooths| Program::Compose { format, smooths }));
    for share in [0.0, 1.0, 0.5, 0.5, 0.5] {
        let flags = ShaderFlags::from_fn(|| random.f64() < share);
        let resample = |polar| Program::Resample(ShaderFlags { polar, ..flags }, format);
        programs.extend([resample(false), resample(true), Program::Slice(flags, Fill::Solid)]);
        for (surfaces, volumes) in [(0, 1), (1, 0), (8, 0), (0, 8), (3, 2)] {
            let key = RaycastKey { surfaces, volumes, flags, tracer: None };
            programs.extend([
                key.program(Rays::Chosen, false),
                key.program(Rays::Marked, true),
                key.program(Rays::Pick, true),
            ]);
        }
    }
    let parse = |source: String| {
        wgsl::parse_str(&source).unwrap_or_else(|it| panic!("{}", it.emit_to_string(&source)))
    };
    programs.iter().map(Program::source).map(parse).collect()
}

#[test]
fn every_shader_is_valid_without_optional_capabilities() {
    for module in modules() {
        valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::empty())
            .validate(&module)
            .unwrap();
    }
}

#[test]
fn uniforms_have_the_layout_that_wgsl_gives_them() {
    macro_rules! layouts {
        ($($wgsl:ident: $rust:ty),*) => { [$((stringify!($wgsl), <$rust>::OFFSETS, size_of::<$rust>())),*] };
    }
    let layouts = layouts! {
        View: ViewUniform, Region: tables::RegionUniform, Layer: uniforms::LayerUniform, Pen: lines::Pen,
        Layers: uniforms::LayersUniform, Ground: ground::GroundUniform, Compose: targets::ComposeUniform,
        Level: rays::LevelUniform,
        Sheet: members::SheetUniform, Term: members::TermUniform, Ensemble: members::EnsembleUniform
    };
    let modules = modules();
    for (name, offsets, size) in layouts {
        let mut types = modules.iter().flat_map(|module| module.types.iter().map(|it| it.1));
        let found = types.find(|it| it.name.as_deref() == Some(name)).map(|it| &it.inner);
        let Some(TypeInner::Struct { members, span }) = found else { panic!("there is no {name}") };
        let flatten = |&(name, at): &(&'static str, usize)| match name {
            "polar" => sweep_tables::SweepUniform::OFFSETS.iter().map(|it| (it.0, at + it.1)).collect(),
            _ => vec![(name, at)],
        };
        let is_read = |member: &(&str, usize)| member.0 != "padding";
        let ours = offsets.iter().flat_map(flatten).filter(is_read);
        let theirs = members.iter().map(|it| (it.name.as_deref().unwrap(), it.offset as usize));
        assert_eq!(Vec::from_iter(ours), Vec::from_iter(theirs.filter(is_read)), "{name}");
        assert_eq!(size, *span as usize, "{name}");
    }
}

#[test]
fn directives_select_lines() {
    let code = "#if LIT\na\n#if !PICK\nb\n#else\nc\n#endif\n#else\n#if PICK\nd\n#endif\n#endif\ne";
    let source = source::source(code, ShaderFlags { lit: true, pick: true, ..Default::default() });
    assert_eq!(source.lines().skip(1).collect::<String>(), "ace");
}
