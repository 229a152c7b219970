// volume.c: the Volume mode. A drag acts along the surface as it was at the press, so that it cuts
// a groove and does not run away from the camera. A pointer at rest works its way inwards.
#include <karst/generate.h>
#include <karst/samples.h>

#include "mode.h"
#include "task.h"

#define REST_S 0.3
#define REPEAT_S 0.15
#define DEF_WORDS 64
#define ROOM_M 1.5 // A fill stops this far before the camera.

// The library's tools come first, in its order.
enum { TUNNEL = KARST_VOLUME_REMOVE_BLOCKS + 1, FEATURE, COPY, PASTE, TOOLS };

typedef enum plane { PLANE_LEVEL, PLANE_SURFACE } plane;

typedef struct volume {
    double defs[TUNNEL][DEF_WORDS]; // Each holds a definition of its tool's own type.
    karst_shape shape;
    double length_m, sink;
    plane plane;
    double tunnel_m, tunnel_deg;
    karst_feature feature;
    double margin_m;
    karst_volume_clip *clip;
    karst_point clip_size; // And, as `y`, its height.
    double clip_below_m;   // How far it reaches under the ground where it was copied.
    karst_paste_volume_def paste;
    int32_t followed; // The editor's material, as it was last handed to the tools.
    karst_point used_at;
    double used_s;
} volume;

static volume *state_of(const editor *ed) {
    return ed->states[MODE_VOLUME];
}

static karst_volume_tool_info info_of(int tool) {
    karst_volume_tool_info info = {.size = sizeof info};
    karst_volume_tool_describe((karst_volume_tool)tool, &info);
    return info;
}

static bool describe(int tool, tool_info *out) {
    static const tool_info rows[TOOLS] = {
        {"Dig", "dig", .help = "Drag to cut a groove, or hold still to dig deeper.",
         .inverse = "Fills."},
        {"Fill", "fill", .help = "Drag to add ground, or hold still to build it up.",
         .inverse = "Digs."},
        {"Flatten", "flatten", .inverse = NULL},
        {"Smooth", "smooth", .inverse = NULL},
        {"Paint", "brush", .inverse = NULL},
        {"Restore", "restore", .inverse = NULL},
        {"Build", "cube", .inverse = "Removes them."},
        {"Unbuild", "uncube", .inverse = "Places them."},
        {"Tunnel", "tunnel", "Tunnel", "Click a slope to bore into it, the way that you look.",
         NULL, false},
        {"Feature", "arch", "Add feature",
         "Click to grow a rough chamber, boulder or vein. Drag for those with two ends.", NULL,
         false},
        {"Copy", "copy", "Copy volume", "Drag over ground to copy it, with its caves.", NULL,
         false},
        {"Paste", "paste", "Paste volume", "Click to lay down what was copied.", NULL, false}};
    if (!mode_describe_row(rows, TOOLS, tool, out)) return false;
    if (!out->title) out->title = info_of(tool).title;
    if (!out->help) out->help = info_of(tool).help;
    return true;
}

static void adopt(editor *ed) {
    volume *self = state_of(ed);
    const double radius = tidy(within(box_width(editor_info(ed).bounds) / 80.0, 2.5, 10.0));
    self->shape = karst_ball(point(0, 0, 0), radius);
    self->shape.size_m = scaled(point(1, 1, 1), 2.0 * radius);
    for (int tool = 0; tool < TUNNEL; tool++) {
        g_assert(info_of(tool).def_size <= sizeof self->defs[tool]);
        karst_volume_tool_default((karst_volume_tool)tool, self->shape, self->defs[tool]);
    }
    self->length_m = 2.0 * radius;
    self->tunnel_m = 10.0 * radius;
    self->tunnel_deg = -10.0;
    self->margin_m = 4.0;
    self->followed = 0;
    self->feature = karst_feature_default(KARST_FEATURE_CHAMBER);
    self->feature.size_m = scaled(point(5, 3, 5), radius);
    self->feature.roughness_m = tidy(0.3 * radius);
    self->feature.scale_m = tidy(2.0 * radius);
    self->paste = karst_paste_volume_def_default(point(0, 0, 0));
}

// The panel.

static void set_material(volume *self, int tool, size_t offset) {
    memcpy((char *)self->defs[tool] + offset, &self->followed, sizeof self->followed);
}

