// Lights the surface buffers, once a pixel. The ground, the PLANTS and the SKY each have a pass that
// only their own pixels reach, since software rendering runs both sides of every branch.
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

vec3 sky_with_sun(vec3 view) {
    float toward = dot(view, frame.sun.xyz);
    float disc = 0.5 * exp2(500.0 * (toward - 1.0)) + 12.0 * smoothstep(0.99990, 0.99996, toward);
    return sky(view, disc) * backdrop_light(view);
}

// What a rough dielectric mirrors of a light: GGX, with Kelemen's visibility and Schlick's Fresnel.
float sheen(Look look, vec3 view, vec3 toward) {
#if QUALITY == 0
    return 0.0;
#else
    vec3 between = normalize(toward - view);
    float alpha = max(look.roughness * look.roughness, 0.06), facing = unit(dot(look.normal, between));
    float spread = alpha / (facing * facing * (alpha * alpha - 1.0) + 1.0), slant = max(dot(toward, between), 0.35);
    float fresnel = 0.04 + 0.96 * pow(1.0 - min(slant, 0.999), 5.0);
    // The roughest ground, such as turf, is no surface at all, and mirrors next to nothing.
    return 0.25 * spread * spread * fresnel / (slant * slant) * unit(3.4 - 3.3 * look.roughness);
#endif
}

vec3 lit(ivec2 pixel, vec3 p, Spot spot, vec4 openness, vec4 bounce) {
    const bool is_plant = SHOWS == SHOWS_PLANT;
    bool is_face = !is_plant && spot.kind > 0.2;
    float range = length(p);
    vec3 view = p / range, sun = frame.sun.xyz;
    float squareness = max(abs(dot(spot.normal, view)), 0.02);
    float footprint = range * frame.forward.w * (QUALITY == 2 ? pow(squareness, -0.4) : inversesqrt(squareness));
    Land land = Land(spot.normal, vec3(1.0), 0.0);
    if (!is_face) land = land_at(pixel, p, spot.normal, footprint);
    Variation macro;
    Look look = ground_look(pixel, p, land.normal, land.tint, footprint, is_face, macro);

    // Bumps may not catch a sun that the surface itself faces away from.
    float direct = unit(dot(look.normal, sun)) * unit(dot(land.normal, sun) * 6.0 + 0.3);
    vec3 glow = vec3(0.0);
    float metal = 0.0, emitted = 0.0, leafy = 0.0;
    if (is_plant) {
        // Leaves are lit from either side, and glow against the sun.
        vec4 stored = texelFetch(u_materials, pixel, 0), finish = texelFetch(u_weights, pixel, 0);
        leafy = unit(10.0 * finish.x), metal = unit(1.0 - 2.0 * finish.z), emitted = stored.a;
        look = Look(stored.rgb * stored.rgb, spot.normal, max(finish.y, 0.55 * leafy), 1.0);
#if QUALITY > 0
        // The built-in grass takes the patches and the tint of the turf that it stands on.
        vec3 turf = exp2(vec3(0.8, 0.45, 0.35) * macro.patches + 0.45 * macro.mottle) * pow(land.tint, vec3(2.2));
        look.color *= mix(vec3(1.0), turf, unit(2.0 * finish.z - 1.0));
#endif
        // From afar the shadows among its leaves are too small for the maps.
        look.color *= 1.0 - 0.5 * finish.x * smoothstep(30.0, 600.0, range);
        // Light passes through leaves, so they occlude each other less than stones would.
        openness.z = mix(openness.z, 1.25, 0.35 * finish.x);
        float facing = dot(look.normal, sun), against = unit(dot(view, sun));
        direct = unit(mix(facing, 0.65 * facing + 0.35, finish.x));
        glow = finish.x * vec3(1.0, 1.0, 0.45) * (0.08 + 0.22 * unit(-facing) + 0.5 * against * against * against);
    }
    float sunny = sunshine(p, is_plant ? sun * 0.7 : spot.normal) * cloud_shadow(p);

    // Gullies are darker than ridges. The sky is brightest overhead, which keeps bumps in the shade
    // from going flat.
    float gully = exp2(-1.1 * land.hollow), open = openness.z * look.occlusion * gully;
    float relief = exp2(1.7 * (look.normal.y - spot.normal.y));
    vec3 sunlight = frame.sunlight.rgb * sunny * sqrt(look.occlusion * gully) * min(0.6 + 0.4 * openness.z, 1.0);
    sunlight *= 1.0 + 0.8 * bounce.w * openness.y; // A sunbeam dazzles an eye that is used to the dark.
    vec3 around = ambient(look.normal, openness) * open;

    // In the shade a crown still has what its sunlit leaves pass on.
    around += frame.sunlight.rgb * vec3(0.075, 0.085, 0.035) * (leafy * open * openness.x * (1.0 - openness.y));

    // Light off the other walls reaches even what faces away from the lamp.
    vec3 toward = toward_lamp(p), lamp = lamplight(p, openness) * open;
    float lamp_facing = unit(dot(look.normal, toward));
    vec3 light = sunlight * (direct + glow) + around * relief + lamp * (0.16 + 0.9 * lamp_facing);
    vec3 thrown = frame.sunlight.rgb * vec3(1.0, 0.88, 0.68) * (openness.y * open * bounce.w);
    float thrown_facing = unit(dot(look.normal, bounce.xyz));
    light += thrown * (0.2 - 0.13 * length(bounce.xyz) + thrown_facing);
    vec3 mirrored = sunlight * direct * sheen(look, view, sun) + lamp * lamp_facing * sheen(look, view, toward);
    mirrored += thrown * thrown_facing * sheen(look, view, normalize(bounce.xyz + 0.01));
    float grazing = 1.0 - unit(-dot(look.normal, view)), gloss = 1.0 - look.roughness;

    // Smooth metal scatters nothing, and mirrors lights and the sky in its own colour.
    mirrored *= mix(vec3(1.0), 12.0 * look.color, metal);
    light = mix(light, ambient(reflect(view, look.normal), openness) * open + 0.15 * light, metal * gloss);
    light = mix(light, vec3(2.5), emitted);
    mirrored += around * gloss * (0.04 + 0.5 * gloss * grazing * grazing * grazing * grazing);

    // A crown's normal is that of many leaves, and few of them catch the light.
    mirrored *= 1.0 - 0.88 * leafy;

    // A cut face is a drawing of what lies inside, so it stays readable whichever way it faces.
    if (is_face) {
        light = vec3(1.35, 1.3, 1.22) * (1.0 + 0.22 * dot(look.normal, sun)) * sqrt(look.occlusion);
        mirrored = vec3(0.0);
        openness.y = spot.kind > 0.9 ? 0.7 : 0.0; // A section has little haze before it.
    }
    vec3 color = look.color * light + mirrored;
#if QUALITY > 0
    // The damp air of a cave gives it depth.
    if (!is_face) color += vec3(0.012, 0.028, 0.046) * (openness.y * (1.0 - exp2(-0.04 * range)));
#endif
    // As on film, bright colours pale a little, which keeps sunlit grass from glaring.
    float grey = dot(color, vec3(0.3, 0.55, 0.15));
    return through_air(mix(color, vec3(grey), 0.06 + 0.1 * unit(4.0 * grey)), p, openness.y);
}

