//! Declares the structs that shaders read, so that `tests.rs` can hold their layouts against WGSL's.

macro_rules! uniform {
    ($($(#[$doc:meta])* $public:vis struct $name:ident { $($(#[$note:meta])* $open:vis $member:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        $public struct $name { $($(#[$note])* $open $member: $type,)* }

        #[cfg(all(test, not(target_arch = "wasm32")))]
        impl $name {
            pub const OFFSETS: &[(&str, usize)] = &[$((stringify!($member), std::mem::offset_of!(Self, $member))),*];
        }
    )*};
}