// Choosing from the list of materials also chooses what these tools use.
static bool sync_state(editor *ed) {
    volume *self = state_of(ed);
    if (self->followed == ed->material) return false;
    self->followed = ed->material;
    set_material(self, KARST_VOLUME_FILL, offsetof(karst_fill_def, material));
    set_material(self, KARST_VOLUME_PAINT, offsetof(karst_paint_volume_def, material));
    if (ed->material >= KARST_FIRST_BUILT)
        set_material(self, KARST_VOLUME_PLACE_BLOCKS, offsetof(karst_blocks_def, material));
    return false;
}

static void rebuild(editor *ed, void *data G_GNUC_UNUSED) {
    editor_refresh(ed, STALE_TOOL);
}

static void add_radius(editor *ed, form *rows) {
    form_number(rows, "radius", &state_of(ed)->shape.radius_m, editor_info(ed).cell_m,
                KARST_MAX_SHAPE_RADIUS_CELLS * editor_info(ed).cell_m, "m",
                "Of the brush. [ and ] change it.");
}

static void shape_panel(editor *ed, form *rows) {
    volume *self = state_of(ed);
    const karst_params params = karst_shape_params();
    form_on_change(rows, rebuild, true);
    form_param(rows, params, "shape", &self->shape.kind);
    form_on_change(rows, NULL, true);
    if (self->shape.kind == KARST_SHAPE_BOX) {
        form_param(rows, params, "size", &self->shape.size_m);
        form_param(rows, params, "turn", &self->shape.turn_deg);
    } else {
        add_radius(ed, rows);
    }
    if (self->shape.kind == KARST_SHAPE_CAPSULE || self->shape.kind == KARST_SHAPE_CYLINDER)
        form_number(rows, "length", &self->length_m, 0.1, 1000, "m", "It stands upright.");
    form_number(rows, "sink", &self->sink, -1, 1, "",
                "How far its centre lies in the ground, in radii.");
}

static karst_feature_info feature_of(karst_feature_kind kind) {
    karst_feature_info info = {.size = sizeof info};
    karst_feature_describe(kind, &info);
    return info;
}

static void feature_panel(editor *ed, form *rows) {
    karst_feature *feature = &state_of(ed)->feature;
    const char *names[32] = {NULL};
    int32_t kinds[32];
    size_t count = 0;
    for (karst_feature_kind kind = KARST_FEATURE_PASSAGE; count < 31 && feature_of(kind).name;
         kind++) {
        kinds[count] = (int32_t)kind;
        names[count++] = feature_of(kind).name;
    }
    form_on_change(rows, rebuild, true);
    form_ids(rows, "Kind", (int32_t *)&feature->kind, names, kinds, feature_of(feature->kind).help);
    form_on_change(rows, NULL, true);
    form_params(rows, feature_of(feature->kind).params, feature, "at to");
}

static void panel(editor *ed, form *rows) {
    volume *self = state_of(ed);
    const int tool = ed->tools[MODE_VOLUME];
    if (tool == TUNNEL) {
        add_radius(ed, rows);
        form_number(rows, "length", &self->tunnel_m, 1, 2000, "m", "From the mouth to the end.");
        form_number(rows, "slope", &self->tunnel_deg, -90, 90, "deg",
                    "Below zero it runs downhill.");
    } else if (tool == FEATURE) {
        feature_panel(ed, rows);
    } else if (tool == COPY) {
        form_number(rows, "margin", &self->margin_m, 0.5, 100, "m",
                    "Copied above and below the drag.");
    } else if (tool == PASTE) {
        form_params(rows, karst_paste_volume_params(), &self->paste, "at dry_run");
        if (!self->clip) form_note(rows, "Nothing has been copied yet.");
    } else {
        const karst_volume_tool_info info = info_of(tool);
        if (info.shape_offset) shape_panel(ed, rows);
        if (info.shape_offset) form_heading(rows, "Effect");
        if (tool == KARST_VOLUME_FLATTEN)
            form_choice(rows, "Plane", &self->plane,
                        (const char *[]){"level", "as the surface", NULL},
                        "It runs through the place where the drag begins.");
        form_params(rows, info.params, self->defs[tool], "at to through normal dry_run");
    }
}

// Where things go.

