// Water, over a copy of the lit picture. With MURK it is the view of an eye that is under water,
// on which the surfaces are then drawn from below.
#if defined(VERTEX) && !defined(MURK)
layout(location = 0) in vec4 a_position; // w: depth
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec3 a_velocity;
uniform vec4 u_place;
out vec4 v_position;
out vec3 v_normal, v_velocity;
invariant gl_Position;

void main() {
    v_position = vec4(a_position.xyz + (u_place.xyz - frame.drift.xyz), a_position.w);
    v_normal = a_normal;
    v_velocity = a_velocity;
    gl_Position = project(v_position.xyz);
}
#endif

#ifdef FRAGMENT
uniform sampler2D u_picture;
out vec4 o_color;

const vec3 ABSORBED = vec3(0.5, 0.17, 0.14); // Halvings a metre.
const vec3 SHALLOWS = vec3(0.014, 0.066, 0.07), DEEPS = vec3(0.005, 0.028, 0.048);

vec3 picture_at(vec2 pixel) { return undevelop(textureLod(u_picture, pixel / frame.viewport.xy, 0.0).rgb); }

// The light that falls on water, and that its body scatters back.
vec3 light_on(vec3 p, vec4 openness, float sunny) {
    return frame.sunlight.rgb * sunny * (0.2 + 0.8 * frame.sun.y) + ambient(vec3(0.0, 1.0, 0.0), openness) +
           0.8 * lamplight(p, openness);
}

// What is left of `color`, which lies at p, for an eye under water.
vec3 through_water(vec3 color, vec3 p, vec4 openness) {
    float range = min(length(p), 200.0), rise = normalize(p).y;
    vec3 light = light_on(normalize(p) * min(range, 8.0), vec4(1.0 - openness.y, openness.yzw), 1.0 - openness.y);
    vec3 murk = 2.2 * SHALLOWS * light * exp2(1.2 * rise - 0.25 * ABSORBED * min(frame.horizon.w, 20.0));
    return mix(murk, color, exp2(-range * (0.35 * ABSORBED + 0.04)));
}

// The slope of ripples at a place in metres.
vec2 ripples(vec2 at, float size, float footprint) {
    return macro_at(at / size, 2.0, footprint / size).xy * vec2(1.0, -1.0);
}

// The net of light that ripples throw on a shallow bed, around 1.
float caustics(vec3 bed, float depth, float footprint) {
#if QUALITY == 0
    return 1.0;
#else
    vec2 at = bed.xz + frame.wrapped.xz, drift = vec2(1.0, 0.5) * frame.viewport.w / 16.0;
    float lines = abs(ripples(at + drift, 16.0, footprint + 0.06).x + ripples(at.yx - drift, 16.0, footprint + 0.06).y);
    return 1.0 + (exp2(-24.0 * lines) - 0.3) * unit(3.0 * depth) * exp2(-0.3 * depth - 12.0 * footprint);
#endif
}

#ifdef MURK
void main() {
    Spot spot = spot_at(ivec2(gl_FragCoord.xy));
    vec3 p = ray_through(gl_FragCoord.xy) * spot.ahead;
    vec4 bounce;
    vec4 openness = openness_at(gl_FragCoord.xy, spot.ahead, bounce);
    float depth = clamp(frame.horizon.w - p.y, 0.0, 40.0) * (1.0 - openness.y);
    vec3 color = picture_at(gl_FragCoord.xy) * exp2(-0.5 * ABSORBED * depth) * caustics(p, depth, length(p) * frame.forward.w);
    o_color = vec4(develop(through_water(color, p, openness)), 1.0);
}
#else
in vec4 v_position;
in vec3 v_normal, v_velocity;

