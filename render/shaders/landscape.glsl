// What the landscape itself adds to the ground's meshes: its normals where they are too coarse for
// them, its hollows, and its tint. landscape.c makes the maps.
#ifdef FRAGMENT
uniform sampler2DArray u_landscape, u_heights;

struct Land {
    vec3 normal, tint;
    float hollow; // Below zero on a ridge.
};

Land land_at(ivec2 pixel, vec3 p, vec3 normal, float footprint) {
    Land land = Land(normal, vec3(1.0), 0.0);
#if QUALITY > 0 || defined(TINTED)
    // The fine map if it holds the place, else the wide one.
    vec2 at = p.xz * frame.land_maps[0].xy + frame.land_maps[0].zw;
    bool is_wide = frame.land.z > 1.5 && at != clamp(at, 0.01, 0.99);
    vec4 map = is_wide ? frame.land_maps[1] : frame.land_maps[0];
    at = p.xz * map.xy + map.zw;
    float cell = cell_at(pixel), layer = is_wide ? 1.0 : 0.0;
    if (frame.land.z < 0.5 || cell == 0.0 || at != clamp(at, 0.0, 0.99999)) return land;
    vec2 texel = 1.0 / (map.xy * frame.land.w);
    float spacing = max(texel.x, texel.y), lod = log2(footprint / spacing);

    // How far under the landscape the pixel lies, by the tangent plane of the nearest texel.
    vec4 relief = 2.0 * (textureLod(u_landscape, vec3(at, layer), lod) - HALF);
    vec3 own = vec3(relief.x, sqrt(max(1.0 - dot(relief.xy, relief.xy), 0.01)), relief.y);
    vec2 code = texelFetch(u_heights, ivec3(at * frame.land.w, layer), 0).xy;
    float under = frame.land.x + frame.land.y * dot(code, vec2(256.0, 1.0) / 257.0) - p.y -
                  dot(own.xz, (fract(at * frame.land.w) - 0.5) * texel) / own.y;
    float slack = 2.0 * cell + 0.3 * spacing;

    // What is dug or filled keeps its own normal.
    float is_on = 1.0 - smoothstep(0.0, slack, abs(under) - slack);
    is_on *= smoothstep(0.2, 0.5, dot(own, normal));
    land.normal = normalize(mix(normal, own, is_on * smoothstep(0.6, 1.8, cell / spacing)));
    land.hollow = relief.z * is_on;
#ifdef TINTED
    vec3 tint = textureLod(u_landscape, vec3(at, layer + frame.land.z), lod).rgb;
    land.tint = mix(land.tint, tint, unit(2.0 - 0.5 * (under - slack)));
#endif
#endif
    return land;
}
#endif
