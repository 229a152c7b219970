// Water, blended over the lit ground. The DEPTH pass first finds the nearest surface.
#ifdef VERTEX
layout(location = 0) in vec4 a_position; // w: depth
layout(location = 1) in vec3 a_normal;
uniform vec4 u_place;
out vec4 v_position;
out vec3 v_normal;
invariant gl_Position;

void main() {
    v_position = vec4(a_position.xyz + u_place.xyz - frame.drift.xyz, a_position.w);
    v_normal = a_normal;
    gl_Position = project(v_position.xyz);
}
#else
in vec4 v_position;
in vec3 v_normal;
out vec4 o_color;

vec2 ripples(vec3 p, float size, vec2 flow, float footprint) {
    vec2 at = (p.xz + frame.wrapped.xz) / size + flow * frame.viewport.w;
    return textureLod(u_patterns, vec3(at, float(RIPPLES)), log2(footprint * float(PATTERN) / size)).zw - 0.5;
}

void main() {
    vec3 p = v_position.xyz;
    float ahead = dot(p, frame.forward.xyz);
    if (cut_away(p)) discard;
#ifdef DEPTH
    gl_FragDepth = depth_of(ahead * 1.0002);
    o_color = vec4(0.0);
#else
    gl_FragDepth = depth_of(ahead);
    Spot bed = spot_at(ivec2(gl_FragCoord.xy));
    if (bed.ahead <= ahead) discard;
    float range = length(p);
    vec3 view = p / range, level = normalize(v_normal);
    if (dot(level, view) > 0.0) level = -level;
    float slant = max(-dot(level, view), 0.02), footprint = range * frame.forward.w * inversesqrt(slant);
    vec2 slope = ripples(p, 16.0, vec2(1.0, 2.0) / 256.0, footprint) +
                 ripples(p, 128.0, vec2(-1.0, 0.5) / 512.0, footprint) * 0.7;
    vec2 openness = openness_at(gl_FragCoord.xy, bed.ahead);
    vec3 normal = normalize(level + vec3(slope.x, 0.0, slope.y) * mix(0.3, 0.22, openness.y));

    // The ground behind says exactly where the shore is, however coarse the water's mesh.
    float behind = (bed.ahead - ahead) * range / ahead;
    float depth = min(behind * slant, max(v_position.w, 0.0) * 2.0 + 0.05);
    float murk = 1.0 - exp2(-0.9 * min(behind, depth * 3.0) - 0.4);
    float sun = sunshine(p, level);
    vec3 light = SUNLIGHT * sun * frame.sun.y + ambient(level, openness) + lamplight(p, -view, openness) * (0.8 + 0.5 * dot(slope, view.xz));
    // Wind darkens open water in patches, which still show where the ripples are too small to.
    vec2 gust = (p.xz + frame.wrapped.xz) / 4096.0;
    light *= 0.75 + 0.5 * textureLod(u_patterns, vec3(gust, 0.0), log2(footprint * float(PATTERN) / 4096.0)).x;
    // A cut side is lit through.
    light *= 1.9 - 0.9 * abs(level.y);
    vec3 body = mix(vec3(0.03, 0.15, 0.18), vec3(0.01, 0.058, 0.11), 1.0 - exp2(-0.35 * depth)) * light;

    vec3 mirrored = reflect(view, normal);
    float fresnel = 0.03 + 0.72 * pow(1.0 - unit(-dot(normal, view)), 5.0);
    vec3 above = sky(vec3(mirrored.x, abs(mirrored.y) + 0.06, mirrored.z));
    // Under a roof it mirrors lamplit rock instead, whose light and dark the ripples stand in for.
    vec3 lamp = lamplight(p, -view, openness);
    above = mix(above, above * openness.x + lamp * 0.3 * exp2(3.0 * dot(slope, view.xz)), openness.y);
    float glint = sun * exp2(700.0 * (dot(mirrored, frame.sun.xyz) - 1.0));
    float alpha = 1.0 - (1.0 - murk) * (1.0 - fresnel);
    vec3 color = (body * murk * (1.0 - fresnel) + above * fresnel + SUNLIGHT * glint) / alpha;
    o_color = vec4(develop(through_air(color, p, openness)), 1.0) * alpha * smoothstep(0.0, 0.02, depth);
#endif
}
#endif