// The slope of the surface, and a pattern for foam around 0. Two copies ride on the flow, and each
// fades out before it is put back (Vlachos, "Water flow in Portal 2").
vec3 surface_at(vec3 p, float footprint) {
    // The height shears the map, so that a fall has a pattern too.
    vec3 place = p + frame.wrapped.xyz;
    vec2 at = place.xz + place.y, flow = v_velocity.xz + v_velocity.y;
    float time = frame.viewport.w, speed = length(v_velocity);
    vec2 swell = ripples(at + vec2(-0.25, 0.125) * time, 128.0, footprint);
#if QUALITY == 0
    return vec3(ripples(at + vec2(0.0625, 0.125) * time, 16.0, footprint) + 0.7 * swell, 0.0);
#else
    float phase = fract(0.5 * time + 0.25), fade = abs(2.0 * phase - 1.0);
    vec2 first = at - flow * (2.0 * phase - 1.0), second = at - flow * (2.0 * fract(phase + 0.5) - 1.0) + 3.7;
    vec2 wind = vec2(0.0625, 0.125) * time;
    vec2 slope = mix(ripples(first + wind, 16.0, footprint), ripples(second + wind, 16.0, footprint), fade);
    // Noise that is smeared along the flow shows its direction in a still picture too.
    vec2 along = flow * (0.1 / (speed + 0.2));
    float streaks = 0.0;
    for (int i = 0; i < 8; i++)
        streaks += macro_at(((i < 4 ? first : second) + along * float(i & 3)) / 4.0, 0.0, footprint / 6.0 + 0.004).y * (i < 4 ? 1.0 - fade : fade);
    return vec3(slope * (1.0 + min(1.5 * speed, 2.0)) + 0.7 * swell, streaks);
#endif
}

// Follows a mirrored ray through the depths of the picture, in growing steps. Alpha is 0 if it
// meets nothing there. Under a roof, a ray that passes out of sight has met that roof.
vec4 mirror_image(vec3 p, vec3 direction, bool roofed) {
    vec4 found = vec4(0.0);
#if QUALITY > 0
    const int STEPS = QUALITY == 1 ? 26 : 52;
    float near = 0.0, far = 0.004 * length(p) + 0.03, growth = QUALITY == 1 ? 1.55 : 1.22;
    int halvings = 0;
    for (int i = 0; i < STEPS && halvings < 5; i++) {
        float range = halvings > 0 ? 0.5 * (near + far) : far;
        vec4 seen = project(p + direction * range);
        vec2 at = seen.xy / seen.w;
        if (seen.w < NEAR || at != clamp(at, -1.0, 1.0)) break;
        vec2 pixel = min((0.5 + 0.5 * at) * frame.viewport.xy, frame.viewport.xy - 0.5);
        float behind = seen.w - ahead_of(texelFetch(u_depth, ivec2(pixel), 0).r);
        // What stands far in front of the ray is not on it.
        if (behind > 0.0 && (halvings > 0 || behind < 0.7 * range + 0.3)) {
            far = range;
            found = vec4(pixel, 0.0, unit(12.0 * (1.0 - abs(at.y))));
            halvings++;
        } else if (behind > 0.0 && roofed) {
            break;
        } else {
            near = range;
            if (halvings > 0) halvings++;
            else far *= growth;
        }
    }
    found.rgb = picture_at(found.xy);
#endif
    return found;
}

// The pixel whose light the ripples bend into this one.
vec2 refracted(vec2 slope, float ahead, float depth) {
#if QUALITY == 0
    return gl_FragCoord.xy;
#else
    vec2 shift = clamp(slope * (0.3 * min(depth, 2.0) / (ahead * frame.forward.w)), -0.03 * frame.viewport.y, 0.03 * frame.viewport.y);
    vec2 pixel = clamp(gl_FragCoord.xy + shift, vec2(0.5), frame.viewport.xy - 0.5);
    return spot_at(ivec2(pixel)).ahead > ahead ? pixel : gl_FragCoord.xy;
#endif
}

// From below, the air shows through a round window, and beyond it the surface is a mirror.
vec3 from_below(vec3 p, vec3 view, vec3 normal, vec3 air, vec4 image, vec4 openness) {
    float window = smoothstep(0.56, 0.72, -dot(normal, view));
    vec3 mirrored = reflect(view, normal);
    vec3 deeps = through_water(vec3(0.0), 200.0 * vec3(mirrored.x, mirrored.y + 6.0 * dot(normal.xz, view.xz) + 0.5, mirrored.z), openness);
    return through_water(mix(mix(deeps, image.rgb * vec3(0.25, 0.6, 0.65), 0.35 * image.a), air, window), p, openness);
}