static int tool_with(const editor *ed, const pick *pointer) {
    const int tool = ed->tools[MODE_VOLUME];
    const bool paired = tool <= KARST_VOLUME_FILL || tool == KARST_VOLUME_PLACE_BLOCKS ||
                        tool == KARST_VOLUME_REMOVE_BLOCKS;
    return paired && pointer->invert ? tool ^ 1 : tool;
}

static bool is_blocks(int tool) {
    return tool == KARST_VOLUME_PLACE_BLOCKS || tool == KARST_VOLUME_REMOVE_BLOCKS;
}

static karst_shape shape_at(const volume *self, const pick *pointer) {
    karst_shape shape = self->shape;
    const double share = 0.25 + 0.75 * pointer->pressure;
    shape.size_m = scaled(shape.size_m, share);
    shape.radius_m = shape.kind == KARST_SHAPE_BOX ? shape.size_m.y / 2.0 : shape.radius_m * share;
    shape.at = shape.to = along(pointer->at, pointer->normal, -self->sink * shape.radius_m);
    if (shape.kind == KARST_SHAPE_BOX) shape.radius_m = 0.0;
    if (shape.kind == KARST_SHAPE_CAPSULE || shape.kind == KARST_SHAPE_CYLINDER) {
        shape.at.y -= self->length_m / 2.0;
        shape.to.y += self->length_m / 2.0;
    }
    return shape;
}

static double reach_of(const karst_shape *shape) {
    const karst_point size = shape->size_m;
    return shape->kind == KARST_SHAPE_BOX ? fmin(size.x, fmin(size.y, size.z)) / 2.0
                                          : shape->radius_m;
}

static karst_shape tunnel_at(const volume *self, const pick *pointer) {
    const double slope = self->tunnel_deg * RADIANS;
    const karst_point way = lifted(scaled(heading(pointer->direction), cos(slope)), sin(slope));
    return karst_capsule(pointer->at, along(pointer->at, way, self->tunnel_m),
                         self->shape.radius_m);
}

// Placing takes the blocks in front of the surface, and removing those behind it.
static karst_blocks_def blocks_at(const volume *self, int tool, const pick *first,
                                  const pick *last) {
    karst_blocks_def def;
    memcpy(&def, self->defs[tool], sizeof def);
    const double side = def.block_m * (tool == KARST_VOLUME_PLACE_BLOCKS ? 0.25 : -0.25);
    def.at = along(first->at, first->normal, side);
    def.to = along(last->at, last->normal, side);
    return def;
}

static karst_box copy_box(const volume *self, const pick *first, const pick *last) {
    const karst_box box = box_between(first->at, last->at);
    return (karst_box){lifted(box.min, -self->margin_m), lifted(box.max, self->margin_m)};
}

static karst_box paste_box(const volume *self, const pick *pointer) {
    const karst_point held = self->clip_size;
    const karst_point size = self->paste.quarter_turns % 2 ? point(held.z, held.y, held.x) : held;
    const karst_point corner =
        minus(pointer->at, point(size.x / 2.0, self->clip_below_m, size.z / 2.0));
    return (karst_box){corner, along(corner, size, 1.0)};
}

// The drag.

static karst_result use(editor *ed, int tool, const void *def, karst_point at, karst_error *error) {
    karst_edit_report report = {.size = sizeof report};
    TRY(karst_world_use_volume_tool(ed->world, (karst_volume_tool)tool, def, &report, error));
    editor_edited_at(ed, at, &report);
    return KARST_OK;
}

// With `join`, a ball is swept from the last one, unless the pointer has leapt to other ground.
static karst_result dab(editor *ed, const gesture *drag, bool join, karst_error *error) {
    volume *self = state_of(ed);
    const int tool = tool_with(ed, &drag->last);
    karst_shape shape = shape_at(self, &drag->last);
    const double gap = distance(self->used_at, shape.at);
    if (join && gap < 0.3 * reach_of(&shape)) return KARST_OK;
    const karst_point from = self->used_at;
    self->used_at = shape.at;
    self->used_s = editor_now();
    if (join && shape.kind == KARST_SHAPE_BALL && gap < 6.0 * shape.radius_m)
        shape = karst_capsule(from, shape.at, shape.radius_m);
    memcpy((char *)self->defs[tool] + info_of(tool).shape_offset, &shape, sizeof shape);
    if (tool != KARST_VOLUME_FLATTEN) return use(ed, tool, self->defs[tool], drag->last.at, error);
    karst_flatten_volume_def def;
    memcpy(&def, self->defs[tool], sizeof def);
    def.through = drag->first.at;
    def.normal = self->plane == PLANE_LEVEL ? point(0, 1, 0) : drag->first.normal;
    return use(ed, tool, &def, drag->last.at, error);
}

