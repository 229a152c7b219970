#include "ground.h"

#include "land/layout.h"
#include "land/materials.h"
#include "world/world.h"

double hills(double x, double z) {
    return 4.0 * sin(x * 0.11) * cos(z * 0.07) + 1.5 * sin(x * 0.31 + z * 0.23);
}

double incline(double x, double z) {
    return 0.125 * x - 0.0625 * z;
}

void set_shape(karst_world *world, shape_fn *shape) {
    heights h;
    EACH_VERTEX(x, z) h.at[z][x] = (uint16_t)lround(32768.0 + shape(x, z) / STEP);
    assert_ok(karst_world_write_heights(world, ALL, h.at[0], &test_error));
}

karst_world *ground_in(karst_context *context, shape_fn *shape) {
    karst_world_def def = test_flat_def();
    karst_world_def_components(&def, 63, 1, 2, 2);
    def.context = context;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    karst_context_release(context);
    if (shape) set_shape(world, shape);
    karst_world_clear_history(world);
    return world;
}

karst_world *ground(shape_fn *shape) {
    return ground_in(test_context(NULL, 1), shape);
}

heights heights_of(const karst_world *world) {
    heights h;
    assert_ok(karst_snapshot_read_heights(NOW(world), ALL, h.at[0], &test_error));
    return h;
}

void assert_heights(const karst_world *world, const heights *want) {
    const heights got = heights_of(world);
    EACH_VERTEX(x, z)
    if (got.at[z][x] != want->at[z][x])
        fail_msg("vertex %d, %d is %d, not %d", x, z, got.at[z][x], want->at[z][x]);
}

static karst_world_info info_of(const karst_world *world) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(NOW(world), &info);
    return info;
}

double height_at(const karst_world *world, int x, int z) {
    uint16_t h;
    assert_ok(karst_snapshot_read_heights(NOW(world), (karst_rect){x, z, 1, 1}, &h, &test_error));
    return ks_height_m(ks_layout_of(NOW(world)), h);
}

int weight_at(const karst_world *world, int material, int x, int z) {
    uint8_t weight;
    assert_ok(karst_snapshot_read_weights(NOW(world), (karst_rect){x, z, 1, 1}, material, &weight,
                                          &test_error));
    return weight;
}

int hole_at(const karst_world *world, int x, int z) {
    uint8_t hole;
    assert_ok(karst_snapshot_read_holes(NOW(world), (karst_rect){x, z, 1, 1}, &hole, &test_error));
    return hole != 0;
}

void assert_weights_sum(const karst_world *world) {
    const karst_rect all = info_of(world).vertices;
    const size_t area = ks_rect_area(all);
    uint8_t *weights = malloc(area);
    int *sums = calloc(area, sizeof *sums);
    for (int id = 1; id < KARST_FIRST_BUILT; id++) {
        karst_material material = karst_material_default();
        if (!karst_snapshot_material(NOW(world), id, &material) || !material.blended) continue;
        assert_ok(karst_snapshot_read_weights(NOW(world), all, id, weights, &test_error));
        for (size_t i = 0; i < area; i++) sums[i] += weights[i];
    }
    for (size_t i = 0; i < area; i++)
        if (sums[i] != 255) fail_msg("the weights of vertex %zu sum to %d", i, sums[i]);
    free(weights);
    free(sums);
}

karst_stroke_def hard_brush(karst_tool tool, double radius_m) {
    karst_stroke_def def = karst_stroke_def_default(tool);
    def.radius_m = radius_m;
    def.falloff = 0.0;
    return def;
}

karst_stroke_def whole_map(karst_tool tool) {
    karst_stroke_def def = karst_stroke_def_default(tool);
    def.brush = KARST_BRUSH_ALL;
    return def;
}

karst_stroke_report dab(karst_world *world, karst_stroke_def def, double x, double z) {
    const karst_pointer at = karst_pointer_at(x, z);
    karst_stroke_report report = {.size = sizeof report};
    assert_ok(karst_world_stroke(world, &def, &at, 1, &report, &test_error));
    return report;
}

void dab_inverted(karst_world *world, karst_stroke_def def, double x, double z) {
    karst_pointer at = karst_pointer_at(x, z);
    at.invert = true;
    assert_ok(karst_world_stroke(world, &def, &at, 1, NULL, &test_error));
}

void drag(karst_world *world, karst_stroke_def def, double x0, double z0, double x1, double z1) {
    const karst_pointer path[] = {karst_pointer_at(x0, z0), karst_pointer_at(x1, z1)};
    assert_ok(karst_world_stroke(world, &def, path, 2, NULL, &test_error));
}

void raise_disc(karst_world *world, double x, double z, double radius_m, double amount_m) {
    karst_stroke_def def = hard_brush(KARST_TOOL_RAISE, radius_m);
    def.amount_m = amount_m;
    dab(world, def, x, z);
}

void paint_disc(karst_world *world, int material, double x, double z, double radius_m,
                double strength) {
    karst_stroke_def def = hard_brush(KARST_TOOL_PAINT, radius_m);
    def.material = material;
    def.strength = strength;
    dab(world, def, x, z);
}

int32_t add_layer(karst_world *world) {
    int32_t id;
    assert_ok(karst_world_add_layer(world, NULL, &id, &test_error));
    return id;
}

void set_layer(karst_world *world, int32_t id, double strength, bool hidden, bool locked) {
    karst_layer layer = karst_layer_default();
    assert_true(karst_snapshot_layer(NOW(world), id, &layer));
    layer.strength = strength;
    layer.hidden = hidden;
    layer.locked = locked;
    assert_ok(karst_world_set_layer(world, id, &layer, &test_error));
}

void put_material(karst_world *world, int32_t id, const char *name, bool blended) {
    karst_material material = karst_material_default();
    material.blended = blended;
    karst_snapshot *draft;
    assert_ok(ks_world_begin(world, &draft, &test_error));
    if (name) {
        snprintf(material.name, sizeof material.name, "%s", name);
        assert_ok(ks_material_put(draft, id, &material, &test_error));
    } else {
        assert_true(ks_put(draft, KS_MATERIALS, (ks_key){id, 0, 0}, NULL));
    }
    assert_ok(ks_world_finish(world, draft, KARST_OK, "Material", &test_error));
}

typedef struct checking {
    const karst_snapshot *snapshot;
    const ks_stored *stored;
} checking;

static bool check_block(void *user, ks_key key, const ks_block *block) {
    const checking *c = user;
    if (block->size > c->stored->max_size || !c->stored->valid(c->snapshot, key, block))
        fail_msg("block %d, %d, %d of the %s is not valid", key.x, key.y, key.z, c->stored->name);
    return true;
}

void assert_storable(const karst_world *world) {
    for (ks_modules module = ks_world_modules; *module; module++) {
        for (size_t i = 0; i < (*module)->stored_count; i++) {
            checking c = {NOW(world), &(*module)->stored[i]};
            ks_tree_visit(c.snapshot->trees[c.stored->channel], ks_span_all(), check_block, &c);
        }
    }
}
