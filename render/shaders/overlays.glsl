// What an editor draws on the ground, over the finished colour.
#if defined(FRAGMENT) && defined(OVERLAYS)
uniform sampler2D u_selection;

// Covers the pixels within half of `width` of where `value` is zero. `change` is its step a pixel.
float stroke(float value, float change, float width) {
    return unit(0.5 * width * frame.viewport.z + 0.5 - abs(value) / max(change, 1.0e-9));
}

float grid_lines(vec2 at, vec2 change, float width) {
    vec2 apart = fract(at + 0.5) - 0.5;
    float crowded = smoothstep(0.06, 0.25, max(change.x, change.y) * frame.viewport.z);
    return max(stroke(apart.x, change.x, width), stroke(apart.y, change.y, width)) * (1.0 - crowded);
}

// Where a neighbouring pixel's ray meets the tangent plane. Unlike dFdx, it holds at outlines.
vec3 step_along(vec3 p, vec3 normal, vec3 axis) {
    vec3 offset = axis * frame.forward.w * dot(p, frame.forward.xyz), view = normalize(p);
    return offset + view * dot(offset, normal) / max(-dot(view, normal), 0.08);
}

float selected(vec3 p) {
    vec2 at = p.xz * frame.mask.xy + frame.mask.zw;
    return at == clamp(at, 0.0, 1.0) ? textureLod(u_selection, at, 0.0).r : 0.0;
}

vec3 draw_ring(vec3 color, vec3 p, vec3 dx, vec3 dy) {
    vec3 offset = (p - frame.ring.xyz) * vec3(1.0, frame.ring_style.x > 1.5 ? 1.0 : 0.0, 1.0);
    float range = max(length(offset), 1.0e-6), outer = frame.ring.w, inner = frame.ring_style.y;
    float change = length(vec2(dot(offset, dx), dot(offset, dy))) / range;
    float weight = 1.0 - smoothstep(min(inner, 0.999 * outer), outer, range);
    vec3 drawn = mix(color, frame.ring_color.rgb, 0.25 * weight);
    drawn *= 1.0 - 0.4 * stroke(range - outer, change, 4.0);
    float lines = max(stroke(range - outer, change, 2.0), 0.7 * stroke(range - inner, change, 1.0));
    return mix(color, mix(drawn, frame.ring_color.rgb, lines), frame.ring_color.a);
}

vec3 draw_overlays(vec3 color, ivec2 pixel, vec3 p, Spot spot) {
    int flags = int(frame.style.y);
    vec3 dx = step_along(p, spot.normal, frame.right.xyz), dy = step_along(p, spot.normal, frame.up.xyz);
    if ((flags & 2) != 0 && spot.kind < 0.5) {
        float level = texelFetch(u_weights, pixel, 0).w * 255.0;
        vec3 hue = 0.55 + 0.45 * cos(level * 1.1 - vec3(0.0, 2.094, 4.189));
        color = mix(color, hue * (0.3 + 1.1 * dot(color, vec3(0.333))), 0.7);
    }
    if ((flags & 4) != 0 && spot.kind < 0.2) {
        vec2 at = (p.xz - frame.grid.xy) / frame.grid.zw;
        vec2 change = sqrt(dx.xz * dx.xz + dy.xz * dy.xz) / frame.grid.zw;
        float sections = grid_lines(at * frame.grid_style.x, change * frame.grid_style.x, 1.0);
        color = mix(color, vec3(1.0, 0.9, 0.35), max(0.85 * grid_lines(at, change, 1.5), 0.35 * sections));
    }
    if ((flags & 8) != 0 && spot.kind < 0.2) {
        float share = selected(p), change = length(vec2(selected(p + dx), selected(p + dy)) - share);
        color = mix(color, vec3(1.0, 0.55, 0.12), 0.4 * share);
        if (change > 1.0e-4) color = mix(color, vec3(1.0, 0.7, 0.25), stroke(share - 0.5, change, 1.5));
    }
    // A circle on the map would streak down the rim and the cut.
    bool takes_ring = frame.ring_style.x > 1.5 ? abs(spot.kind - PLANT) > 0.1 : spot.kind < 0.2 || spot.normal.y > 0.99;
    if (frame.ring_style.x > 0.5 && takes_ring) color = draw_ring(color, p, dx, dy);
    return color;
}

// The outline of a sphere brush where it stands in the air.
vec3 draw_sphere(vec3 color, vec3 view, float range) {
    float along = dot(frame.ring.xyz, view), miss = length(frame.ring.xyz - view * along);
    if (frame.ring_style.x < 1.5 || along <= 0.0 || along > range) return color;
    float rim = miss < frame.ring.w ? pow(miss / frame.ring.w, 6.0) : 0.0;
    float line = stroke(miss - frame.ring.w, along * frame.forward.w, 1.0);
    return mix(color, frame.ring_color.rgb, max(0.18 * rim, 0.55 * line) * frame.ring_color.a);
}
#endif