static bool dabs(const editor *ed) {
    return ed->tools[MODE_VOLUME] < KARST_VOLUME_PLACE_BLOCKS;
}

static karst_result press(editor *ed, gesture *drag, karst_error *error) {
    return dabs(ed) ? dab(ed, drag, false, error) : KARST_OK;
}

static karst_result move(editor *ed, gesture *drag, karst_error *error) {
    return dabs(ed) ? dab(ed, drag, true, error) : KARST_OK;
}

static karst_result tick(editor *ed, gesture *drag, karst_error *error) {
    volume *self = state_of(ed);
    const double now = editor_now();
    if (!dabs(ed) || now < drag->moved_s + REST_S || now < self->used_s + REPEAT_S ||
        !viewport_shows_newest(ed))
        return KARST_OK;
    pick deeper = drag->last;
    viewport_pick(ed, editor_snapshot(ed), &deeper);
    const double reach = reach_of(&self->shape);
    const bool buries = tool_with(ed, &deeper) == KARST_VOLUME_FILL &&
                        distance(deeper.at, ed->camera.eye) < 2.0 * reach + ROOM_M;
    // Once the hole breaks through, the ground far behind it is left alone.
    if (!deeper.on_ground || buries || distance(deeper.at, drag->last.at) > 3.0 * reach)
        return KARST_OK;
    drag->last = deeper;
    snapshot_hold(&drag->ground, editor_snapshot(ed));
    return dab(ed, drag, false, error);
}

static karst_result copy(editor *ed, const gesture *drag, karst_error *error) {
    volume *self = state_of(ed);
    const karst_box box = copy_box(self, &drag->first, &drag->last);
    if (box_width(box) < editor_info(ed).cell_m) return KARST_OK;
    karst_volume_clip *clip = NULL;
    TRY(karst_snapshot_copy_volume(editor_snapshot(ed), box, &clip, error));
    karst_volume_clip_destroy(self->clip);
    self->clip = clip;
    self->clip_size = minus(box.max, box.min);
    self->clip_below_m = self->clip_size.y / 2.0;
    viewport_toast(ed, "Copied %.1f × %.1f × %.1f m.", self->clip_size.x, self->clip_size.y,
                   self->clip_size.z);
    return KARST_OK;
}

static karst_result release(editor *ed, gesture *drag, karst_error *error) {
    volume *self = state_of(ed);
    const int tool = tool_with(ed, &drag->last);
    if (is_blocks(tool)) {
        const karst_blocks_def def = blocks_at(self, tool, &drag->first, &drag->last);
        return use(ed, tool, &def, drag->last.at, error);
    }
    if (tool == COPY) return copy(ed, drag, error);
    if (tool != PASTE) return KARST_OK;
    if (!self->clip)
        return karst_error_set(error, KARST_ERR_STATE, "drag with the Copy tool first");
    karst_edit_report report = {.size = sizeof report};
    self->paste.at = paste_box(self, &drag->last).min;
    TRY(karst_world_paste_volume(ed->world, self->clip, &self->paste, &report, error));
    editor_edited_at(ed, drag->last.at, &report);
    return KARST_OK;
}

static karst_result bore(edit_job *job, karst_error *error) {
    karst_edit_report report = {.size = sizeof report};
    TRY(karst_world_dig(job->world, job->arguments, &report, error));
    job->samples = report.samples;
    snprintf(job->outcome, sizeof job->outcome, "Dug out %.0f m³.", fabs(report.change_m3));
    return KARST_OK;
}

static karst_result grow(edit_job *job, karst_error *error) {
    const karst_snapshot *snapshot = karst_world_snapshot(job->world);
    karst_generate_def def = karst_generate_def_default();
    def.progress = job->progress;
    karst_recipe *recipe = NULL;
    TRY(karst_recipe_create(karst_snapshot_context(snapshot), karst_snapshot_hash(snapshot),
                            &recipe, error));
    karst_result result = karst_recipe_add(recipe, job->arguments, error);
    if (result == KARST_OK) result = karst_world_generate(job->world, recipe, &def, error);
    karst_recipe_destroy(recipe);
    return result;
}

