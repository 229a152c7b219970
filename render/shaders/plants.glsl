// Plants, as instanced shapes or as one point each (SPRITE), for the view or a cascade (CASTER).
#ifdef VERTEX
layout(location = 0) in vec4 a_place; // position, scale
layout(location = 1) in vec4 a_rotation;
layout(location = 2) in vec4 a_position; // w, and that of the normal: along a twig, and out from it
layout(location = 3) in vec4 a_normal;
layout(location = 4) in vec4 a_color; // the square root of the colour; alpha: how open to the sky
uniform vec4 u_place;
uniform mat4 u_map;
uniform vec4 u_form;  // a sprite's radius, height and taper; w: a cascade's texel
uniform vec4 u_color; // a sprite's colour; w: how much plants of this shape differ in hue
out vec3 v_position, v_normal;
out vec4 v_color;
out vec2 v_needle;

vec3 turn(vec3 v) { return v + 2.0 * cross(a_rotation.xyz, cross(a_rotation.xyz, v) + a_rotation.w * v); }

void main() {
    uvec2 bits = floatBitsToUint(a_place.xz);
    uint hash = (bits.x ^ (bits.x >> 13) ^ (bits.y * 0x9E3779B1u)) * 0x85EBCA6Bu;
    hash = (hash ^ (hash >> 15)) * 0xC2B2AE35u;
    vec3 chance = vec3(uvec3(hash >> 24, hash >> 16, hash >> 8) & 255u) / 255.0;
    vec3 tint = (0.86 + 0.28 * chance.x) * (1.0 + (chance.y - 0.5) * u_color.w * vec3(1.0, 0.3, -0.3));
    vec3 foot = a_place.xyz + u_place.xyz - frame.drift.xyz;
#ifdef SPRITE
    v_position = foot + turn(vec3(0.0, 0.5 * u_form.y * a_place.w, 0.0));
#ifdef CASTER
    float pixel = u_form.w, tilt = frame.sun.y;
#else
    float pixel = max(dot(v_position, frame.forward.xyz), NEAR) * frame.forward.w;
    float tilt = abs(normalize(v_position).y);
#endif
    vec2 size = vec2(2.0 * u_form.x, max(u_form.y * sqrt(1.0 - tilt * tilt), 2.0 * u_form.x * tilt));
    size *= a_place.w / pixel;
    float side = max(size.x, size.y);
    gl_PointSize = max(side, 1.0);
    v_normal = vec3(size / side, side < 2.5 ? -1.0 : u_form.z * (1.0 - tilt * tilt * tilt));
    v_color = vec4(u_color.rgb * tint, 0.8);
    v_needle = vec2(0.0);
    // Too small to have an outline, it is drawn as often as it would have covered the square.
    bool dropped = side < 2.5 && chance.z * gl_PointSize * gl_PointSize > 0.6 * size.x * size.y;
#else
    v_position = foot + turn(a_position.xyz) * a_place.w;
    v_normal = turn(a_normal.xyz);
    v_needle = vec2(a_position.w, a_normal.w);
    v_color = vec4(a_color.rgb * tint, a_color.a);
    bool dropped = false;
#endif
#ifdef CASTER
    gl_Position = u_map * vec4(v_position, 1.0);
#else
    gl_Position = project(v_position);
#endif
    if (dropped || cut_away(foot)) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
#else
in vec3 v_position, v_normal;
in vec4 v_color;
in vec2 v_needle;
#ifndef CASTER
layout(location = 0) out vec4 o_normal;
layout(location = 1) out vec4 o_materials;
layout(location = 2) out vec4 o_weights;
#endif

void main() {
    vec3 normal = v_normal;
    vec4 color = v_color;
#ifdef SPRITE
    vec2 s = vec2(2.0, -2.0) * (gl_PointCoord - 0.5) / v_normal.xy;
    float width = mix(sqrt(unit(1.0 - s.y * s.y)), 0.55 - 0.55 * s.y, v_normal.z);
    if (v_normal.z >= 0.0 && (abs(s.x) > width || abs(s.y) > 1.0)) discard;
    float across = v_normal.z < 0.0 ? 0.0 : s.x / max(width, 0.01);
    normal = across * frame.right.xyz + vec3(0.0, 0.7, 0.0) -
             0.8 * sqrt(1.01 - across * across) * normalize(v_position);
    color.a *= 0.85 + 0.25 * clamp(s.y, -1.0, 1.0);
#elif !defined(CASTER)
    // Twigs are combed into needles, once those are wider than a pixel.
    float combed = 1.0 - smoothstep(0.25, 0.6, fwidth(v_needle.x));
    float between = abs(2.0 * fract(v_needle.x) - 1.0) * combed * step(0.001, v_needle.y);
    if (between > 1.0 - 0.9 * sqrt(max(v_needle.y - 0.08, 0.0))) discard;
    color.a *= 1.0 - 0.4 * between;
#endif
#ifndef CASTER
    o_normal = vec4(normalize(normal) * 0.5 + 0.5, PLANT);
    o_materials = color;
    o_weights = vec4(0.0);
    gl_FragDepth = depth_of(dot(v_position, frame.forward.xyz));
#endif
}
#endif
