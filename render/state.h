// state.h: the live renderer's parts.
//
// A frame goes: ground and plants into the surface buffers (normal, materials, weights, depth);
// cascades fitted to what is in view; openness to the sky; shading, once a pixel; wireframe, water
// and marks on top; then a copy to the host. Shading last keeps hidden ground cheap on a CPU.
#ifndef KR_STATE_H
#define KR_STATE_H

#include <epoxy/gl.h>
#include <karst/surface.h>

#include "failure.h"
#include "space.h"

#define KR_CASCADES 4 // The last holds all that is shown.
#define KR_PROBES 48  // Along each side of the view.
#define KR_NEAR_M 0.04
#define KR_DEPTH_OCTAVES 28.0
#define KR_MATERIAL_IDS 256
#define KR_CHART_SIDE 256
#define KR_MACRO_SIDE 512
// Pixels along the side of one pixel of the openness buffers.
#define KR_OPENNESS_STEP(quality) ((quality) == KARST_QUALITY_MEDIUM ? 2 : 3)

// Each sampler of the shaders has a texture unit of its own.
typedef enum kr_unit {
    KR_UNIT_DEPTH,
    KR_UNIT_NORMAL,
    KR_UNIT_MATERIALS,
    KR_UNIT_WEIGHTS,
    KR_UNIT_OPENNESS,
    KR_UNIT_SUN,
    KR_UNIT_ROOF,
    KR_UNIT_PATTERNS,
    KR_UNIT_TABLE,
    KR_UNIT_SELECTION,
    KR_UNIT_PICTURE,
    KR_UNIT_CHARTS,
    KR_UNIT_SETS,
    KR_UNIT_MACRO,
    KR_UNIT_LANDSCAPE,
    KR_UNIT_HEIGHTS,
    KR_UNIT_OCCLUSION,
    KR_UNIT_BOUNCE,
    KR_UNIT_SUN_DEPTHS,
    KR_UNIT_PLANT,
    KR_UNIT_PLANT_NORMALS,
    KR_UNIT_PLANT_SURFACE,
    KR_UNIT_PLANT_EMISSION,
    KR_UNITS
} kr_unit;

typedef enum kr_program_name {
    KR_PROGRAM_GROUND,
    KR_PROGRAM_GROUND_SECTION,
    KR_PROGRAM_GROUND_CASTER,
    KR_PROGRAM_GROUND_CASTER_SECTION,
    KR_PROGRAM_GROUND_BEYOND,
    KR_PROGRAM_WIRE,
    KR_PROGRAM_PLANTS,
    KR_PROGRAM_PLANTS_BUMPY,
    KR_PROGRAM_PLANTS_FULL,
    KR_PROGRAM_PLANTS_CARDS,
    KR_PROGRAM_PLANTS_CASTER,
    KR_PROGRAM_SPRITES,
    KR_PROGRAM_SPRITES_CASTER,
    KR_PROGRAM_SPECKS,
    KR_PROGRAM_SPECKS_CASTER,
    KR_PROGRAM_PROBE,
    KR_PROGRAM_OPENNESS,
    KR_PROGRAM_OPENNESS_SMOOTH,
    KR_PROGRAM_KINDS,
    KR_PROGRAM_SHADE_GROUND,
    KR_PROGRAM_SHADE_GROUND_OVERLAYS,
    KR_PROGRAM_SHADE_PLANTS,
    KR_PROGRAM_SHADE_PLANTS_OVERLAYS,
    KR_PROGRAM_SHADE_SKY,
    KR_PROGRAM_SHADE_SKY_OVERLAYS,
    KR_PROGRAM_MURK,
    KR_PROGRAM_WATER,
    KR_PROGRAM_MARKS,
    KR_PROGRAM_PRESENT,
    KR_PROGRAM_PRESENT_SHRINK,
    KR_PROGRAMS
} kr_program_name;

// What only some worlds need, and the shaders are built without until then.
enum { KR_FEATURE_SETS = 1 << 0, KR_FEATURE_TINT = 1 << 1 };