static bool has_two_ends(karst_feature_kind kind) {
    const karst_params params = feature_of(kind).params;
    for (size_t i = 0; i < params.count; i++)
        if (params.items[i].offset == offsetof(karst_feature, to)) return true;
    return false;
}

static void click(editor *ed, const gesture *drag) {
    volume *self = state_of(ed);
    const int tool = ed->tools[MODE_VOLUME];
    if (tool == TUNNEL) {
        const karst_dig_def def = karst_dig_def_default(tunnel_at(self, &drag->last));
        editor_edited_at(ed, between(def.shape.at, def.shape.to, 0.5), NULL);
        task_edit(ed, "Tunnel", bore, &def, sizeof def);
    } else if (tool == FEATURE) {
        karst_feature feature = self->feature;
        feature.at = has_two_ends(feature.kind) ? drag->first.at : drag->last.at;
        feature.to = drag->last.at;
        if (distance(feature.at, feature.to) < feature.radius_m) // A click makes it stand upright.
            feature.to = along(feature.at, drag->first.normal, 4.0 * feature.radius_m);
        task_edit(ed, "Add feature", grow, &feature, sizeof feature);
    }
}

static void draw(editor *ed, const pick *pointer, const gesture *drag, guides *drawn) {
    if (!pointer) return;
    const volume *self = state_of(ed);
    const pick *first = drag ? &drag->first : pointer;
    const int tool = tool_with(ed, pointer);
    const ink colour = tool == KARST_VOLUME_DIG || tool == KARST_VOLUME_REMOVE_BLOCKS ? INK_CHOSEN
                       : tool == KARST_VOLUME_FILL || is_blocks(tool)                 ? INK_ADD
                                                                                      : INK_PLAIN;
    karst_shape shape = shape_at(self, pointer);
    karst_box box;
    guide_dot(drawn, pointer->at, 5.0F, colour);
    if (is_blocks(tool)) {
        const karst_blocks_def def = blocks_at(self, tool, first, pointer);
        if (karst_snapshot_blocks_box(editor_snapshot(ed), &def, &box, NULL) == KARST_OK)
            guide_box(drawn, box, colour);
    } else if (tool == TUNNEL) {
        shape = tunnel_at(self, pointer);
        guide_shape(drawn, &shape, INK_CHOSEN);
    } else if (tool == FEATURE && has_two_ends(self->feature.kind)) {
        guide_line(drawn, first->at, pointer->at, colour);
        guide_ring(drawn, KARST_RING_SPHERE, pointer->at, self->feature.radius_m, 0.0, colour);
    } else if (tool == FEATURE) {
        shape = karst_turned_box(pointer->at, self->feature.size_m, self->feature.turn_deg);
        guide_shape(drawn, &shape, colour);
    } else if (tool == COPY) {
        guide_box(drawn, copy_box(self, first, pointer), colour);
    } else if (tool == PASTE) {
        guide_box(drawn, paste_box(self, pointer), colour);
    } else {
        guide_shape(drawn, &shape, colour);
    }
}

static void resize(editor *ed, double factor) {
    volume *self = state_of(ed);
    const int tool = ed->tools[MODE_VOLUME];
    const double cell = editor_info(ed).cell_m, most = KARST_MAX_SHAPE_RADIUS_CELLS * cell;
    karst_point *size = tool == FEATURE ? &self->feature.size_m : &self->shape.size_m;
    if (is_blocks(tool)) {
        double *block = &self->defs[tool][offsetof(karst_blocks_def, block_m) / sizeof(double)];
        *block = within(*block * (factor > 1.0 ? 2.0 : 0.5), cell, 64.0);
        return;
    }
    mode_scale(tool == FEATURE ? &self->feature.radius_m : &self->shape.radius_m, factor, cell,
               most);
    mode_scale(&size->x, factor, cell, most);
    mode_scale(&size->y, factor, cell, most);
    mode_scale(&size->z, factor, cell, most);
}

const mode volume_mode = {"Volume",     "cave",          sizeof(volume),     describe,
                          adopt,        panel,           sync_state,         .press = press,
                          .move = move, .tick = tick,    .release = release, .click = click,
                          .draw = draw, .resize = resize};
