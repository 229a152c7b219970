#include <karst/data.h>
#include <karst/query.h>
#include <karst/samples.h>

#include "moves.h"

#define E (&test_error)
#define UNIFORM(low, high) test_uniform(&d->seed, low, high)
#define INTEGER(low, high) test_integer(&d->seed, low, high)

// The numbers that most moves need, drawn ahead so that no order of evaluation matters.
typedef struct draw {
    karst_world *world;
    uint64_t seed;
    int variant;
    karst_point at, to; // On the landscape.
    karst_rect vertices, component;
    int32_t material, layer, spline, kind;
    double share;
} draw;

karst_world_info info_of(const karst_world *world) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(NOW(world), &info);
    return info;
}

karst_water_ledger ledger_of(const karst_world *world) {
    karst_water_ledger ledger = {.size = sizeof ledger};
    karst_snapshot_water_ledger(NOW(world), &ledger);
    return ledger;
}

static karst_point above(karst_point at, double by) {
    return (karst_point){at.x, at.y + by, at.z};
}

static karst_point place(draw *d) {
    const karst_box all = info_of(d->world).bounds;
    const double x = UNIFORM(all.min.x, all.max.x), z = UNIFORM(all.min.z, all.max.z);
    return (karst_point){x, karst_snapshot_height(NOW(d->world), x, z), z};
}

static draw draw_for(karst_world *world, int variant, uint64_t seed) {
    draw made = {.world = world, .seed = seed, .variant = variant}, *d = &made;
    const karst_snapshot *now = NOW(world);
    const karst_rect all = info_of(world).vertices;
    d->at = place(d);
    d->to = place(d);
    d->vertices = (karst_rect){all.x + INTEGER(0, all.width - 8), 0, 7, 7};
    d->vertices.z = all.z + INTEGER(0, all.height - 8);
    d->component = karst_snapshot_component_at(now, d->at.x, d->at.z);
    karst_material material = karst_material_default();
    do d->material = INTEGER(1, 12);
    while (!karst_snapshot_material(now, d->material, &material));
    d->layer = karst_snapshot_layer_at(now, INTEGER(0, karst_snapshot_layer_count(now) - 1));
    d->spline = karst_snapshot_next_spline(now, INTEGER(0, 1));
    d->kind = INTEGER(1, 3);
    d->share = UNIFORM(0.2, 1);
    return made;
}

static karst_result volume_tool(draw *d) {
    static _Alignas(max_align_t) unsigned char def[512];
    karst_volume_tool_default(d->variant, karst_ball(d->at, 1 + 2 * d->share), def);
    return karst_world_use_volume_tool(d->world, d->variant, def, NULL, E);
}

static karst_result volume_copy(draw *d) {
    const karst_box box = {above(d->at, -1), {d->at.x + 2, d->at.y + 1, d->at.z + 2}};
    karst_volume_clip *clip;
    assert_ok(karst_snapshot_copy_volume(NOW(d->world), box, &clip, E));
    const karst_paste_volume_def def = karst_paste_volume_def_default(d->to);
    const karst_result result = karst_world_paste_volume(d->world, clip, &def, NULL, E);
    karst_volume_clip_destroy(clip);
    return result;
}

static karst_result stroke(draw *d) {
    static const uint16_t image[] = {0, 65535, 30000, 9000};
    karst_stroke_def def = karst_stroke_def_default(d->variant);
    def.brush = INTEGER(KARST_BRUSH_CIRCLE, KARST_BRUSH_COMPONENT);
    def.mask = INTEGER(KARST_MASK_INSIDE, KARST_MASK_IGNORE);
    def.clear_volume = INTEGER(0, 1);
    def.radius_m = def.tool == KARST_TOOL_HOLES ? 1 : 12 * d->share;
    def.spacing = def.tool == KARST_TOOL_HOLES ? 20 : 1;
    def.image = (karst_stencil){image, 2, 2};
    def.source_rect = d->vertices;
    def.material = d->material, def.strength = d->share, def.talus_deg = 5, def.iterations = 3;
    const karst_pointer path[] = {karst_pointer_at(d->at.x, d->at.z),
                                  karst_pointer_at(d->to.x, d->to.z)};
    for (int32_t m = 1; def.tool == KARST_TOOL_PAINT_ERASE && m <= 12; m++) {
        uint8_t weights[49] = {0};
        karst_snapshot_read_weights(NOW(d->world), d->vertices, m, weights, NULL);
        if (weights[0]) def.material = m;
    }
    karst_stroke *live;
    if (INTEGER(0, 1)) return karst_world_stroke(d->world, &def, path, 2, NULL, E);
    const karst_result result = karst_stroke_begin(d->world, &def, &live, E);
    if (result != KARST_OK) return result;
    for (int i = 0; i < 2; i++) assert_ok(karst_stroke_move(live, path[i], E));
    assert_ok(karst_stroke_tick(live, 0.3, E));
    return karst_stroke_end(live, NULL, E);
}

