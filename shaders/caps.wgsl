// Closes opaque surfaces where the sides of the domain cut through what they enclose.

// The nearest cap before `end`. Without one, it is clear and lies there.
fn cap_before(ray: Ray, end: f32) -> Traced {
    var cap = Traced(vec4f(0.0), -1, end);
    for (var i = 0u; i < SURFACES; i++) {
        let layer = select(i, 0u, SURFACES == 1u);
        let low = layers.list[layer].low;
        let high = layers.list[layer].high;
        let entries = arrival(ray.arc, (select(high, low, ray.per_unit > vec3f(0.0)) - ray.origin) * ray.per_unit);
        let t = max(entries.x, entries.y);
        let inside = layers.list[layer].inside;
        if (inside != 0.0) & (t > max(entries.z, ray.arc.enter)) & (t < min(cap.t, span_in_box(ray, low, high).y)) {
            let world = clamp(point_at(ray, t), low, high);
            let sample = sample_channel(layer, world);
            let excess = (sample.x - layers.list[layer].level) * inside;
            needs_refinement |= sample.y > max(abs(excess), layers.list[layer].sensitivity * pixel_width_at(ray, t));
            if (excess >= 0.0) & (sample.y >= 0.0) & !is_masked(layer, world) {
                let normal = select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), entries.x > entries.y);
                cap = Traced(vec4f(surface_color(layer, world).rgb * face_brightness(normal), 1.0), i32(layer), t);
            }
        }
    }
    return cap;
}
