// A sparse grid of the view's depths, which the cascades are fitted to.
#ifdef FRAGMENT
out vec4 o_color;

void main() {
    Spot spot = spot_at(ivec2(gl_FragCoord.xy / float(PROBES) * frame.viewport.xy));
    o_color = vec4(split_depth(depth_of(spot.ahead)), 0.0, spot.ahead < FAR ? 1.0 : 0.0);
}
#endif