// The default paint needs the first five materials, which other moves remove and unblend.
static karst_result restock(draw *d) {
    for (int32_t id = KARST_GRASS; id <= KARST_SNOW; id++) {
        karst_material material = karst_material_default();
        snprintf(material.name, sizeof material.name, "stock %d", (int)id);
        karst_snapshot_material(NOW(d->world), id, &material);
        material.blended = true;
        assert_ok(karst_world_set_material(d->world, id, &material, E));
    }
    return KARST_OK;
}

static karst_result write_array(draw *d) {
    uint16_t heights[49];
    uint8_t bytes[49];
    const uint8_t *weights = bytes;
    assert_ok(karst_snapshot_read_heights(NOW(d->world), d->vertices, heights, E));
    for (int i = 0; i < 49; i++) heights[i] ^= INTEGER(0, 255), bytes[i] = INTEGER(0, 1) * 200;
    switch (d->variant) {
    case 0: return karst_world_write_heights(d->world, d->vertices, heights, E);
    case 1: return karst_world_write_weights(d->world, d->vertices, &d->material, &weights, 1, E);
    case 2: return karst_world_write_holes(d->world, d->vertices, bytes, E);
    case 3: return karst_world_write_mask(d->world, d->vertices, bytes, E);
    case 4: return karst_world_clear_mask(d->world, E);
    case 5: return karst_world_paint_default(d->world, E);
    default: return karst_world_set_data(d->world, "score", bytes, sizeof bytes, E);
    }
}

static karst_result generate(draw *d) {
    karst_recipe *recipe;
    assert_ok(karst_recipe_create(karst_snapshot_context(NOW(d->world)), d->seed, &recipe, E));
    karst_feature hill = karst_feature_default(KARST_FEATURE_HILL);
    hill.at = d->at, hill.radius_m = 9, hill.height_m = 3;
    assert_ok(karst_recipe_add(recipe, &hill, E));
    const karst_result result = karst_world_generate(d->world, recipe, NULL, E);
    karst_recipe_destroy(recipe);
    return result;
}

static karst_result manage(draw *d) {
    const karst_rect grid = karst_snapshot_components(NOW(d->world));
    const karst_rect west = {grid.x, grid.z, 1, grid.height};
    const karst_rect north = {d->component.x, grid.z - 1, 1, 1};
    const karst_rect wide = {grid.x, grid.z, grid.width, (grid.height + 1) / 2};
    switch (d->variant) {
    case 0: return karst_world_select_components(d->world, wide, true, E);
    case 1: return karst_world_clear_selection(d->world, E);
    case 2: return karst_world_add_components(d->world, north, E);
    case 3: return karst_world_delete_components(d->world, d->component, E);
    case 4: return grid.width < 4 ? KARST_OK : karst_world_delete_components(d->world, west, E);
    case 5: return karst_world_set_component_size(d->world, 15, INTEGER(1, 2), E);
    case 6: return karst_world_resample(d->world, (int32_t)(50 + 40 * d->share), 70, E);
    case 7: return karst_world_set_range(d->world, -40 * d->share, UNIFORM(4, 60), NULL, E);
    default: return karst_world_set_origin(d->world, -9 * d->share, UNIFORM(-9, 9), E);
    }
}

static karst_result layers(draw *d) {
    karst_layer layer = karst_layer_default();
    assert_true(karst_snapshot_layer(NOW(d->world), d->layer, &layer));
    layer.strength = UNIFORM(-0.5, 1.5);
    layer.hidden = !INTEGER(0, 4);
    layer.locked = !INTEGER(0, 4);
    switch (d->variant) {
    case 0: return karst_world_set_layer(d->world, d->layer, &layer, E);
    case 1: return karst_world_activate_layer(d->world, d->layer, E);
    case 2: return karst_world_move_layer(d->world, d->layer, 1, E);
    case 3: return karst_world_clear_layer(d->world, d->layer, E);
    case 4: return karst_world_remove_layer(d->world, d->layer, E);
    case 5: return karst_world_merge_layer(d->world, d->layer, E);
    default: return karst_world_add_layer(d->world, NULL, NULL, E);
    }
}

static karst_result splines(draw *d) {
    const karst_point near = {d->at.x + 7, d->at.y - 2, d->at.z + 3};
    const karst_spline_point points[] = {{d->at, 3, 4}, {near, 2, 4}, {d->to, 4, 2}};
    karst_spline_def def = karst_spline_def_default();
    def.points = points, def.count = 3, def.material = d->material, def.depth_m = d->share;
    switch (d->variant) {
    case 0: return karst_world_set_spline(d->world, d->spline, &def, E);
    case 1: return karst_world_set_spline_point(d->world, d->spline, 0, points[0], E);
    case 2: return karst_world_remove_spline(d->world, d->spline, E);
    case 3: def.count = 2; return karst_world_bore_spline(d->world, &def, 1, E);
    default: return karst_world_add_spline(d->world, &def, NULL, E);
    }
}

