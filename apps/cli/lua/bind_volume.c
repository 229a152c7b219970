// bind_volume.c: the volume tools, samples, and copy and paste.
#include "lua/bind_volume.h"

#include <karst/aim.h>
#include <karst/query.h>
#include <karst/samples.h>

#include "lua/bind_pieces.h"

#define CLIP "karst.volume_clip"

karst_shape script_get_shape(script_options *options) {
    karst_shape shape = karst_ball((karst_point){0.0, 0.0, 0.0}, 0.0);
    const bool stretched = script_get_point(options, "to", &shape.to);
    const bool sized = script_get_point(options, "size", &shape.size_m);
    const bool turned = script_get_point(options, "turn", &shape.turn_deg);
    script_get_params(options, karst_shape_params(), &shape);
    const bool box = shape.kind == KARST_SHAPE_BOX, ends = !box && shape.kind != KARST_SHAPE_BALL;
    if (stretched && !ends) script_fail(options->lua, "to is only for a capsule or a cylinder");
    if ((sized || turned) && !box) script_fail(options->lua, "size and turn are only for a box");
    script_require(options, "at");
    script_require(options, box ? "size" : "radius");
    if (ends) script_require(options, "to");
    return shape;
}

void script_push_shape(lua_State *lua, const karst_shape *shape) {
    lua_newtable(lua);
    script_set_text(lua, "shape", karst_shape_params().items[0].choices[shape->kind]);
    script_set_point(lua, "at", shape->at);
    script_set_number(lua, "radius", shape->radius_m);
    if (shape->kind == KARST_SHAPE_BOX) {
        script_set_point(lua, "size", shape->size_m);
        script_set_point(lua, "turn", shape->turn_deg);
    } else if (shape->kind != KARST_SHAPE_BALL) {
        script_set_point(lua, "to", shape->to);
    }
}

// A material, or a list of them, for a definition's `only`.
static void read_only(script_options *options, int32_t only[KARST_MAX_ONLY_MATERIALS]) {
    lua_State *lua = options->lua;
    const int field = script_field(options, "only");
    if (!field) return;
    if (!lua_istable(lua, field)) {
        only[0] = script_to_material(lua, field, "only");
        return;
    }
    const size_t count = lua_rawlen(lua, field);
    if (count < 1 || count > KARST_MAX_ONLY_MATERIALS)
        script_fail(lua, "only must be a material, or a list of 1 to %d", KARST_MAX_ONLY_MATERIALS);
    for (size_t i = 0; i < count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, field, (lua_Integer)i + 1);
        only[i] = script_to_material(lua, -1, "an item of only");
    }
}

static void *read_def(lua_State *lua, karst_volume_tool tool, script_options *options) {
    karst_volume_tool_info info = {.size = sizeof info};
    karst_volume_tool_describe(tool, &info);
    karst_shape shape = karst_ball((karst_point){0.0, 0.0, 0.0}, 1.0);
    if (info.shape_offset) {
        shape = script_get_shape(options);
    } else {
        script_require(options, "at");
        script_get_point(options, "at", &shape.at);
        shape.to = shape.at;
    }
    void *def = script_scratch(lua, 1, info.def_size);
    karst_volume_tool_default(tool, shape, def);
    script_get_params(options, info.params, def);
    return def;
}

static int use(lua_State *lua, karst_volume_tool tool) {
    karst_world *world = script_self(lua);
    script_options options = script_begin(lua, 2);
    void *def = read_def(lua, tool, &options);
    const int from = tool == KARST_VOLUME_RESTORE ? script_field(&options, "from") : 0;
    if (from)
        ((karst_restore_volume_def *)def)->snapshot =
            karst_world_snapshot(script_to_world(lua, from, "from"));
    if (tool == KARST_VOLUME_DIG) read_only(&options, ((karst_dig_def *)def)->only);
    if (tool == KARST_VOLUME_SETTLE) read_only(&options, ((karst_settle_def *)def)->only);
    script_end(&options);
    karst_edit_report report = {.size = sizeof report};
    SCRIPT_TRY(lua, karst_world_use_volume_tool(world, tool, def, &report, &error));
    const bool removes = tool == KARST_VOLUME_DIG || tool == KARST_VOLUME_REMOVE_BLOCKS;
    script_push_report(lua, &report, removes ? -1.0 : 1.0);
    if (tool == KARST_VOLUME_DIG) script_set_integer(lua, "crumbs", (int64_t)report.crumbs);
    if (tool <= KARST_VOLUME_FILL && isfinite(report.left))
        script_set_number(lua, "left", report.left);
    return 1;
}