typedef struct kr_program {
    GLuint name;
    uint32_t features;
    GLint place, map, materials, part, form, color, emission;
} kr_program;

// The block Frame of common.glsl, which says what each holds.
typedef struct kr_uniforms {
    float right[4], up[4], forward[4], viewport[4], eye[4], wrapped[4], drift[4], sun[4], air[4];
    float sunlight[4], skylight[4], zenith[4], horizon[4], land_maps[2][4], land[4], banks[4];
    float footprint[4], section[4], style[4], ring[4], ring_style[4], ring_color[4];
    float grid[4], grid_style[4], mask[4], sun_texel[4], roof_texel[4];
    float sun_maps[KR_CASCADES][16], roof_maps[KR_CASCADES][16];
    float charts[4][4], layering[4], strata[KARST_MAX_STRATA][4];
} kr_uniforms;

typedef enum kr_item_kind { KR_ITEM_GROUND, KR_ITEM_WATER, KR_ITEM_PLANTS } kr_item_kind;

typedef struct kr_item {
    uint64_t id;
    kr_item_kind kind;
    bool shown;
    karst_point origin;
    karst_box bounds; // Empty if there is nothing to draw.
    GLuint layout, vertices, indices, edges;
    uint32_t index_count, index_bytes, edge_count;
    size_t bytes;
    double unit_m;
    int32_t level;
    uint32_t run_count;
    karst_mesh_part *parts;  // Ground has these runs,
    struct kr_stand *stands; // and plants these.
} kr_item;

// A depth map along one direction. Boxes are in the coordinates of its kr_depth_maps' axes.
typedef struct kr_depth_map {
    karst_box box;   // Empty if it is not in use.
    karst_box stale; // What has changed since it was drawn.
} kr_depth_map;

typedef struct kr_depth_maps {
    karst_point axes[3]; // The last points to where the maps look from.
    kr_depth_map maps[KR_CASCADES];
    GLuint texture;
    int32_t side;
} kr_depth_maps;

typedef struct kr_cascades {
    kr_depth_maps sun, roof;
    GLuint framebuffer;
    GLuint sampler;     // Reads the sun's depths without comparing them.
    kr_half_space kept; // The section that they were drawn with,
    double base_m;      // and the base.
} kr_cascades;

// One column for each material id.
typedef struct kr_material_rows {
    float scale[KR_MATERIAL_IDS][4]; // Where the eye is, in copies of its maps; copies a metre.
    // Its first layer; its finest mip level there; 1 in the bank of sets, plus 2 to hide its
    // tiling; its crags again, which spares low quality a row.
    float home[KR_MATERIAL_IDS][4];
    float patches[KR_MATERIAL_IDS][4]; // And mottle, as in karst_surface.
    float traits[KR_MATERIAL_IDS][4];  // Crags and beds.
    float mean[KR_MATERIAL_IDS][4];    // Of its colour and height.
} kr_material_rows;

// An array texture of surfaces, each in a slot of two layers.
typedef struct kr_bank {
    GLuint texture;
    int32_t side, slots;
} kr_bank;

enum { KR_BANK_BUILT_IN, KR_BANK_SETS, KR_BANKS };

typedef struct kr_material {
    karst_material def;
    bool loaded;  // Its maps are in a bank,
    int32_t bank; // here,
    int32_t slot;
    int32_t side; // and had this size.
} kr_material;

typedef struct kr_palette {
    kr_material_rows rows;
    kr_material materials[KR_MATERIAL_IDS];
    bool used[KR_MATERIAL_IDS]; // Built-in maps are made when a frame first needs them.
    bool has_water, has_ripples;
    uint64_t folder_hash;
    kr_bank banks[KR_BANKS];
    GLuint table, macro;
} kr_palette;

#define KR_LAND_BLOCK 64  // Texels along the side of what is filled at once.
#define KR_LAND_BLOCKS 33 // The most along a map's side: enough for 2,049 vertices.