static karst_result materials(draw *d) {
    karst_material material = karst_material_default();
    karst_strata strata = {.size = sizeof strata};
    karst_snapshot_strata(NOW(d->world), &strata);
    strata.materials[0] = d->material;
    assert_true(karst_snapshot_material(NOW(d->world), d->material, &material));
    snprintf(material.name, sizeof material.name, "kind %d", (int)INTEGER(0, 1 << 20));
    material.blended = INTEGER(0, 2) != 0;
    switch (d->variant) {
    case 0: return karst_world_add_material(d->world, &material, false, NULL, E);
    case 1: return karst_world_set_material(d->world, d->material, &material, E);
    case 2: return karst_world_remove_material(d->world, d->material, 0, E);
    default: return karst_world_set_strata(d->world, &strata, E);
    }
}

static karst_result water(draw *d) {
    const karst_point air = above(d->at, 0.5);
    const int32_t source = karst_snapshot_next_source(NOW(d->world), 0);
    const karst_source_def spring = karst_spring(air, 0.5), drain = karst_drain(air, 0.5);
    const karst_box box = {{-1e3, -1e3, -1e3}, {d->at.x, 1e3, 1e3}};
    karst_water_def def = karst_water_def_default();
    def.sea = INTEGER(0, 1), def.rim = INTEGER(0, 1), def.sea_level_m = -3 * d->share;
    switch (d->variant) {
    case 0: return karst_world_pour(d->world, air, 20 * d->share, NULL, E);
    case 1: return karst_world_fill_basin(d->world, air, d->at.y + 0.1, NULL, E);
    case 2: return karst_world_remove_water(d->world, air, 5, NULL, E);
    case 3: return karst_world_clear_water(d->world, box, NULL, E);
    case 4: return karst_world_add_source(d->world, &spring, NULL, E);
    case 5: return karst_world_set_source(d->world, source, &drain, E);
    case 6: return karst_world_remove_source(d->world, source, E);
    case 7: return karst_world_set_water_settings(d->world, &def, E);
    case 8: return karst_world_reset_water(d->world, E);
    default: return karst_world_flow(d->world, 0.5, NULL, E);
    }
}

static bool take_id(void *user, const karst_plant *plant) {
    *(uint64_t *)user = plant->id;
    return false;
}

static karst_result plants(draw *d) {
    karst_scatter_def scatter = karst_scatter_def_default(d->kind);
    scatter.count = 25, scatter.seed = d->seed, scatter.floors = KARST_FLOORS_ALL;
    karst_plant_brush brush = karst_plant_brush_default(d->kind, d->at);
    brush.to = d->to, brush.density = 0.02;
    const karst_plant_def one = karst_plant_def_default(d->kind, d->at);
    karst_plant_kind kind = karst_plant_kind_default();
    snprintf(kind.name, sizeof kind.name, "weed %d", (int)INTEGER(0, 1 << 20));
    kind.materials[0] = INTEGER(0, 1) * d->material;
    uint64_t id = 1;
    karst_snapshot_plants(NOW(d->world), scatter.region, take_id, &id);
    switch (d->variant) {
    case 0: return karst_world_scatter(d->world, &scatter, NULL, E);
    case 1: return karst_world_paint_plants(d->world, &brush, NULL, E);
    case 2: return karst_world_erase_plants(d->world, &brush, NULL, E);
    case 3: return karst_world_add_plant(d->world, &one, NULL, E);
    case 4: return karst_world_remove_plant(d->world, id, E);
    case 5: return karst_world_clear_plants(d->world, d->kind, scatter.region, NULL, E);
    case 6: return karst_world_add_plant_kind(d->world, &kind, NULL, E);
    case 7: return karst_world_set_plant_kind(d->world, d->kind, &kind, E);
    default: return karst_world_remove_plant_kind(d->world, INTEGER(3, 4), E);
    }
}

typedef struct family {
    const char *name;
    karst_result (*make)(draw *d);
    int variants;
} family;

static const family families[] = {{"volume tool", volume_tool, KARST_VOLUME_REMOVE_BLOCKS + 1},
                                  {"volume copy", volume_copy, 1},
                                  {"stroke", stroke, KARST_TOOL_CUSTOM},
                                  {"write", write_array, 7},
                                  {"generate", generate, 1},
                                  {"manage", manage, 9},
                                  {"layers", layers, 9},
                                  {"splines", splines, 6},
                                  {"materials", materials, 4},
                                  {"water", water, 11},
                                  {"plants", plants, 9}};

