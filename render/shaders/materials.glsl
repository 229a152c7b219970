// The unlit ground at a pixel. Keep it in step with assets/material/shade.c, which takes the same
// steps under the same names. Low quality leaves some of them out.
#ifdef FRAGMENT
uniform sampler2D u_table;
uniform sampler2DArray u_patterns, u_sets; // Built-in maps, and those of files. See bank.c.

struct Look {
    vec3 color, normal;
    float roughness, occlusion;
};

// A plane that maps are projected on: the directions of an image's rows and columns.
struct Plane {
    vec3 across, down;
};

// The two axes along which maps are projected, and the second's share (biplanar mapping).
struct Projection {
    Plane first, second;
    float share;
};

// One material at the pixel.
struct Texel {
    vec4 color;  // sRGB, and height
    vec3 tilt;   // what is added to the normal
    vec2 finish; // roughness, occlusion
};

// The macro pattern at the pixel, each value around 0.
struct Variation {
    float patches, mottle, bed, tone;
    vec3 tilt;
};

void order(inout vec2 a, inout vec2 b) {
    vec2 greater = a.x >= b.x ? a : b;
    b = a.x >= b.x ? b : a;
    a = greater;
}

// An image has its top to the north on level ground, and upwards on a wall.
Plane plane_of(float axis) {
    return Plane(axis == 0.0 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0),
                 axis == 1.0 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, -1.0, 0.0));
}

vec2 onto(Plane plane, vec3 place) { return vec2(dot(place, plane.across), dot(place, plane.down)); }

// `relief` is around 0.
vec3 tilt_of(Plane plane, vec2 relief) {
    vec2 slope = 2.0 * relief * inversesqrt(max(1.0 - 4.0 * dot(relief, relief), 0.2));
    return plane.across * slope.x - plane.down * slope.y;
}

Projection projection_of(vec3 normal) {
    vec3 weights = max(abs(normal) - 0.35, 0.0);
    weights *= weights * weights;
    vec2 a = vec2(weights.x, 0.0), b = vec2(weights.y, 1.0), c = vec2(weights.z, 2.0);
    order(a, b), order(b, c), order(a, b);
    return Projection(plane_of(a.y), plane_of(b.y), (b.x - c.x) / (a.x + b.x - 2.0 * c.x + 1.0e-5));
}

// `image` is the layer of a material's colour, the mip level, and 1 for a set from files.
vec4 map_at(vec3 image, vec2 uv, float map) {
#ifdef SETS
    if (image.z > 0.5) return textureLod(u_sets, vec3(uv, image.x + map), image.y);
#endif
    return textureLod(u_patterns, vec3(uv, image.x + map), image.y);
}

Texel mix_texels(Texel a, Texel b, float share) {
    return Texel(mix(a.color, b.color, share), mix(a.tilt, b.tilt, share), mix(a.finish, b.finish, share));
}

Texel texel_on(Plane plane, vec3 image, vec3 place, vec2 shift) {
    vec2 uv = onto(plane, place) + shift;
    vec4 relief = map_at(image, uv, 1.0);
    return Texel(map_at(image, uv, 0.0), tilt_of(plane, relief.xy - HALF), relief.zw);
}

Texel copy_at(vec3 image, vec3 place, Projection along, float copy) {
    vec2 shift = fract(copy * vec2(0.618, 0.7549));
    Texel found = texel_on(along.first, image, place, shift);
#if QUALITY > 0
    if (along.share > 0.0) found = mix_texels(found, texel_on(along.second, image, place, shift), along.share);
#endif
    return found;
}

// The table's rows are those of kr_material_rows.
vec4 row_of(int id, int row) { return texelFetch(u_table, ivec2(id, row), 0); }

// Hides the tiling: a smooth field numbers bands of ground, each band shifts the maps by its own
// amount, and neighbouring bands blend by height (after Quilez's "texture repetition").
Texel material_at(int id, vec3 p, Projection along, float footprint) {
    vec4 scale = row_of(id, 0), home = row_of(id, 1);
    home.zw = home.z > 1.5 ? vec2(home.z - 2.0, 1.0) : vec2(home.z, 0.0); // A set; hides its tiling.
    vec3 place = p * scale.w + scale.xyz;
    float lod = log2(footprint * scale.w) + (home.z > 0.5 ? frame.banks.y : frame.banks.x);
#if QUALITY == 0
    // The maps fade to their mean before their repeats would show.
    lod = floor(lod + home.w * max(log2(footprint * scale.w) + 6.0, 0.0) + 0.5);
    return copy_at(vec3(home.x, max(lod, home.y), home.z), place, along, 0.0);
#else
    vec3 image = vec3(home.x, max(lod, home.y), home.z), turn = place * (6.2831853 / 64.0);
    float a = dot(turn, vec3(5.0, 3.0, 2.0)), b = dot(turn, vec3(-3.0, 4.0, 7.0)), c = dot(turn, vec3(4.0, -6.0, -5.0));
    float band = 1.6 * (sin(a + 1.3 * sin(b)) + sin(c + 0.9 * sin(a))) * home.w;
    Texel first = copy_at(image, place, along, floor(band)), second = copy_at(image, place, along, floor(band) + home.w);
    return mix_texels(first, second, unit(4.0 * fract(band) - 1.5 + 1.5 * (second.color.a - first.color.a)));
#endif
}

