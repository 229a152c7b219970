// The materials of a section's face, from the charts that cut_face.c makes.
#ifdef FRAGMENT
uniform sampler2D u_charts;

// Two materials, and the share of the second.
vec3 cut_materials(vec3 behind) {
    if (frame.layering.x < 0.5) return vec3(frame.style.x, 0.0, 0.0);
    float closing = dot(frame.section.xyz, behind);
    vec4 p = vec4(frame.section.w > 0.0 && closing < 0.0 ? behind * (-frame.section.w / closing) : behind, 1.0);
    float last = float(CHART) - 1.001;
    vec2 fine = vec2(dot(frame.charts[0], p), dot(frame.charts[1], p));
    vec2 whole = clamp(vec2(dot(frame.charts[2], p), dot(frame.charts[3], p)), 0.0, last);
    vec2 at = fine == clamp(fine, 0.0, last) ? fine : whole + vec2(0.0, float(CHART));

    vec4 a = texelFetch(u_charts, ivec2(at), 0), b = texelFetch(u_charts, ivec2(at) + ivec2(1, 0), 0);
    vec4 c = texelFetch(u_charts, ivec2(at) + ivec2(0, 1), 0), d = texelFetch(u_charts, ivec2(at) + 1, 0);
    vec2 f = fract(at);
    vec4 shares = vec4(1.0 - f.x, f.x, 1.0 - f.x, f.x) * vec4(1.0 - f.y, 1.0 - f.y, f.y, f.y);
    float depth = dot(shares, vec4(a.x, b.x, c.x, d.x)), natural = 0.0;
    for (int i = 0; i < int(frame.layering.x); i++)
        if (depth >= frame.strata[i].x) natural = frame.strata[i].y;
    float paint = max(max(a.y, b.y), max(c.y, d.y));
    if (depth < frame.layering.y && paint > 0.0) natural = paint;
    if (p.y < frame.layering.z) natural = frame.layering.w;

    // Where two named materials meet, the lower id stands in for the natural one.
    float most = max(max(a.z, b.z), max(c.z, d.z)), least = min(min(a.z, b.z), min(c.z, d.z));
    if (most == 0.0) return vec3(natural, 0.0, 0.0);
    return vec3(least > 0.0 ? least : natural, most, dot(shares, vec4(equal(vec4(a.w, b.w, c.w, d.w), vec4(most)))));
}
#endif
