// Lines and dots of a width in pixels: one instanced quad each.
#ifdef VERTEX
layout(location = 0) in vec4 a_from; // w: width
layout(location = 1) in vec4 a_to;   // w: alpha where hidden
layout(location = 2) in vec4 a_color;
flat out vec4 v_ends, v_style, v_color;

void main() {
    vec4 a = project(a_from.xyz), b = project(a_to.xyz);
    v_ends = (vec4(a.xy / a.w, b.xy / b.w) * 0.5 + 0.5) * frame.viewport.xyxy;
    v_style = vec4(0.5 * a_from.w * frame.viewport.z, a_to.w, 1.0 / a.w, 1.0 / b.w);
    v_color = a_color;
    vec2 along = v_ends.zw - v_ends.xy;
    along = (dot(along, along) > 1.0e-6 ? normalize(along) : vec2(1.0, 0.0)) * (v_style.x + 1.0);
    vec2 corner = (gl_VertexID < 2 ? v_ends.xy - along : v_ends.zw + along) +
                  vec2(-along.y, along.x) * ((gl_VertexID & 1) == 0 ? 1.0 : -1.0);
    gl_Position = vec4(2.0 * corner / frame.viewport.xy - 1.0, 0.0, 1.0);
}
#else
flat in vec4 v_ends, v_style, v_color;
out vec4 o_color;

void main() {
    vec2 along = v_ends.zw - v_ends.xy, offset = gl_FragCoord.xy - v_ends.xy;
    float share = unit(dot(offset, along) / max(dot(along, along), 1.0e-6));
    float alpha = v_color.a * unit(v_style.x + 0.5 - length(offset - along * share));
    // The slack lets a line that lies on the ground show in its whole width.
    float slack = 1.005 + 4.0 * frame.forward.w * (v_style.x + 1.0);
    if (1.0 / mix(v_style.z, v_style.w, share) > spot_at(ivec2(gl_FragCoord.xy)).ahead * slack) alpha *= v_style.y;
    o_color = vec4(v_color.rgb, 1.0) * alpha;
}
#endif