// The tilt, and the tone. `patches` gets those of the first plane.
vec4 crags_at(vec3 place, Projection along, float size, float footprint, out float patches) {
    vec4 relief = macro_at(onto(along.first, place / size), 1.0, footprint / size);
    vec4 found = vec4(tilt_of(along.first, relief.xy), relief.z);
    patches = relief.w;
#if QUALITY > 0
    relief = macro_at(onto(along.second, place / size), 1.0, footprint / size);
    found = mix(found, vec4(tilt_of(along.second, relief.xy), relief.z), along.share);
#endif
    return found;
}

// The macro pattern lies on the ground at three fixed sizes: 32 m, 256 m and 2,048 m.
Variation variation_at(vec3 p, vec3 normal, Projection along, float footprint) {
    vec3 place = p + frame.wrapped.xyz;
    float swap = log2(footprint / 0.75), outer_patches, middle_patches;
    vec4 outer = crags_at(place, along, swap < 0.0 ? 32.0 : 2048.0, footprint, outer_patches) * unit(abs(swap));
    vec4 middle = crags_at(place, along, 256.0, footprint, middle_patches);
#if QUALITY == 0
    // The crags' own samples must do, and their tone stands in for the mottle.
    vec2 sum = vec2(middle_patches + outer_patches * unit(abs(swap)), 1.5 * (middle.w + outer.w));
    float bed = 0.0;
#else
    vec2 uv = place.xz + vec2(0.5, -0.5) * place.y;
    vec2 sum = macro_at(uv / 32.0, 0.0, footprint / 32.0).xy * vec2(0.75, 1.0) +
               macro_at(uv / 256.0, 0.0, footprint / 256.0).xy + macro_at(uv / 2048.0, 0.0, footprint / 2048.0).xy;
    float bed = macro_at(vec2(0.25 * (place.x + place.z), place.y) / 64.0, 0.0, footprint / 64.0).z;
#endif
    // Crags far larger than what is in view would only tilt it, so they come in with distance.
    vec4 crags = outer + middle * smoothstep(0.02, 0.2, footprint);
    return Variation(2.0 * sum.x, 1.6 * sum.y, 2.5 * bed * unit(1.4 - 1.8 * abs(normal.y)), crags.w, crags.xyz);
}

// The two materials that show, and the share of the second before their heights are known. The
// macro pattern tips the balance, so that borders are ragged from afar too.
float choose_materials(ivec2 pixel, Variation macro, out ivec2 chosen) {
    vec4 ids = floor(texelFetch(u_materials, pixel, 0) * 255.0 + 0.5), weights = texelFetch(u_weights, pixel, 0);
    weights.w = ids.w > 0.0 ? unit(1.0 - weights.x - weights.y - weights.z) : 0.0;
    weights *= exp2(3.0 * (fract(ids * 0.382) - 0.5) * macro.mottle + 6.0 * (fract(ids * 0.29) - 0.5) * macro.tone);
    vec2 a = vec2(weights.x, ids.x), b = vec2(weights.y, ids.y);
    vec2 c = vec2(weights.z, ids.z), d = vec2(weights.w, ids.w);
    order(a, b), order(c, d), order(a, c), order(b, d), order(b, c);
    chosen = ivec2(a.y, b.y);
    return (b.x - c.x) / (a.x + b.x - 2.0 * c.x + 1.0e-5);
}

Look ground_look(ivec2 pixel, vec3 p, vec3 normal, vec3 tint, float footprint, bool is_face, out Variation macro) {
    Projection along = projection_of(normal);
    macro = variation_at(p, normal, along, footprint);
    // A cut face is a diagram, so it is kept plain.
    if (is_face) macro = Variation(0.2 * macro.patches, 0.2 * macro.mottle, macro.bed, 0.2 * macro.tone, 0.1 * macro.tilt);

    // Blend by height: the higher of the two shows first. From afar the border is softer.
    ivec2 ids;
    float share = choose_materials(pixel, macro, ids);
    Texel ground = material_at(ids.x, p, along, footprint), other = ground;
#if QUALITY == 0
    other.color = row_of(ids.y, 4);
#else
    if (share > 0.0) other = material_at(ids.y, p, along, footprint);
#endif
    float soft = mix(0.3, 1.0, unit(4.0 * footprint));
    float lead = (other.color.a - ground.color.a) * (1.0 - 0.5 * soft);
    share = share > 0.0 ? unit(0.5 + (2.0 * share - 1.0 + lead) / soft) : 0.0;
    ground = mix_texels(ground, other, share);

    // Vary the colour, and tint it. From afar even soft ground is rugged where it slopes.
    vec4 patches = row_of(ids.x, 2), traits = vec4(row_of(ids.x, 1).w, 0.0, 0.0, 0.0);
#if QUALITY > 0
    patches = mix(patches, row_of(ids.y, 2), share);
    traits = mix(row_of(ids.x, 3), row_of(ids.y, 3), share);
#endif
    traits.x += 2.5 * traits.x * (1.0 - traits.x) * smoothstep(0.3, 3.0, footprint) * unit(7.0 * (1.0 - normal.y));
    float stops = patches.w * macro.mottle + traits.y * macro.bed + 2.0 * traits.x * macro.tone;
    vec3 srgb = ground.color.rgb * tint;
    vec3 linear = srgb * (srgb * (srgb * 0.3053 + 0.6822) + 0.0125);

    // Tilt the normal within the surface's own plane.
    vec3 tilt = (ground.tilt + traits.x * macro.tilt) * (is_face ? 0.4 : 1.0);
    return Look(min(linear * exp2(stops + patches.rgb * macro.patches), 1.0),
                normalize(normal * (1.0 - dot(tilt, normal)) + tilt), ground.finish.x, ground.finish.y);
}
#endif
