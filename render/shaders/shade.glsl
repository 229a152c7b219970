// Lights the surface buffers, once a pixel, and fills in the sky.
#ifdef FRAGMENT
out vec4 o_color;

// What is left of the backdrop's light beside the block.
float backdrop_light(vec3 view) {
    vec2 half_size = 0.5 * (frame.footprint.zw - frame.footprint.xy);
    if (half_size.x <= 0.0 || view.y >= 0.0 || frame.eye.w >= 0.0) return 1.0;
    vec2 at = view.xz * (frame.eye.w / view.y) - frame.footprint.xy - half_size;
    float spread = 0.06 * max(half_size.x, half_size.y);
    float close = length(max(abs(at) - half_size, 0.0)) / spread;
    float cast_off = length(max(abs(at + frame.sun.xz * spread * 1.5) - half_size + spread, 0.0)) / spread;
    return (1.0 - 0.45 * exp2(-3.0 * close)) * (1.0 - 0.5 * exp2(-0.3 * cast_off * cast_off));
}

vec3 sky_with_clouds(vec3 view) {
    vec3 color = sky(view) * backdrop_light(view);
    float toward = dot(view, frame.sun.xyz);
    color += vec3(1.0, 0.85, 0.6) * (0.5 * exp2(90.0 * (toward - 1.0)) + 30.0 * smoothstep(0.99985, 0.99995, toward));
#if QUALITY > 0
    vec2 at = view.xz / (max(view.y, 0.0) + 0.22) * vec2(0.16, 0.24);
    float cloud = textureLod(u_patterns, vec3(at, 0.0), 0.0).x * 0.75 +
                  textureLod(u_patterns, vec3(at * 3.7, 0.0), 0.5).x * 0.25;
    cloud = max(cloud - 0.5, 0.0) * 4.5 * smoothstep(0.0, 0.2, view.y);
    color = mix(color, vec3(2.3, 2.25, 2.2), 1.0 - exp2(-cloud * cloud));
#endif
    return color;
}

vec3 lit(ivec2 pixel, vec3 p, Spot spot) {
    bool is_plant = abs(spot.kind - PLANT) < 0.1, is_face = !is_plant && spot.kind > 0.2;
    vec2 openness = openness_at(gl_FragCoord.xy, spot.ahead);
    Look look = ground_look(pixel, p, spot.normal, is_face);
    // Bumps may not catch a sun that the surface itself faces away from.
    float direct = unit(dot(look.normal, frame.sun.xyz)) * unit(dot(spot.normal, frame.sun.xyz) * 8.0);
    if (is_plant) {
        vec4 stored = texelFetch(u_materials, pixel, 0);
        look = Look(stored.rgb * stored.rgb * (0.35 + 0.65 * stored.a), spot.normal);
#if QUALITY > 0
        vec3 share = spot.normal * spot.normal;
        float lod = log2(length(p) * frame.forward.w * float(PATTERN) / 4.0);
        Grain grain = triplanar(coarse_place(p, 4.0), share, 0.0, lod);
        look = Look(look.color * exp2(2.0 * grain.value.y - 1.0), normalize(look.normal - 1.5 * grain.slope));
#endif
        direct = unit(dot(look.normal, frame.sun.xyz) * 0.8 + 0.2);
    }
    direct *= sunshine(p, is_plant ? frame.sun.xyz * 2.0 : spot.normal);
    // The sky is brightest overhead, which keeps bumps in the shade from going flat.
    float relief = exp2(1.5 * (look.normal.y - spot.normal.y));
    vec3 light = SUNLIGHT * direct + ambient(look.normal, openness) * relief +
                 lamplight(p, normalize(look.normal + spot.normal * unit(1.0 + dot(spot.normal, normalize(p)))), openness);
    // A cut face is a drawing of what lies inside, so it stays readable whichever way it faces.
    if (is_face) {
        light = SUNLIGHT * (0.37 + 0.1 * dot(look.normal, frame.sun.xyz)) + 0.5 * SKYLIGHT;
        openness = vec2(1.0, spot.kind > 0.9 ? 0.7 : 0.0); // A section has little haze before it.
    }
    return through_air(look.color * light, p, openness);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Spot spot = spot_at(pixel);
    vec3 ray = ray_through(gl_FragCoord.xy), p = ray * spot.ahead, color;
    if (spot.ahead < FAR) color = lit(pixel, p, spot);
    else color = sky_with_clouds(normalize(ray));
    // Dither, or the sky and dark caves would show bands.
    color = develop(color) + (fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5) / 255.0;
#ifdef OVERLAYS
    if (spot.ahead < FAR) color = draw_overlays(color, pixel, p, spot);
    color = draw_sphere(color, normalize(ray), length(p));
#endif
    o_color = vec4(color, 1.0);
}
#endif
