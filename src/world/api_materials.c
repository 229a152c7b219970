// api_materials.c: edits the materials and the strata, and keeps all that names a material sound.
#include <string.h>

#include "land/spline.h"
#include "land/stack.h"
#include "tools/volume/tools.h"
#include "world/world.h"

_Static_assert(KARST_MAX_STRATA == KS_MAX_STRATA, "the record holds every stratum");

#define FIELD(name, type, min, max, unit, help)                                                    \
    { #name, KARST_PARAM_##type, offsetof(karst_material, name), min, max, unit, help, NULL }

#define MAP(name, help)                                                                            \
    FIELD(name, CHARS, 0, 255, "", help),                                                          \
        KARST_TRAITS(.form = "FILE", .flags = KARST_TRAIT_ADVANCED)
#define CHOICE(name, last, help, choices)                                                          \
    {#name, KARST_PARAM_CHOICE, offsetof(karst_material, name), 0, last, "", help, choices},       \
        KARST_TRAITS(.flags = KARST_TRAIT_ADVANCED)
#define CHANNEL(name) CHOICE(name, KARST_PACKING_ALPHA, "Which channel holds it.", channels)

static const char *const normal_kinds[] = {"auto", "opengl", "directx", NULL};
static const char *const channels[] = {"auto", "red", "green", "blue", "alpha", NULL};

static const karst_param fields[] = {
    KARST_SIZED,
    FIELD(name, CHARS, 0, 63, "", "As scripts spell it."),
    FIELD(color, COLOR, 0, 255, "", "Its colour where it has no texture."),
    FIELD(texture, CHARS, 0, 255, "", "A colour image; the rest of its set is found beside it."),
    KARST_TRAITS(.form = "FILE"),
    FIELD(hardness, NUMBER, 0.001, 1e6, "", "The work for one cubic metre; soil's is 1."),
    FIELD(texture_m, NUMBER, 0.001, 1e6, "m", "The width of ground that its texture covers."),
    FIELD(diggable, BOOL, 0, 1, "", "Whether tools may change it without force."),
    FIELD(blended, BOOL, 0, 1, "", "Whether its paint shares a sum with the other layers."),
    FIELD(keep_tiling, BOOL, 0, 1, "", "Repeats its texture exactly, as paving needs."),
    MAP(normal_map, "A normal map, in place of the one that is found."),
    CHOICE(normal_kind, KARST_NORMAL_DIRECTX, "Green is up for OpenGL, and down for DirectX.",
           normal_kinds),
    MAP(roughness_map, "A roughness map, in place of the one that is found."),
    CHANNEL(roughness_channel),
    MAP(height_map, "A height map, in place of the one that is found."),
    CHANNEL(height_channel),
    MAP(occlusion_map, "An occlusion map, in place of the one that is found."),
    CHANNEL(occlusion_channel),
};

karst_params karst_material_params(void) {
    return (karst_params){fields, KS_COUNT(fields)};
}

static bool can_cover_all(const karst_snapshot *snapshot, int32_t id) {
    const ks_material *material = ks_material_of(snapshot, id);
    return material && material->blended && !ks_is_built(id);
}

// The blended paint can sum to 255 only while there is a material for it.
static karst_result find_heir(const karst_snapshot *snapshot, int32_t id, int32_t *heir,
                              karst_error *error) {
    for (*heir = 1; *heir < KARST_FIRST_BUILT; ++*heir)
        if (*heir != id && can_cover_all(snapshot, *heir)) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_STATE,
                   "%s is the last blended natural material, and the landscape needs one",
                   ks_material_of(snapshot, id)->name);
}

typedef struct repainting {
    int32_t layer, material;
    int32_t heir; // Or 0 if the material stays.
} repainting;

static bool bequeath(ks_paint_tile *paint, int32_t material, int32_t heir) {
    uint8_t *own = paint->planes[material];
    if (own && paint->blended[material]) {
        uint8_t *heirs = ks_paint_tile_plane(paint, heir);
        if (!heirs) return false;
        for (int32_t i = 0; i < KS_TILE_AREA; i++)
            heirs[i] = (uint8_t)ks_min(255, heirs[i] + own[i]);
    }
    if (own) memset(own, 0, KS_TILE_AREA);
    return true;
}

static bool repaint_tile(const void *user, const karst_snapshot *snapshot, ks_key tile,
                         ks_writes *writes) {
    const repainting *r = user;
    ks_paint_tile paint;
    const bool ok =
        ks_paint_tile_load(snapshot, r->layer, tile, &paint) &&
        (r->heir ? bequeath(&paint, r->material, r->heir) : ks_paint_tile_normalize(&paint)) &&
        ks_paint_emit(snapshot, tile, r->layer, &paint, writes);
    ks_paint_tile_free(&paint);
    return ok;
}

// The base goes last and takes every tile that shows the material, so that these are combined
// anew from layers and splines that are done.
static karst_result repaint(karst_snapshot *draft, int32_t material, int32_t heir,
                            karst_error *error) {
    bool ok = true;
    for (int32_t i = ks_stack_of(draft)->count - 1; ok && i >= 0; i--) {
        const repainting r = {ks_stack_of(draft)->layers[i].id, material, heir};
        const int32_t stored = ks_paint_tile_stored(ks_layout_of(draft), r.layer, material).layer;
        ks_tile_set tiles = {.context = draft->context};
        ok = ks_tile_set_add_stored(&tiles, draft->trees[KS_LAYER_WEIGHTS],
                                    ks_all_tiles(stored, stored)) &&
             (i || ks_tile_set_add_stored(&tiles, draft->trees[KS_WEIGHTS],
                                          ks_all_tiles(material, material))) &&
             ks_work_set(draft, &tiles, repaint_tile, &r, NULL);
        ks_tile_set_free(&tiles);
    }
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

static karst_result set_material(karst_snapshot *draft, int32_t id, const karst_material *material,
                                 karst_error *error) {
    // A program whose struct is too short for the maps leaves them as they are.
    karst_material full = karst_material_default();
    if (material && material->size < sizeof full) karst_snapshot_material(draft, id, &full);
    KS_TRY(karst_def_read(&full, sizeof full, material, error));
    const ks_material *old = ks_material_of(draft, id);
    const bool reblends = old && !ks_is_built(id) && (old->blended != 0) != (full.blended != 0);
    int32_t heir;
    if (reblends && !full.blended) KS_TRY(find_heir(draft, id, &heir, error));
    KS_TRY(ks_material_put(draft, id, &full, error));
    return reblends ? repaint(draft, id, 0, error) : KARST_OK;
}

karst_result karst_world_set_material(karst_world *world, int32_t id,
                                      const karst_material *material, karst_error *error) {
    const char *name = ks_material_of(world->now, id) ? "Change material" : "Add material";
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, set_material(draft, id, material, error), name, error);
}

karst_result karst_world_add_material(karst_world *world, const karst_material *material,
                                      bool built, int32_t *id, karst_error *error) {
    const int32_t first = built ? KARST_FIRST_BUILT : 1, end = built ? 256 : KARST_FIRST_BUILT;
    int32_t unused = first;
    while (unused < end && ks_material_of(world->now, unused)) unused++;
    if (unused == end)
        return KS_FAIL(error, KARST_ERR_LIMIT, "the world has all of its %d %s materials",
                       (int)(end - first), built ? "built" : "natural");
    KS_TRY(karst_world_set_material(world, unused, material, error));
    if (id) *id = unused;
    return KARST_OK;
}

static karst_result replace_in_strata(karst_snapshot *draft, int32_t id, int32_t heir,
                                      karst_error *error) {
    ks_strata strata = *ks_strata_of(draft);
    for (int32_t i = 0; i < strata.count; i++)
        if (strata.materials[i] == id) strata.materials[i] = (uint8_t)heir;
    if (strata.bedrock == id) strata.bedrock = heir;
    return ks_strata_put(draft, &strata, error);
}

static karst_result replace_in_splines(karst_snapshot *draft, int32_t id, int32_t heir,
                                       karst_error *error) {
    for (int32_t spline = 0; (spline = karst_snapshot_next_spline(draft, spline)) != 0;) {
        karst_spline_def def = karst_spline_def_default();
        if (!karst_snapshot_spline(draft, spline, &def) || def.material != id) continue;
        def.material = heir;
        if (!ks_spline_store(draft, spline, &def, (karst_point){0.0, 0.0, 0.0}))
            return KS_NO_MEMORY(error);
    }
    return KARST_OK;
}

static karst_result remove_from_landscape(karst_snapshot *draft, int32_t id, int32_t heir,
                                          karst_error *error) {
    if (!heir) KS_TRY(find_heir(draft, id, &heir, error));
    if (!can_cover_all(draft, heir))
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "%s cannot take the place of %s, since it is not natural and blended",
                       ks_material_of(draft, heir)->name, ks_material_of(draft, id)->name);
    KS_TRY(replace_in_strata(draft, id, heir, error));
    KS_TRY(replace_in_splines(draft, id, heir, error));
    return repaint(draft, id, heir, error);
}