void main() {
    vec3 p = v_position.xyz;
    float ahead = dot(p, frame.forward.xyz), range = length(p);
    gl_FragDepth = depth_of(ahead);
    vec3 view = p / range, level = normalize(v_normal);
    if (dot(level, view) > 0.0) level = -level;
    float slant = max(-dot(level, view), 0.02), footprint = range * frame.forward.w * inversesqrt(slant);

    // The ground behind says exactly where the shore is, however coarse the water's mesh. But coarse
    // ground may rise through a stream, so from afar its own depth counts. Not so for still water,
    // which runs on under its banks.
    Spot bed = spot_at(ivec2(gl_FragCoord.xy));
    float behind = (bed.ahead - ahead) * range / ahead, own_depth = max(v_position.w, 0.0);
    float cell = bed.kind < 0.2 ? cell_at(ivec2(gl_FragCoord.xy)) : 0.0, afar = smoothstep(0.5, 2.0, cell);
    float trusted = v_velocity == vec3(0.0) ? 0.0 : afar;
    if (cut_away(p) || -behind * max(slant, 0.2) >= 0.7 * cell * trusted) discard;
    float depth = mix(clamp(behind * slant, 0.0, mix(own_depth * 2.0 + 0.05, own_depth, afar)), own_depth, trusted);
    float way = mix(clamp(behind, 0.0, depth * 3.0), depth * 3.0, afar);

    vec4 bounce;
    vec4 openness = openness_at(gl_FragCoord.xy, bed.ahead, bounce);
    vec3 surface = surface_at(p, footprint);
    // Wind roughens open water in patches, which still show where the ripples are too small to.
    float gust = macro_at((p.xz + frame.wrapped.xz) / 1024.0, 0.0, footprint / 1024.0).x * (1.0 - openness.y);
    float rough = mix(0.15 + 0.45 * gust, 0.07, openness.y) * (0.25 + 0.75 * unit(2.5 * slant));
    vec3 normal = normalize(level + vec3(surface.x, 0.0, surface.y) * rough), mirrored = reflect(view, normal);
    mirrored += level * max(0.01 - dot(mirrored, level), 0.0);
    vec4 image = mirror_image(p, mirrored, openness.y > 0.5);
    vec3 through = picture_at(refracted(surface.xy, ahead, depth));

    // The bed, as far as the water lets it show. A cut side is lit through.
    float sunny = sunshine(p, level) * cloud_shadow(p);
    vec3 light = light_on(p, openness, sunny + 0.6 * bounce.w * openness.y) * (1.9 - 0.9 * abs(level.y));
    vec3 haze = through_air(vec3(0.0), p, openness.y), clear = through_air(vec3(1.0), p, openness.y) - haze;
    vec3 color = max(through - haze, 0.0) * mix(1.0, caustics(p + view * way, depth, footprint), sunny);
    float murk = 1.0 - exp2(-(0.22 + 0.5 * afar) * way - 0.25 * unit(3.0 * depth) - 0.8 * (1.0 - abs(level.y)));
    vec3 body = mix(SHALLOWS, DEEPS, 1.0 - exp2(-0.2 * depth)) * light * clear;
    color = mix(color * exp2(-ABSORBED * (way + depth)), body, murk) + haze;

    // What it mirrors: the shore, or else the sky, or under a roof lamplit rock.
    vec3 above = sky(vec3(mirrored.x, abs(mirrored.y), mirrored.z), 0.0);
    vec3 roof = above * 0.3 * openness.x + lamplight(p, openness) * 0.15 * exp2(3.0 * dot(surface.xy, view.xz));
    above = mix(mix(above, roof, openness.y) * clear + haze, image.rgb, image.a);
    // A film of water follows the bumps of its bed, and mirrors little.
    color = mix(color, above, (0.025 + 0.8 * pow(1.0 - unit(-dot(normal, view)), 4.0)) * unit(0.3 + 10.0 * depth));
    float sharp = 1.0 / (1.0 + 2.0 * footprint);
    color += frame.sunlight.rgb * clear * sunny * (0.3 + 3.0 * sharp) * exp2((200.0 + 2000.0 * sharp) * (dot(mirrored, frame.sun.xyz) - 1.0));

    // Foam, where it runs fast.
    float churn = smoothstep(0.2, 4.5, length(v_velocity));
    float foam = smoothstep(0.0, 0.7, surface.z + 0.8 * churn - 0.15) * unit(12.0 * churn);
    color = mix(color, 0.6 * light * clear + haze, 0.8 * foam);

    color = mix(through, color, smoothstep(0.0, 0.02 + 0.03 * afar, depth));
    if (frame.horizon.w > 0.0) color = from_below(p, view, normalize(level + 0.4 * vec3(surface.x, 0.0, surface.y)), through, image, openness);
    o_color = vec4(develop(color), 1.0);
}
#endif
#endif