// The dust of a cave hangs in streaks, which fan out from the sun. Around 1.
float streaks(vec3 ray) {
    vec3 across = normalize(cross(frame.sun.xyz, vec3(1.0, 0.0, 0.01)));
    float turn = atan(dot(ray, across), dot(ray, cross(frame.sun.xyz, across)) + 1.0e-9);
    return 0.85 + 0.25 * sin(53.0 * turn + 1.3 * sin(31.0 * turn)) + 0.13 * sin(149.0 * turn + 2.0 * sin(67.0 * turn));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Spot spot = spot_at(pixel);
    vec3 ray = ray_through(gl_FragCoord.xy), p = ray * spot.ahead, color;
    vec4 bounce;
    vec4 openness = openness_at(gl_FragCoord.xy, spot.ahead, bounce);
    if (SHOWS != SHOWS_SKY) color = lit(pixel, p, spot, openness, bounce);
    else color = sky_with_sun(normalize(ray));
#if QUALITY > 0
    // Shafts of sunlight, which dust scatters mostly forwards.
    float toward = 0.5 + 0.5 * dot(normalize(ray), frame.sun.xyz);
    openness.w *= sqrt(mix(1.0, streaks(ray), openness.y));
    color += frame.sunlight.rgb * vec3(1.0, 0.93, 0.74) * (0.25 * openness.w * openness.w * (0.3 + 1.4 * toward * toward * toward));
#endif
    // Dither, or the sky and dark caves would show bands.
    color = develop(color) + (fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5) / 255.0;
#ifdef OVERLAYS
    if (SHOWS != SHOWS_SKY && cell_at(pixel) > 0.0) color = draw_overlays(color, pixel, p, spot);
    color = draw_sphere(color, normalize(ray), length(p));
#endif
    o_color = vec4(color, 1.0);
}
#endif