#define TOOL(name, tool)                                                                           \
    static int name(lua_State *lua) {                                                              \
        return use(lua, tool);                                                                     \
    }
TOOL(dig, KARST_VOLUME_DIG)
TOOL(fill, KARST_VOLUME_FILL)
TOOL(flatten, KARST_VOLUME_FLATTEN)
TOOL(smooth, KARST_VOLUME_SMOOTH)
TOOL(paint, KARST_VOLUME_PAINT)
TOOL(restore, KARST_VOLUME_RESTORE)
TOOL(place_blocks, KARST_VOLUME_PLACE_BLOCKS)
TOOL(remove_blocks, KARST_VOLUME_REMOVE_BLOCKS)
TOOL(settle, KARST_VOLUME_SETTLE)

static int blocks_box(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    script_options options = script_begin(lua, 2);
    const karst_blocks_def *def = read_def(lua, KARST_VOLUME_PLACE_BLOCKS, &options);
    script_end(&options);
    karst_box box;
    SCRIPT_TRY(lua, karst_snapshot_blocks_box(snapshot, def, &box, &error));
    script_push_box(lua, box);
    return 1;
}

// The script's `hand` table carries the timing from one call to the next.
static int aim(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    karst_aim_def def = karst_aim_def_default((karst_point){0, 0, 0}, (karst_point){0, 0, 0});
    karst_aim state = {.size = sizeof state};
    karst_bool held = false;
    double elapsed_s = 0.0;
    script_options options = script_begin(lua, 2);
    script_require(&options, "from");
    script_require(&options, "dir");
    script_get_params(&options, karst_aim_params(), &def);
    if (script_get_bool(&options, "held", &held)) {
        script_require(&options, "hand");
        script_require(&options, "elapsed");
    }
    script_get_number(&options, "elapsed", &elapsed_s);
    const int hand = script_field(&options, "hand");
    script_end(&options);
    if (hand) {
        if (!lua_istable(lua, hand)) script_fail(lua, "hand must be a table, such as {}");
        script_options kept = script_begin(lua, hand);
        script_get_bool(&kept, "held", &state.held);
        script_get_number(&kept, "wait", &state.wait_s);
    }
    SCRIPT_TRY(lua, karst_aim_update(&state, snapshot, &def, held, elapsed_s, &error));
    if (hand) {
        lua_pushvalue(lua, hand);
        script_set_bool(lua, "held", state.held);
        script_set_number(lua, "wait", state.wait_s);
        script_set_bool(lua, "fire", state.fire);
    }
    if (!state.hit.found) {
        lua_pushnil(lua);
        return 1;
    }
    lua_newtable(lua);
    script_set_point(lua, "at", state.shape.at);
    script_set_number(lua, "radius", state.shape.radius_m);
    return 1;
}

static int is_solid(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    lua_pushboolean(lua, karst_snapshot_is_solid(snapshot, script_to_point(lua, 2, "point")));
    return 1;
}

static int material_at(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    script_push_material(lua,
                         karst_snapshot_material_at(snapshot, script_to_point(lua, 2, "point")));
    return 1;
}

static void to_indices(lua_State *lua, int index, const char *name, int32_t indices[3]) {
    double numbers[3];
    script_to_numbers(lua, index, name, "{x, y, z}", numbers, 3);
    for (int i = 0; i < 3; i++) {
        if (numbers[i] != floor(numbers[i]) || fabs(numbers[i]) > 1e9)
            script_fail(lua, "%s holds %g, but counts whole samples", name, numbers[i]);
        indices[i] = (int32_t)numbers[i];
    }
}

