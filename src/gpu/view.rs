//! The camera as the shaders see it.

use glam::{DMat3, DMat4, DVec2, DVec3, Mat4, Vec3, Vec4};

use crate::world::{camera::Camera, space::Rect};

uniform! {
    /// `View` in `view.wgsl`, which explains its members.
    pub struct ViewUniform {
        clip_from_bent: [f32; 16],
        origins: [[f32; 4]; 3],
        directions: [[f32; 4]; 3],
        light: [f32; 3],
        near: f32,
        size: [f32; 2],
        pixel_width: [f32; 2],
        globe_origin: [f32; 2],
        radians_per_km: [f32; 2],
        globe_tilt: [f32; 2],
        globe_radius: f32,
        globe_middle: f32,
        far: f32,
        padding: [f32; 3],
    }
}

fn columns(matrix: DMat3) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|n| matrix.col(n).as_vec3().extend(0.0).into())
}

impl ViewUniform {
    /// The part `pixels` of the camera's picture, drawn at `size`.
    pub fn new(camera: &Camera, pixels: Rect, size: [usize; 2]) -> Self {
        let size = DVec2::from(size.map(|side| side as f64));
        let (scale, zoom) = (pixels.size() / size, camera.size / pixels.size());
        let pixel_from_drawn = DMat3::from_cols(
            DVec3::new(1.0, pixels.low.x, pixels.low.y),
            DVec3::Y * scale.x,
            DVec3::Z * scale.y,
        );
        let centre = (pixels.centre() / camera.size * 2.0 - 1.0) * DVec2::new(1.0, -1.0);
        let crop = DMat4::from_scale(zoom.extend(1.0)) * DMat4::from_translation(-centre.extend(0.0));
        let [right, _, forward] = camera.axes();
        let [origins, directions] = camera.rays().map(|it| columns(it * pixel_from_drawn));
        let pixel_width =
            if camera.is_chart { [camera.pixel_km(), 0.0] } else { [0.0, camera.pixel_angle()] };
        let flat = Self {
            clip_from_bent: (crop * camera.clip_from_bent()).as_mat4().to_cols_array(),
            origins,
            directions,
            // From above the viewer's left shoulder, wherever the camera turns.
            light: (DVec3::Z * 0.7 - right * 0.6 - forward * 0.4).normalize().as_vec3().into(),
            near: camera.near() as f32,
            size: size.as_vec2().into(),
            pixel_width: pixel_width.map(|width| (width * scale.y) as f32),
            far: if camera.is_chart { camera.far() as f32 } else { 0.0 },
            ..Self::default()
        };
        camera.globe.map_or(flat, |globe| Self {
            globe_origin: globe.origin.as_vec2().into(),
            radians_per_km: globe.radians_per_km.as_vec2().into(),
            globe_tilt: DVec2::from_angle(globe.latitude).as_vec2().into(),
            globe_radius: globe.radius as f32,
            globe_middle: globe.middle as f32,
            ..flat
        })
    }

    /// With each ray moved by so many pixels.
    pub fn jittered(mut self, [x, y]: [f32; 2]) -> Self {
        for fan in [&mut self.origins, &mut self.directions] {
            let [base, per_x, per_y] = fan.map(Vec4::from);
            fan[0] = (base + per_x * x + per_y * y).into();
        }
        let shift = Mat4::from_translation(Vec3::new(-2.0 * x / self.size[0], 2.0 * y / self.size[1], 0.0));
        self.clip_from_bent = (shift * Mat4::from_cols_array(&self.clip_from_bent)).to_cols_array();
        self
    }

    pub fn clip_from_bent(&self) -> DMat4 {
        DMat4::from_cols_array(&self.clip_from_bent.map(f64::from))
    }

    pub fn is_on_globe(&self) -> bool {
        self.globe_radius > 0.0
    }

    pub fn width(&self) -> f64 {
        self.size[0].into()
    }

    /// Parallel rays straight down from `top_z` onto `rect`, whose low corner is the first pixel.
    pub fn from_above(rect: Rect, top_z: f64, size: [usize; 2]) -> Self {
        let step = rect.size() / DVec2::from(size.map(|side| side as f64));
        Self {
            clip_from_bent: (DMat4::from_scale((DVec2::new(2.0, -2.0) / rect.size()).extend(0.0))
                * DMat4::from_translation(-rect.centre().extend(0.0)))
            .as_mat4()
            .to_cols_array(),
            origins: columns(DMat3::from_cols(
                rect.low.extend(top_z * 1.01),
                DVec3::X * step.x,
                DVec3::Y * step.y,
            )),
            directions: columns(DMat3::from_cols(DVec3::NEG_Z, DVec3::ZERO, DVec3::ZERO)),
            light: [0.0, 0.0, 1.0],
            size: size.map(|side| side as f32),
            // A shadow needs no precise depth.
            pixel_width: [(4.0 * step.max_element()) as f32, 0.0],
            ..Self::default()
        }
    }
}
