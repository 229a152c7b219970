// Reads the surface buffers, the cascades and the openness.
#ifdef FRAGMENT
uniform sampler2D u_depth, u_normal, u_materials, u_weights, u_openness, u_occlusion, u_bounce;
uniform sampler2DArrayShadow u_sun;

struct Spot {
    vec3 normal;
    float kind;
    float ahead; // FAR for the sky
};

Spot spot_at(ivec2 pixel) {
    float depth = texelFetch(u_depth, pixel, 0).r;
    vec4 stored = texelFetch(u_normal, pixel, 0);
    Spot spot = Spot(normalize(stored.xyz - 0.4999), stored.w, ahead_of(depth));
    if (depth >= 1.0) return Spot(vec3(0.0, 1.0, 0.0), SURFACE, FAR);
    // The inside of the ground is in view, so this ray crossed the section within it.
    if (spot.kind > 0.9) {
        float closing = dot(frame.section.xyz, ray_through(vec2(pixel) + 0.5));
        if (frame.section.w > 0.0 && closing < 0.0) spot.ahead = -frame.section.w / closing;
    }
    return spot;
}

// The width of a cell of the ground's mesh at a pixel, or 0 beyond the rim.
float cell_at(ivec2 pixel) {
    float level = texelFetch(u_weights, pixel, 0).w * 255.0;
    return level < MADE_UP - 0.5 ? frame.zenith.w * exp2(level) : 0.0;
}

// The finest cascade that holds p. Low quality never uses the first.
int cascade_of(vec3 p, mat4 map0, mat4 map1, mat4 map2, vec4 texel) {
    vec4 q = vec4(p, 1.0);
    vec3 a = abs((map0 * q).xyz), b = abs((map1 * q).xyz), c = abs((map2 * q).xyz);
    if (QUALITY > 0 && texel.x > 0.0 && max(max(a.x, a.y), a.z) < 0.99) return 0;
    if (texel.y > 0.0 && max(max(b.x, b.y), b.z) < 0.99) return 1;
    if (texel.z > 0.0 && max(max(c.x, c.y), c.z) < 0.99) return 2;
    return 3;
}

// Selects without indexing, which software rendering does lane by lane.
mat4 pick(int i, mat4 a, mat4 b, mat4 c, mat4 d) { return QUALITY > 0 && i == 0 ? a : i == 1 ? b : i == 2 ? c : d; }
float pick(int i, vec4 v) { return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w; }

// Where p lies in the sun's maps: x, y, the map, and the depth.
vec4 in_sun_maps(vec3 p, vec3 normal) {
    int i = cascade_of(p, frame.sun_maps[0], frame.sun_maps[1], frame.sun_maps[2], frame.sun_texel);
    mat4 map = pick(i, frame.sun_maps[0], frame.sun_maps[1], frame.sun_maps[2], frame.sun_maps[3]);
    float texel = pick(i, frame.sun_texel);
    vec3 lifted = p + normal * (2.2 * texel + 0.04) + frame.sun.xyz * texel;
    vec3 q = (map * vec4(lifted, 1.0)).xyz * 0.5 + 0.5;
    // Nothing shades what lies beside the widest map.
    return vec4(q.xy, float(i), q.xy == clamp(q.xy, 0.0, 1.0) ? min(q.z, 1.0) : 0.0);
}

float sunshine(vec3 p, vec3 normal) {
    vec4 q = in_sun_maps(p, normal);
#if QUALITY == 0
    return texture(u_sun, q);
#else
    vec4 d = vec4(1.0, 0.4, 0.0, 0.0) / float(textureSize(u_sun, 0).x), e = vec4(-d.y, d.xzw);
    return 0.25 * (texture(u_sun, q + d) + texture(u_sun, q - d) + texture(u_sun, q + e) + texture(u_sun, q - e));
#endif
}

// The openness buffers hold the sky's share, the cover overhead, and depth in two bytes.
vec2 split_depth(float depth) { return vec2(floor(depth * 255.0) / 255.0, fract(depth * 255.0)); }
float likeness(vec4 stored, float depth) {
    float apart = (stored.z + stored.w / 255.0 - depth) * 400.0;
    return 1.0 / (1.0 + apart * apart * apart * apart) + 1.0e-6;
}

// Light that comes off sunlit ground in a cave: the sum of its directions, and its amount.
vec4 pack_bounce(vec4 bounce) { return vec4(0.5 + 0.5 * bounce.xyz / (bounce.w + 1.0e-6), sqrt(bounce.w)); }
vec4 unpack_bounce(vec4 stored) { return vec4(2.0 * stored.xyz - 1.0, 1.0) * (stored.w * stored.w); }

// The sky's share; the cover overhead; what nearby things leave open; the sunlit dust before it.
// `bounce` gets the mean direction of that light, and how strong it looks.
vec4 openness_at(vec2 pixel, float ahead, out vec4 bounce) {
    bounce = vec4(0.0);
    vec2 at = pixel / float(COARSE) - 0.5;
#if QUALITY == 0
    return vec4(textureLod(u_openness, (at + 0.5) / vec2(textureSize(u_openness, 0)), 0.0).xy, 1.0, 0.0);
#else
    ivec2 first = ivec2(floor(at)), last = textureSize(u_openness, 0) - 1;
    vec2 f = fract(at);
    float depth = depth_of(ahead), total = 0.0, adapted = 0.0;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1), texel = clamp(first + corner, ivec2(0), last);
        vec4 stored = texelFetch(u_openness, texel, 0);
        vec2 share = mix(1.0 - f, f, vec2(corner)) + 0.01;
        float weight = share.x * share.y * likeness(stored, depth);
        vec3 occlusion = texelFetch(u_occlusion, texel, 0).xyz;
        sum += vec4(stored.xy, occlusion.xy) * weight;
        adapted += occlusion.z * weight;
        bounce += unpack_bounce(texelFetch(u_bounce, texel, 0)) * weight;
        total += weight;
    }
    // In the dark a little counts for much more than it is.
    float gain = mix(0.3, 3.2, adapted / total);
    bounce = vec4(bounce.xyz / (bounce.w + 1.0e-9), gain * bounce.w / (0.14 * total + 1.7 * bounce.w));
    return sum / total;
#endif
}
#endif