// From the two arguments after the colon. A box that karst will refuse counts as empty.
static karst_sample_box to_sample_box(lua_State *lua, size_t *count) {
    int32_t first[3], size[3];
    to_indices(lua, 2, "first", first);
    to_indices(lua, 3, "size", size);
    const double all = fmax(size[0], 0.0) * fmax(size[1], 0.0) * fmax(size[2], 0.0);
    *count = all <= KARST_MAX_BOX_SAMPLES ? (size_t)all : 0;
    return (karst_sample_box){first[0], first[1], first[2], size[0], size[1], size[2]};
}

static int read_samples(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    size_t count;
    const karst_sample_box box = to_sample_box(lua, &count);
    uint16_t *samples = script_scratch(lua, count, sizeof *samples);
    SCRIPT_TRY(lua, karst_snapshot_read_samples(snapshot, box, samples, &error));
    script_push_wholes(lua, samples, count, sizeof *samples);
    return 1;
}

static int write_samples(lua_State *lua) {
    karst_world *world = script_self(lua);
    lua_settop(lua, 5);
    script_options options = script_begin(lua, 5);
    const double detach_m3 = script_get_detach(&options);
    script_end(&options);
    size_t count;
    const karst_sample_box box = to_sample_box(lua, &count);
    const uint16_t *samples = count ? script_to_wholes(lua, 4, "samples", count, sizeof *samples)
                                    : script_scratch(lua, 0, 1);
    karst_edit_report report = {.size = sizeof report};
    SCRIPT_TRY(lua,
               karst_world_write_samples_with(world, box, samples, detach_m3, &report, &error));
    return script_push_report(lua, &report, 1.0);
}

static int read_sample(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    int32_t at[3];
    to_indices(lua, 2, "index", at);
    const int32_t level = lua_isnoneornil(lua, 3) ? 0 : script_to_integer(lua, 3, "level");
    uint16_t sample;
    SCRIPT_TRY(lua,
               karst_snapshot_read_sample(snapshot, level, at[0], at[1], at[2], &sample, &error));
    lua_pushinteger(lua, sample);
    return 1;
}

static void drop_clip(void *clip) {
    karst_volume_clip_destroy(clip);
}

static int copy_volume(lua_State *lua) {
    const karst_snapshot *snapshot = script_snapshot(lua);
    const karst_box box = script_to_box(lua, 2, "box");
    void **held = script_push_object(lua, CLIP, drop_clip);
    karst_volume_clip *clip;
    SCRIPT_TRY(lua, karst_snapshot_copy_volume(snapshot, box, &clip, &error));
    *held = clip;
    return 1;
}

static int paste_volume(lua_State *lua) {
    karst_world *world = script_self(lua);
    const karst_volume_clip *clip = script_test_object(lua, 2, CLIP);
    if (!clip) script_fail(lua, "give a clip from copy_volume first");
    karst_paste_volume_def def = karst_paste_volume_def_default((karst_point){0.0, 0.0, 0.0});
    script_options options = script_begin(lua, 3);
    script_require(&options, "at");
    script_get_params(&options, karst_paste_volume_params(), &def);
    script_end(&options);
    karst_edit_report report = {.size = sizeof report};
    SCRIPT_TRY(lua, karst_world_paste_volume(world, clip, &def, &report, &error));
    return script_push_report(lua, &report, 1.0);
}

void bind_volume(lua_State *lua) {
    static const luaL_Reg methods[] = {{"dig", dig},
                                       {"fill", fill},
                                       {"flatten_volume", flatten},
                                       {"smooth_volume", smooth},
                                       {"paint_volume", paint},
                                       {"restore_volume", restore},
                                       {"place_blocks", place_blocks},
                                       {"remove_blocks", remove_blocks},
                                       {"settle", settle},
                                       {"blocks_box", blocks_box},
                                       {"aim", aim},
                                       {"is_solid", is_solid},
                                       {"material_at", material_at},
                                       {"read_samples", read_samples},
                                       {"write_samples", write_samples},
                                       {"read_sample", read_sample},
                                       {"copy_volume", copy_volume},
                                       {"paste_volume", paste_volume},
                                       {NULL, NULL}};
    script_add_type(lua, CLIP, (const luaL_Reg[]){{NULL, NULL}});
    script_add_methods(lua, methods);
}