static karst_result remove_material(karst_snapshot *draft, int32_t id, int32_t heir,
                                    karst_error *error) {
    KS_TRY(ks_material_require(draft, id, error));
    if (heir) KS_TRY(ks_material_require(draft, heir, error));
    if (heir == id)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s cannot be its own heir",
                       ks_material_of(draft, id)->name);
    if (!ks_is_built(id)) KS_TRY(remove_from_landscape(draft, id, heir, error));
    KS_TRY(ks_volume_replace_material(draft, (uint8_t)id, (uint8_t)heir, error));
    return ks_put(draft, KS_MATERIALS, (ks_key){id, 0, 0}, NULL) ? KARST_OK : KS_NO_MEMORY(error);
}

karst_result karst_world_remove_material(karst_world *world, int32_t id, int32_t heir,
                                         karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, remove_material(draft, id, heir, error), "Remove material",
                           error);
}

void karst_snapshot_strata(const karst_snapshot *snapshot, karst_strata *strata) {
    const ks_strata *record = ks_strata_of(snapshot);
    karst_strata full = {
        .surface_m = record->surface_m, .count = record->count, .bedrock = record->bedrock};
    memcpy(full.to_depth_m, record->to_depth_m, sizeof full.to_depth_m);
    for (int32_t i = 0; i < record->count; i++) full.materials[i] = record->materials[i];
    ks_struct_write(strata, &full, sizeof full);
}

karst_result karst_world_set_strata(karst_world *world, const karst_strata *strata,
                                    karst_error *error) {
    karst_strata full = {.size = sizeof full};
    karst_snapshot_strata(world->now, &full);
    KS_TRY(karst_def_read(&full, sizeof full, strata, error));
    ks_strata record = {.surface_m = full.surface_m, .count = full.count, .bedrock = full.bedrock};
    memcpy(record.to_depth_m, full.to_depth_m, sizeof record.to_depth_m);
    for (int32_t i = 0; i < ks_min(full.count, KARST_MAX_STRATA); i++) {
        KS_TRY(ks_material_require(world->now, full.materials[i], error));
        record.materials[i] = (uint8_t)full.materials[i];
    }
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, ks_strata_put(draft, &record, error), "Set strata", error);
}