// A square of the landscape's vertices, as texels.
typedef struct kr_land_map {
    int32_t x, z, stride; // Its first vertex, and the step to the next texel's.
    bool fresh[KR_LAND_BLOCKS][KR_LAND_BLOCKS];
} kr_land_map;

typedef struct kr_landscape {
    const karst_snapshot *snapshot; // Or NULL.
    karst_world_info info;
    kr_land_map maps[2]; // The fine one, and a wide one if that cannot hold all.
    int32_t map_count, side;
    bool has_tint;
    GLuint texture, heights; // 0 until a frame needs them.
} kr_landscape;

#define KR_SECTORS 16

// The made-up ground beyond the rim, and the sea there.
typedef struct kr_horizon {
    kr_item ground, sea;
    karst_box sectors[KR_SECTORS]; // Of equal runs of the ground's indices.
    uint8_t materials[4];
    int32_t fineness; // Its quads along a side of the map, or 0 before it is made.
    bool stale;
} kr_horizon;

// A grid in a section's plane: its first texel, and the steps to the next ones.
typedef struct kr_chart {
    karst_point corner, across, down;
} kr_chart;

typedef struct kr_cut_face {
    GLuint texture;
    kr_half_space plane;
    kr_chart charts[2]; // The fine one, and that of the whole cut.
    uint64_t hashes[2]; // Of the worlds that they were made from.
} kr_cut_face;

typedef struct kr_target {
    GLuint framebuffer, textures[4];
    GLenum last_format;
    size_t count;
    int32_t width, height;
} kr_target;

// What software rendering has been given and may not have drawn yet: see kr_gl_pace().
typedef struct kr_backlog {
    GLsync fence;       // After the last full batch, or NULL.
    uint64_t triangles; // Since then.
} kr_backlog;

struct karst_renderer {
    karst_context *context;
    bool is_es, is_compatibility, is_software;
    int32_t max_side;
    kr_program programs[KARST_QUALITY_HIGH + 1][KR_PROGRAMS];
    GLuint uniforms, no_layout;
    kr_backlog backlog;
    kr_target surface, probe, rough_openness, openness, picture, behind_water;
    kr_item **items; // In order of id.
    size_t item_count, item_capacity;
    karst_world_info world;
    kr_palette palette;
    kr_landscape landscape;
    kr_horizon horizon;
    kr_cascades cascades;
    kr_cut_face cut_face;
    struct kr_flora *flora;
    GLuint marks, mark_layout, selection;
    double selection_map[4]; // From world x and z to its coordinates: scale, then offset.
};

// One frame, while it is drawn.
typedef struct kr_frame {
    karst_renderer *renderer;
    karst_frame_def def;
    karst_frame_report report;
    kr_sight sight;
    int32_t width, height; // Of the renderer's own buffers.
    karst_point anchor;    // Near the eye, and a round number.
    karst_box bounds;      // Of all that is shown.
    karst_box ground;      // Of the ground alone.
    bool has_section;
    bool is_open;    // The ground goes on beyond the rim.
    bool has_plants; // In the surface buffers.
    uint32_t features;
    kr_half_space kept;
    kr_uniforms uniforms;
    karst_error *error;
} kr_frame;

// One run over the items: for the view, or for a depth map.
typedef struct kr_pass {
    kr_half_space sides[5];
    const float *map; // NULL for the view.
    double texel_m, base_m;
    uint64_t *triangles;
} kr_pass;

static inline void kr_set4(float to[4], karst_point xyz, double w) {
    to[0] = (float)xyz.x, to[1] = (float)xyz.y, to[2] = (float)xyz.z, to[3] = (float)w;
}

// gl.c
#define KR_OFFSET(bytes) kr_gl_offset((size_t)(bytes))
const void *kr_gl_offset(size_t bytes);
void kr_gl_forget_errors(void);
karst_result kr_gl_check(const char *task, karst_error *error);
GLuint kr_gl_buffer(GLenum target, const void *data, size_t bytes); // Leaves it bound.
void kr_gl_attribute(GLuint index, GLint count, GLenum type, bool normalized, size_t stride,
                     size_t offset, GLuint divisor);