int move_count(void) {
    int count = 0;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) count += families[i].variants;
    return count;
}

static const family *family_of(int *move) {
    const family *f = families;
    for (; *move >= f->variants; f++) *move -= f->variants;
    return f;
}

const char *move_name(int move) {
    static char name[64];
    const family *f = family_of(&move);
    snprintf(name, sizeof name, "%s %d", f->name, move);
    return name;
}

// What takes away would seldom find anything, so it shares a step with what puts it there.
static int giver_for(const family *f, int variant) {
    if (f->make == volume_tool && variant == KARST_VOLUME_REMOVE_BLOCKS) return variant - 1;
    if (f->make == volume_tool && variant >= KARST_VOLUME_PAINT && variant <= KARST_VOLUME_RESTORE)
        return KARST_VOLUME_FILL;
    if (f->make != water) return -1;
    return variant == 2 || variant == 3 ? 0 : variant == 5 ? 4 : -1;
}

karst_result make_move(karst_world *world, int move, uint64_t seed) {
    const family *f = family_of(&move);
    draw d = draw_for(world, move, seed);
    const int first = giver_for(f, move);
    const bool repaints = f->make == generate || (f->make == write_array && move == 5);
    if (first < 0 && !repaints) return f->make(&d);
    draw giving = draw_for(world, first, seed);
    giving.at.x += 1;
    assert_ok(karst_world_begin_group(world, "Pair", E));
    karst_result result = repaints ? restock(&d) : f->make(&giving);
    if (result == KARST_OK) result = f->make(&d);
    (result == KARST_OK ? karst_world_end_group : karst_world_cancel_group)(world);
    return result;
}

karst_world *hilly_world(void) {
    karst_world_def def = test_flat_def();
    karst_world_def_components(&def, 15, 1, 5, 5);
    def.context = test_context(NULL, 1);
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, E));
    karst_context_release(def.context);
    static uint16_t heights[76][76];
    for (int z = 0; z < 76; z++)
        for (int x = 0; x < 76; x++)
            heights[z][x] = (uint16_t)lround(32768 + 3000 * sin(x * 0.13) * cos(z * 0.09));
    assert_ok(karst_world_write_heights(world, (karst_rect){0, 0, 76, 76}, heights[0], E));
    karst_world_clear_history(world);
    return world;
}

karst_world *reopened(const karst_world *world) {
    void *data;
    size_t bytes;
    karst_open_def def = karst_open_def_default();
    def.context = karst_snapshot_context(NOW(world));
    karst_world *again;
    assert_ok(karst_snapshot_save_memory(NOW(world), NULL, &data, &bytes, E));
    assert_ok(karst_world_open_memory(data, bytes, &def, &again, E));
    karst_context_free(def.context, data);
    assert_true(test_hash(again) == test_hash(world));
    return again;
}

// Some sample within a cell or two under its foot is solid, and some as near above it is not.
static bool assert_standing(void *user, const karst_plant *plant) {
    bool ground = false, air = false;
    for (int i = 0; i < 18; i++) {
        const int column = i % 3 - 1, row = i / 3 % 3 - 1, depth = i / 9;
        const karst_point foot = {plant->at.x + 0.25 * column, plant->at.y - plant->offset_m,
                                  plant->at.z + 0.25 * row};
        ground |= karst_snapshot_is_solid(user, above(foot, -0.1 - 0.2 * depth));
        air |= !karst_snapshot_is_solid(user, above(foot, 0.1 + 0.2 * depth));
    }
    if (!ground || !air)
        fail_msg("the plant at %g, %g, %g %s", plant->at.x, plant->at.y, plant->at.z,
                 ground ? "is buried" : "floats");
    return true;
}

void assert_sound(const karst_world *world) {
    const karst_rect all = info_of(world).vertices;
    const size_t area = (size_t)all.width * (size_t)all.height;
    uint8_t *weights = malloc(area);
    int *sums = calloc(area, sizeof *sums);
    for (int id = 1; id < KARST_FIRST_BUILT; id++) {
        karst_material material = karst_material_default();
        if (!karst_snapshot_material(NOW(world), id, &material) || !material.blended) continue;
        assert_ok(karst_snapshot_read_weights(NOW(world), all, id, weights, E));
        for (size_t i = 0; i < area; i++) sums[i] += weights[i];
    }
    for (size_t i = 0; i < area; i++)
        if (sums[i] != 255) fail_msg("the weights of vertex %zu sum to %d", i, sums[i]);
    free(weights);
    free(sums);
    assert_near(karst_snapshot_water_volume(NOW(world), karst_box_all()), ledger_of(world).held_m3,
                1e-8);
    karst_snapshot_plants(NOW(world), karst_scatter_def_default(0).region, assert_standing,
                          (void *)NOW(world));
}
