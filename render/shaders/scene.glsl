// Reads the surface buffers and the cascades, and knows the light.
#ifdef FRAGMENT
uniform sampler2D u_depth, u_normal, u_openness;
uniform sampler2DArrayShadow u_sun;
uniform sampler2DArray u_patterns;

const vec3 SUNLIGHT = vec3(2.5, 2.25, 1.8);
const vec3 SKYLIGHT = vec3(0.4, 0.52, 0.68);
const vec3 BOUNCE = vec3(0.24, 0.22, 0.17);
const vec3 HORIZON = vec3(0.72, 0.96, 1.26);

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

// The finest cascade that holds p.
int cascade_of(vec3 p, mat4 map0, mat4 map1, mat4 map2, vec4 texel) {
    vec4 q = vec4(p, 1.0);
    vec3 a = abs((map0 * q).xyz), b = abs((map1 * q).xyz), c = abs((map2 * q).xyz);
    if (texel.x > 0.0 && max(max(a.x, a.y), a.z) < 0.99) return 0;
    if (texel.y > 0.0 && max(max(b.x, b.y), b.z) < 0.99) return 1;
    if (texel.z > 0.0 && max(max(c.x, c.y), c.z) < 0.99) return 2;
    return 3;
}

// Selects without indexing, which software rendering does lane by lane.
mat4 pick(int i, mat4 a, mat4 b, mat4 c, mat4 d) { return i == 0 ? a : i == 1 ? b : i == 2 ? c : d; }
float pick(int i, vec4 v) { return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w; }

float sunshine(vec3 p, vec3 normal) {
    int i = cascade_of(p, frame.sun_maps[0], frame.sun_maps[1], frame.sun_maps[2], frame.sun_texel);
    mat4 map = pick(i, frame.sun_maps[0], frame.sun_maps[1], frame.sun_maps[2], frame.sun_maps[3]);
    float texel = pick(i, frame.sun_texel);
    vec3 lifted = p + normal * (2.2 * texel + 0.04) + frame.sun.xyz * texel;
    vec3 q = (map * vec4(lifted, 1.0)).xyz * 0.5 + 0.5;
#if QUALITY == 0
    return texture(u_sun, vec4(q.xy, float(i), q.z));
#else
    vec2 d = vec2(1.0, 0.4) / float(textureSize(u_sun, 0).x);
    return 0.25 * (texture(u_sun, vec4(q.xy + d, float(i), q.z)) +
                   texture(u_sun, vec4(q.xy - d, float(i), q.z)) +
                   texture(u_sun, vec4(q.xy + vec2(-d.y, d.x), float(i), q.z)) +
                   texture(u_sun, vec4(q.xy + vec2(d.y, -d.x), float(i), q.z)));
#endif
}

// The openness buffers hold the sky's share, the cover overhead, and depth in two bytes.
vec2 split_depth(float depth) { return vec2(floor(depth * 255.0) / 255.0, fract(depth * 255.0)); }
float likeness(vec4 stored, float depth) {
    float apart = (stored.z + stored.w / 255.0 - depth) * 400.0;
    return 1.0 / (1.0 + apart * apart * apart * apart) + 1.0e-6;
}

vec2 openness_at(vec2 pixel, float ahead) {
    vec2 at = pixel / float(COARSE) - 0.5;
#if QUALITY == 0
    return textureLod(u_openness, (at + 0.5) / vec2(textureSize(u_openness, 0)), 0.0).xy;
#else
    ivec2 first = ivec2(floor(at)), last = textureSize(u_openness, 0) - 1;
    vec2 f = fract(at);
    float depth = depth_of(ahead);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec4 stored = texelFetch(u_openness, clamp(first + corner, ivec2(0), last), 0);
        vec2 share = mix(1.0 - f, f, vec2(corner)) + 0.01;
        sum += vec3(stored.xy, 1.0) * share.x * share.y * likeness(stored, depth);
    }
    return sum.xy / sum.z;
#endif
}

vec3 horizon(vec3 direction) {
    float toward = unit(dot(direction, frame.sun.xyz));
    toward *= toward;
    return HORIZON + vec3(0.55, 0.36, 0.10) * toward * toward;
}

vec3 sky(vec3 direction) {
    float rise = 1.0 - exp2(-6.5 * max(direction.y, 0.0));
    vec3 color = mix(horizon(direction), vec3(0.05, 0.29, 0.84), rise);
    // Below the horizon lies a plain backdrop for the map to stand against.
    return mix(color, vec3(0.17, 0.22, 0.30), 1.0 - exp2(2.6 * min(direction.y, 0.0)));
}

vec3 lamplight(vec3 p, vec3 normal, vec2 openness) {
    // It sits above the eye and to one side, or it would show no relief; more so the further it
    // has to reach, so that the hollows of a section are shaded like hollows.
    float range = length(p), apart = mix(1.0, 3.5, unit(frame.style.z / 30.0 - 0.3));
    vec3 from = (frame.up.xyz * 0.22 - frame.right.xyz * 0.16) * range * apart;
    // Light off the other walls reaches even what faces away.
    float facing = 0.1 + unit(dot(normal, normalize(from - p)) * 0.7 + 0.2);
    float beam = mix(0.45, 1.0, smoothstep(0.72, 0.98, dot(p, frame.forward.xyz) / range));
    float fall = range / frame.style.z;
    float dark = openness.y * mix(1.0, 0.3, smoothstep(0.0, 0.35, openness.x));
    return vec3(2.15, 1.9, 1.55) * (frame.sun.w * dark * beam * facing / (1.0 + fall * sqrt(fall)));
}

vec3 ambient(vec3 normal, vec2 openness) {
    vec3 outdoors = mix(BOUNCE, SKYLIGHT, normal.y * 0.4 + 0.6);
    // What reaches in under a roof has mostly come off sunlit ground.
    vec3 indoors = vec3(0.56, 0.58, 0.6) * (0.85 + 0.25 * normal.y) * pow(openness.x, 0.7);
    outdoors = outdoors * openness.x + 1.3 * BOUNCE * (1.0 - openness.x) * unit(3.0 * openness.x);
    return mix(outdoors, indoors, openness.y) + vec3(0.012, 0.013, 0.016);
}

vec3 through_air(vec3 color, vec3 p, vec2 openness) {
    float range = length(p);
    float thin = exp2(-unit((0.75 * p.y - frame.air.z) * frame.air.w) * 1.5);
    float depth = max(range - frame.air.y, 0.0) * frame.air.x * thin * (1.0 - openness.y);
    return mix(horizon(p / range), color, exp2(-depth * vec3(0.72, 0.95, 1.35)));
}

// From light to the bytes of an sRGB display.
vec3 develop(vec3 light) {
    // As on film, bright colours pale a little, which keeps sunlit grass from glaring.
    float grey = dot(light, vec3(0.3, 0.55, 0.15));
    light = 0.86 * mix(light, vec3(grey), 0.16 * unit(4.0 * grey));
    vec3 toe = light * (light + 0.02) / (light + 0.05);
    vec3 shown = toe * inversesqrt(1.0 + 0.9 * toe * toe);
    return mix(12.92 * shown, 1.055 * pow(shown, vec3(1.0 / 2.4)) - 0.055, step(0.0031, shown));
}
#endif