GLuint kr_gl_texture(kr_unit unit, GLenum target, GLint filter); // Clamped, and left bound.
void kr_gl_bind(kr_unit unit, GLenum target, GLuint texture);
void kr_gl_plain_transfers(void);
// Counts triangles that were just drawn, and keeps software rendering from queueing too many.
void kr_gl_pace(const kr_frame *frame, const kr_pass *pass, uint64_t triangles);
// Binds it, after making it anew if its size or last format differs. A depth format comes last.
karst_result kr_target_use(kr_target *target, int32_t width, int32_t height, const GLenum *formats,
                           size_t count, karst_error *error);
void kr_target_free(kr_target *target);

// programs.c
karst_result kr_program_use(kr_frame *frame, kr_program_name name, const kr_program **program);
karst_result kr_program_cover(kr_frame *frame, kr_program_name name); // Runs it on every pixel.

// renderer.c
// Takes `item` and its buffers, whether or not it succeeds.
karst_result kr_item_store(karst_renderer *renderer, kr_item *item, karst_error *error);
karst_result kr_indices_check(const void *indices, uint32_t index_bytes, uint32_t index_count,
                              uint32_t vertex_count, karst_error *error);
bool kr_pass_sees(const kr_pass *pass, karst_box box);
bool kr_pass_takes(const kr_pass *pass, const kr_item *item, kr_item_kind kind);
void kr_item_empty(karst_renderer *renderer, const kr_item *item); // Frees what it holds.
void kr_item_place(const kr_frame *frame, const kr_item *item, const kr_program *program);

// ground.c, plants.c, water.c, marks.c
karst_result kr_ground_draw(kr_frame *frame, const kr_pass *pass);
karst_result kr_wireframe_draw(kr_frame *frame, const kr_pass *pass);
karst_result kr_plants_draw(kr_frame *frame, const kr_pass *pass);
karst_result kr_water_draw(kr_frame *frame, const kr_pass *pass);
// Fills the buffers and the bounds of an item that is not yet stored.
karst_result kr_water_fill(karst_renderer *renderer, const karst_water_mesh *water, kr_item *item,
                           karst_error *error);
karst_result kr_marks_draw(kr_frame *frame);

// light.c
void kr_light_describe(kr_frame *frame); // Fills in the uniforms of the sun, the sky and the air.

// landscape.c
karst_result kr_landscape_bind(kr_frame *frame);
void kr_landscape_free_maps(kr_landscape *land);

// horizon.c
karst_result kr_horizon_prepare(kr_frame *frame); // Before the palette, as it adds materials.
karst_result kr_horizon_draw(kr_frame *frame, const kr_pass *view);
void kr_horizon_free(karst_renderer *renderer);

// bank.c
GLuint kr_layers_create(kr_unit unit, int32_t side, int32_t count); // Repeats, and has mip levels.
// Into the bound array, whose levels that are finer than the surface's are left alone.
void kr_layer_upload(int32_t side, int32_t layer, const karst_surface *surface,
                     const uint8_t *image);
// Keeps what it holds, but for levels that no longer fit.
karst_result kr_bank_resize(kr_bank *bank, kr_unit unit, int32_t side, int32_t slots,
                            karst_error *error);

// palette.c
karst_result kr_palette_set(karst_renderer *renderer, const karst_snapshot *snapshot,
                            const char *folder, karst_error *error);
karst_result kr_palette_bind(kr_frame *frame, const kr_pass *view);

// models.c
karst_result kr_flora_set_folder(karst_renderer *renderer, const char *folder, karst_error *error);
void kr_flora_destroy(karst_renderer *renderer);

// plots.c
karst_result kr_plants_update(kr_frame *frame); // Before anything uses the frame's bounds.

// cut_face.c
karst_result kr_cut_face_bind(kr_frame *frame); // Before the palette, to which it adds materials.

// cascades.c
void kr_cascades_touch(kr_cascades *cascades, const kr_item *item);
// Needs the surface buffers. Fills in the frame's uniforms for the maps.
karst_result kr_cascades_update(kr_frame *frame);

#endif
