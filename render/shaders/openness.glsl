// How much sky each spot sees, judged from the heights of the topmost ground around it. This
// shades valleys, and makes caves dark. Each pixel of a 4x4 block looks in other directions, and
// the SMOOTH pass averages the block.
#ifdef FRAGMENT
out vec4 o_color;

#ifdef SMOOTH
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(u_openness, 0) - 1;
    vec4 own = texelFetch(u_openness, pixel, 0);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 16; i++) {
        ivec2 other = clamp(pixel + ivec2(i & 3, i >> 2) - 2, ivec2(0), last);
        vec4 stored = texelFetch(u_openness, other, 0);
        sum += vec3(stored.xy, 1.0) * likeness(stored, own.z + own.w / 255.0);
    }
    o_color = vec4(sum.xy / sum.z, own.zw);
}
#else
uniform sampler2DArray u_roof;
const int TAPS = QUALITY == 0 ? 4 : QUALITY == 1 ? 6 : 8;

mat4 map;
float cascade, texel;

// How far the topmost ground lies above p.
float roof_over(vec3 p) {
    vec3 q = (map * vec4(p, 1.0)).xyz * 0.5 + 0.5;
    float top = textureLod(u_roof, vec3(q.xy, cascade), 0.0).r;
    return top >= 1.0 ? -1.0e4 : (top - q.z) * 2.0 / map[1].z;
}

vec3 next_heading(vec3 heading) {
    return vec3(-0.7374 * heading.x - 0.6755 * heading.z, 0.0, 0.6755 * heading.x - 0.7374 * heading.z);
}

// In the open: how low the horizon is.
float open_air(vec3 p, vec3 normal, vec3 heading, float shift, float reach) {
    float open = 0.0;
    for (int tap = 0; tap < TAPS; tap++) {
        float share = (float(tap) + shift) / float(TAPS);
        float range = reach * (0.03 + 0.97 * share * share) + texel;
        heading = next_heading(heading);
        vec3 step_out = heading + normal * max(-dot(heading, normal), 0.0);
        open += 1.0 - unit(1.3 * roof_over(p + step_out * range) / range);
    }
    return open / float(TAPS);
}

// Under a roof: how many headings lead out. Low ground nearby is not enough, as a wall may lie
// between. At a true opening the topmost ground drops at once from the lip to the floor.
float ways_out(vec3 p, vec3 normal, vec3 heading, float shift, float overhead, int taps) {
    float open = 0.0;
    for (int tap = 0; tap < taps; tap++) {
        float range = (14.0 + 4.0 * texel) * (0.1 + 0.9 * (float(tap) + shift) / float(TAPS));
        heading = next_heading(heading);
        float level = min(0.5 * overhead, 0.4 + 0.3 * range);
        vec2 inside = vec2(0.0, overhead), outside = vec2(range, roof_over(p + heading * range));
        bool is_low = outside.y < level;
        for (int halving = 0; halving < 4; halving++) {
            float middle = 0.5 * (inside.x + outside.x);
            vec2 found = vec2(middle, roof_over(p + heading * middle));
            inside = found.y < level ? inside : found;
            outside = found.y < level ? found : outside;
        }
        float drop = inside.y - outside.y - 1.6 * (outside.x - inside.x + texel);
        open += is_low ? unit(drop - 0.3) * (1.0 + 0.6 * dot(heading, normal)) : 0.0;
    }
    return open / float(TAPS);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    ivec2 fine = min(pixel * COARSE + COARSE / 2, ivec2(frame.viewport.xy) - 1);
    Spot spot = spot_at(fine);
    vec3 p = ray_through(vec2(fine) + 0.5) * spot.ahead, normal = spot.normal;
    int i = cascade_of(p, frame.roof_maps[0], frame.roof_maps[1], frame.roof_maps[2], frame.roof_texel);
    map = pick(i, frame.roof_maps[0], frame.roof_maps[1], frame.roof_maps[2], frame.roof_maps[3]);
    texel = pick(i, frame.roof_texel);
    cascade = float(i);
    p += normal * (1.5 * texel + 0.1);

    int order = ((pixel.x & 3) * 4 + (pixel.y & 3) * 7) & 15;
    float turn = (float(order) + 0.5) / 16.0, shift = (float((order * 7) & 15) + 0.5) / 16.0;
    vec3 heading = vec3(cos(6.2832 * turn), 0.0, sin(6.2832 * turn));
    // A second look to one side softens the line where a roof ends.
    vec3 aside = heading * (0.3 + 1.2 * shift);
    aside += normal * max(0.5 - dot(aside, normal), 0.0);
    float overhead = roof_over(p), beside = roof_over(p + aside);
    float cover = 0.5 * (unit((overhead - 2.0 * texel) * 4.0) + unit((beside - 2.0 * texel) * 4.0));
    if (spot.ahead >= FAR) cover = 0.0;

    float outdoors = open_air(p, normal, heading, shift, max(14.0, 0.07 * spot.ahead));
    float indoors = ways_out(p, normal, heading, shift, max(overhead, beside), cover > 0.0 ? TAPS : 0);
    o_color = vec4(spot.ahead < FAR ? mix(outdoors, indoors, cover) : 1.0, cover, split_depth(depth_of(spot.ahead)));
}
#endif
#endif
