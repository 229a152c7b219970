// Plants, as instanced meshes or as impostors (SPRITE), for the view or a cascade (CASTER).
//
// A mesh:      u_color is its material's, and 1 for grass that takes on the ground's tint; u_form is
//              the alpha cutoff, the sign of a back's normal, how much light shines through, and
//              the roughness; u_emission is its own light, and its metal. BUMPY reads its normal
//              map, and FULL all its maps.
// An impostor: u_form is its radius, half its height, the height of its middle and a cascade's
//              texel; u_color is 1 for points, the share of its rectangle that it fills, and then
//              as for a mesh.
//
// Writing each pixel's depth keeps hidden pixels from being skipped early. So small cards some way
// off (CARDS), and impostors at low quality, take their depth from their corners. At low quality an
// impostor that is a point (SPECK) reads only one texel a pixel, and its shadow none; the shadow of a
// larger one reads one.
#if defined(CARDS) || (defined(SPRITE) && QUALITY == 0)
#define CORNER_DEPTH
#endif
#if defined(SPECK) || (defined(CORNER_DEPTH) && defined(CASTER))
#define ONE_TEXEL
#endif
uniform mat4 u_map;
uniform vec4 u_form, u_color, u_emission;

vec3 turn(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif
VARYING vec3 v_position;
VARYING vec2 v_uv;
#ifdef SPRITE
flat VARYING vec4 v_rotation;
flat VARYING vec4 v_axes;  // from a point's square to its portrait
flat VARYING vec4 v_cell;  // the portrait's column and row, the mipmap's level, the alpha cutoff
flat VARYING vec3 v_depth; // from the far side to the near
flat VARYING vec3 v_tint;
flat VARYING vec3 v_normal; // of a speck's middle
#else
VARYING vec3 v_normal, v_tint;
#endif

#ifdef VERTEX
layout(location = 0) in vec4 a_place; // position, scale
layout(location = 1) in vec4 a_rotation;
layout(location = 2) in vec4 a_tint; // alpha: a random number
#ifdef SPRITE

// Returns false if it is left out.
bool place(vec3 foot) {
    v_position = foot + turn(a_rotation, vec3(0.0, u_form.z * a_place.w, 0.0));
#ifdef CASTER
    vec3 across = transpose(mat3(u_map))[0], above = transpose(mat3(u_map))[1], toward = frame.sun.xyz;
    float pixel = u_form.w, stretch = sqrt(length(above) / length(across));
    across = normalize(across) * stretch;
    above = normalize(above) / stretch;
#else
    vec3 across = frame.right.xyz, above = frame.up.xyz, toward = -normalize(v_position);
    float pixel = max(dot(v_position, frame.forward.xyz), NEAR) * frame.forward.w, stretch = 1.0;
#endif
    // The portrait that was taken from the nearest direction: see impostor.c.
    vec3 own = turn(vec4(-a_rotation.xyz, a_rotation.w), toward) + vec3(0.0, 0.0, 1.0e-5);
    v_cell.x = mod(round(atan(own.x, own.z) / radians(45.0)), 8.0);
    v_cell.y = clamp(round(asin(clamp(own.y, -1.0, 1.0)) / radians(28.0)), 0.0, 3.0);
    vec3 right = turn(a_rotation, normalize(vec3(own.z, 0.0, -own.x))), up = cross(toward, right);
    vec2 extent = a_place.w * vec2(u_form.x, u_form.y * length(own.xz) + u_form.x * abs(own.y));
    float area = 4.0 * extent.x * extent.y / (pixel * pixel);
    v_cell.zw = vec2(7.0 - 0.5 * log2(area), 0.5);
    v_rotation = a_rotation;
    v_depth = toward * (2.0 * length(u_form.xy) * a_place.w);
    v_tint = 2.0 * a_tint.rgb;
    v_normal = 0.75 * toward + vec3(0.0, 0.55, 0.0);

    float reach = max(extent.x, extent.y) * max(stretch, 1.0 / stretch);
    v_axes = reach * vec4(vec2(dot(across, right), dot(above, right)) / extent.x, vec2(dot(across, up), dot(above, up)) / extent.y);
    v_uv = vec2(0.0);
    gl_PointSize = 2.0 * reach / pixel;
    if (u_color.x == 0.0) {
        v_uv = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
        v_position += right * (v_uv.x * extent.x) + up * (v_uv.y * extent.y);
    } else if (area < 8.0) {
        // Too small for an outline, it is a square of its area, or a pixel as often as it would
        // have covered one.
        gl_PointSize = max(sqrt(area * u_color.y), 1.0);
        v_axes *= 0.4;
        v_cell.zw = vec2(5.0, -1.0);
        return a_tint.a < area * u_color.y;
    }
    return true;
}
#else
layout(location = 3) in vec3 a_position;
layout(location = 4) in vec3 a_normal;
layout(location = 5) in vec2 a_uv;
layout(location = 6) in vec4 a_color;

bool place(vec3 foot) {
    v_position = foot + turn(a_rotation, a_position) * a_place.w;
    v_normal = turn(a_rotation, a_normal);
    v_uv = a_uv;
    v_tint = 2.0 * a_tint.rgb * sqrt(a_color.rgb * u_color.rgb);
    return true;
}
#endif

void main() {
    vec3 foot = a_place.xyz - frame.drift.xyz;
    bool shows = place(foot);
#if defined(CASTER) && defined(CORNER_DEPTH)
    // Upright, so that its foot stays in the ground, and a little behind its axis.
    float nearer = v_uv.y * u_form.y * frame.sun.y - 0.3 * u_form.x;
    gl_Position = u_map * vec4(v_position + frame.sun.xyz * (nearer * a_place.w), 1.0);
#elif defined(CASTER)
    gl_Position = u_map * vec4(v_position, 1.0);
#else
    gl_Position = project(v_position);
#ifdef CORNER_DEPTH
#ifdef SPRITE
    float ahead = gl_Position.w - 0.7 * u_form.x * a_place.w; // About where its near side is.
#else
    float ahead = gl_Position.w;
#endif
    gl_Position.z = (2.0 * depth_of(ahead) - 1.0) * gl_Position.w;
#endif
#endif
    if (!shows || cut_away(foot)) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
#else
uniform sampler2D u_plant, u_plant_normals, u_plant_surface, u_plant_emission;
#ifndef CASTER
layout(location = 0) out vec4 o_normal;
layout(location = 1) out vec4 o_materials; // the square root of the colour; the share of it that is its own light
layout(location = 2) out vec4 o_weights;   // how much light shines through; roughness; 0 for metal to 1 for grass

vec3 root_of(vec3 srgb) { return srgb * (0.82 + 0.18 * srgb); }

void store(vec3 p, vec3 normal, vec3 srgb, vec3 finish) {
    o_normal = vec4(normalize(normal) * 0.5 + 0.5, PLANT);
    o_materials = vec4(root_of(srgb) * v_tint, 0.0);
    o_weights = vec4(finish.xy, 0.5 + 0.5 * finish.z, 0.0);
#ifndef CORNER_DEPTH
    gl_FragDepth = depth_of(dot(p, frame.forward.xyz));
#endif
}
#endif

#ifdef SPRITE
void main() {
    vec2 square = vec2(2.0, -2.0) * (gl_PointCoord - 0.5);
    vec2 s = u_color.x == 0.0 ? v_uv : vec2(dot(square, v_axes.xy), dot(square, v_axes.zw));
    if (max(abs(s.x), abs(s.y)) > 1.0 && v_cell.w > 0.0) discard;

#if defined(SPECK) && defined(CASTER)
    // An ellipse that covers a little less than the plant, whose crown has gaps.
    if (dot(s, s) > u_color.y && v_cell.w > 0.0) discard;
#elif defined(ONE_TEXEL)
    int level = int(clamp(v_cell.z + 0.5, 0.0, 5.0));
    ivec2 texel = ivec2(128.0 * (v_cell.xy + 0.5 + vec2(0.5, -0.5) * clamp(s, -0.999, 0.999)));
    vec4 color = texelFetch(u_plant, texel >> level, level);
    if (color.a < v_cell.w) discard;
#ifndef CASTER
    store(v_position, v_normal + frame.right.xyz * (2.0 * square.x), color.rgb, vec3(u_color.zw, 0.0));
#endif
#else
    // Half a texel from the edge, or the next portrait would show.
    float inside = 1.0 - exp2(clamp(ceil(v_cell.z), 0.0, 5.0) - 7.0);
    vec2 uv = (v_cell.xy + 0.5 + vec2(0.5, -0.5) * clamp(s, -inside, inside)) / vec2(8.0, 4.0);
    vec4 color = textureLod(u_plant, uv, v_cell.z);
    if (color.a < v_cell.w) discard;
    vec4 relief = textureLod(u_plant_normals, uv, v_cell.z);
    vec3 p = v_position + v_depth * (relief.a - 0.5);
#ifdef CASTER
    gl_FragDepth = 0.5 + 0.5 * (u_map * vec4(p, 1.0)).z;
#else
    store(p, turn(v_rotation, relief.xyz - 0.499), color.rgb, vec3(u_color.zw, 0.0));
#endif
#endif
}
#else
void main() {
    vec4 color = texture(u_plant, v_uv);
#ifndef CASTER
    vec3 normal = normalize(v_normal);
#ifdef BUMPY
    // Tangents from derivatives (Schueler's cotangent frame). Green is up, and v runs down.
    vec3 x = cross(dFdy(v_position), normal), y = cross(normal, dFdx(v_position));
    vec2 uv_x = dFdx(v_uv), uv_y = dFdy(v_uv);
    vec3 along = x * uv_x.x + y * uv_y.x, down = x * uv_x.y + y * uv_y.y;
    vec3 bump = 2.0 * texture(u_plant_normals, v_uv).xyz - 1.0;
    float scale = inversesqrt(max(max(dot(along, along), dot(down, down)), 1.0e-30));
    normal = normal * bump.z + (along * bump.x - down * bump.y) * (gl_FrontFacing ? scale : -scale);
#endif
#ifndef CARDS
    // Close by, a card of a crown would show as a streak from its edge, so it fades there.
    float square = abs(dot(normalize(cross(dFdx(v_position), dFdy(v_position))), normalize(v_position)));
    if (u_form.y * u_form.z > 0.9) color.a *= smoothstep(0.05, 0.3, square + length(v_position) / 160.0);
#endif
    vec3 emission = u_emission.rgb;
    vec2 surface = vec2(u_form.w, u_emission.a);
#ifdef FULL
    vec3 glow = root_of(texture(u_plant_emission, v_uv).rgb);
    emission *= glow * glow;
    surface *= texture(u_plant_surface, v_uv).gb;
#endif
    store(v_position, gl_FrontFacing ? normal : normal * u_form.y, color.rgb, vec3(u_form.z, surface.x, u_color.a - surface.y));
#ifndef CARDS
    vec3 both = o_materials.rgb * o_materials.rgb + emission;
    o_materials = vec4(sqrt(both), dot(emission, vec3(1.0)) / (dot(both, vec3(1.0)) + 1.0e-6));
#endif
#endif
    if (color.a < u_form.x) discard;
}
#endif
#endif
