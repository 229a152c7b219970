// landscape.c: the Sculpt and Paint modes, which are the library's strokes. Their tools and
// panels come from its table; Copy, Landform and Move are the editor's own.
#include <karst/heightmap.h>
#include <karst/manage.h>
#include <karst/stroke.h>

#include "features.h"
#include "long_stroke.h"
#include "relief.h"
#include "workspace/task.h"

#define MAX_TOOLS 64
#define IMAGE_SIDE 1024
#define COPY ((karst_tool)(MAX_TOOLS - 3))
#define LANDFORM ((karst_tool)(MAX_TOOLS - 2))
#define MOVE ((karst_tool)(MAX_TOOLS - 1))
#define LONGEST_TICK_S 0.1

typedef struct landscape {
    karst_stroke_def defs[MAX_TOOLS];
    karst_stroke_def brush; // All tools share the size, and brush tools the whole brush.
    karst_brush listed;     // The kind that the panel shows.
    karst_stroke *stroke;
    double clock_s, ticked_s; // The stroke's time, and the editor's when it was last moved on.
    karst_feature landforms[LANDFORMS];
    karst_feature_kind landform;
    karst_stencil image;
    char *image_name;
    const karst_snapshot *copied;
    karst_rect copied_rect;
    karst_point copied_size;
} landscape;

static landscape *state_of(const editor *ed) {
    return ed->states[MODE_SCULPT];
}

static karst_tool_info info_of(karst_tool tool) {
    karst_tool_info info = {.size = sizeof info};
    karst_tool_describe(tool, &info);
    return info;
}

// The tool at a place in a group's list, which has Copy before Paste, and Landform and Move last.
static bool find_tool(karst_tool_group group, int place, karst_tool *tool) {
    karst_tool_info info = {.size = sizeof info};
    karst_tool listed[MAX_TOOLS];
    int count = 0;
    for (karst_tool one = 0; one < COPY && karst_tool_describe(one, &info); one++) {
        if (info.group != group) continue;
        if (one == KARST_TOOL_PASTE) listed[count++] = COPY;
        listed[count++] = one;
    }
    if (group == KARST_TOOLS_SCULPT) {
        listed[count++] = LANDFORM;
        listed[count++] = MOVE;
    }
    if (place < 0 || place >= count) return false;
    *tool = listed[place];
    return true;
}

static karst_tool chosen(const editor *ed) {
    karst_tool tool = KARST_TOOL_RAISE;
    find_tool(ed->mode == MODE_PAINT ? KARST_TOOLS_PAINT : KARST_TOOLS_SCULPT, ed->tools[ed->mode],
              &tool);
    return tool;
}

static bool describe(karst_tool_group group, int place, tool_info *out) {
    static const char *const faces[MAX_TOOLS][2] = {
        [KARST_TOOL_THERMAL] = {"Thermal", "thermal"},
        [KARST_TOOL_HYDRAULIC] = {"Hydraulic", "hydraulic"},
        [KARST_TOOL_MASK] = {"Mask", "mask"},
        [KARST_TOOL_ERASE] = {"Erase", "erase"},
        [KARST_TOOL_PAINT] = {"Paint", "brush"},
        [KARST_TOOL_PAINT_ERASE] = {"Erase", "erase"},
        [KARST_TOOL_PAINT_SMOOTH] = {"Smooth", "smooth"},
        [KARST_TOOL_PAINT_FLATTEN] = {"Flatten", "weight"},
        [KARST_TOOL_PAINT_NOISE] = {"Noise", "patches"},
        [KARST_TOOL_PAINT_RULE] = {"By rule", "rule"},
        [KARST_TOOL_PAINT_TINT] = {"Tint", "tint"}};
    karst_tool tool;
    if (!find_tool(group, place, &tool)) return false;
    if (tool == COPY) {
        *out = (tool_info){"Copy", "copy", "Copy", "Drag over a piece of landscape to copy it.",
                           .anywhere = true};
        return true;
    }
    if (tool == LANDFORM) {
        *out = (tool_info){"Landform", "landform", "Landform",
                           "Click to add a hill, noise, terraces or a clearing.", .anywhere = true};
        return true;
    }
    if (tool == MOVE) {
        *out = (tool_info){"Move", "move", "Move",
                           "Drag a hill or a hollow of the active edit layer to another place.",
                           .anywhere = false};
        return true;
    }
    const karst_tool_info info = info_of(tool);
    *out = (tool_info){faces[tool][0] ? faces[tool][0] : info.title,
                       faces[tool][1] ? faces[tool][1] : info.name,
                       info.title,
                       info.help,
                       *info.inverse ? info.inverse : NULL,
                       true};
    return true;
}

static bool describe_sculpt(int place, tool_info *info) {
    return describe(KARST_TOOLS_SCULPT, place, info);
}

static bool describe_paint(int place, tool_info *info) {
    return describe(KARST_TOOLS_PAINT, place, info);
}

// The library's defaults suit one dab from a script. A hand wants gentler ones, sized to the map.
static void adopt(editor *ed) {
    landscape *self = state_of(ed);
    const double radius = tidy(fmax(box_width(editor_info(ed).bounds) / 22.0, 2.0));
    for (karst_tool tool = 0; tool < COPY; tool++) {
        karst_stroke_def *def = &self->defs[tool];
        *def = karst_stroke_def_default(tool);
        def->amount_m = tidy(radius * (tool == KARST_TOOL_STAMP ? 0.6 : 0.06));
        def->scale_m = tidy(radius / 2.0);
        if (tool == KARST_TOOL_SMOOTH || tool == KARST_TOOL_FLATTEN ||
            tool == KARST_TOOL_PAINT_TINT ||
            (tool >= KARST_TOOL_PAINT && tool < KARST_TOOL_PAINT_RULE))
            def->strength = 0.5;
    }
    for (karst_feature_kind kind = 0; kind < LANDFORMS; kind++)
        self->landforms[kind] = feature_landform(kind, radius);
    self->brush = karst_stroke_def_default(KARST_TOOL_RAISE);
    self->brush.radius_m = radius;
    self->brush.falloff = 0.7;
}

static karst_stroke_def definition(const editor *ed) {
    const landscape *self = state_of(ed);
    const karst_tool tool = chosen(ed);
    karst_stroke_def def = self->defs[tool];
    if (info_of(tool).gesture == KARST_GESTURE_BRUSH)
        karst_params_copy(karst_brush_params(self->brush.brush), &self->brush, &def);
    def.radius_m = self->brush.radius_m;
    def.material = ed->material;
    def.image = self->image;
    def.source = self->copied;
    def.source_rect = self->copied_rect;
    return def;
}

static bool needs_image(const karst_stroke_def *def) {
    return info_of(def->tool).needs_image || def->brush == KARST_BRUSH_ALPHA ||
           def->brush == KARST_BRUSH_PATTERN;
}

// The image of stamps and brushes.

typedef struct image_load {
    char *path;
    karst_context *context;
    uint16_t *values;
    int32_t width, height;
} image_load;

static karst_result read_image(void *data, karst_progress progress, karst_error *error) {
    image_load *job = data;
    karst_read_def def = karst_read_def_default();
    def.context = job->context;
    def.progress = progress;
    karst_heightmap *map = NULL;
    TRY(karst_heightmap_read(job->path, &def, &map, error));
    karst_heightmap_info info = {.size = sizeof info};
    karst_heightmap_get_info(map, &info);
    const double scale = fmin(1.0, (double)IMAGE_SIDE / MAX(info.width, info.height));
    job->width = MAX((int32_t)(info.width * scale), 2);
    job->height = MAX((int32_t)(info.height * scale), 2);
    job->values = g_new(uint16_t, (size_t)job->width * (size_t)job->height);
    const karst_result result =
        karst_heightmap_resample(map, job->width, job->height, true, job->values, error);
    karst_heightmap_destroy(map);
    return result;
}

static void take_image(editor *ed, void *data, karst_result result, const karst_error *error) {
    image_load *job = data;
    landscape *self = state_of(ed);
    if (prompt_check(ed, "The image could not be read", result, error)) {
        g_free((void *)self->image.values);
        g_free(self->image_name);
        self->image = (karst_stencil){g_steal_pointer(&job->values), job->width, job->height};
        self->image_name = g_filename_display_basename(job->path);
        editor_refresh(ed, STALE_TOOL);
    }
    g_free(job->values);
    g_free(job->path);
    g_free(job);
}

static void image_chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    image_load *job = g_new0(image_load, 1);
    job->path = g_strdup(paths[0]);
    job->context = ed->context;
    task_run(ed, "Reading the image", read_image, take_image, job);
}

static void choose_image(editor *ed, void *data G_GNUC_UNUSED) {
    prompt_choose_file(ed, &(file_request){"Choose an image", NULL, "Heightmaps",
                                           prompt_heightmap_extensions(), false, image_chosen, NULL,
                                           FILES_ART});
}

// The panel.

// Each kind of brush has a table of its own.
static bool sync_state(editor *ed) {
    landscape *self = state_of(ed);
    const bool differs = self->listed != self->brush.brush;
    self->listed = self->brush.brush;
    return differs;
}

static void clear_mask(editor *ed, void *data G_GNUC_UNUSED) {
    karst_error error;
    prompt_check(ed, "The mask was not cleared", karst_world_clear_mask(ed->world, &error), &error);
}

static void everywhere(editor *ed, void *data G_GNUC_UNUSED) {
    const karst_point middle = between(editor_info(ed).bounds.min, editor_info(ed).bounds.max, 0.5);
    const karst_pointer pointer = karst_pointer_at(middle.x, middle.z);
    karst_stroke_def def = definition(ed);
    def.brush = KARST_BRUSH_ALL;
    long_stroke_start(ed, &def, &pointer, 1);
}

static void add_landform(editor *ed, karst_point at, double radius_m) {
    karst_feature feature = state_of(ed)->landforms[state_of(ed)->landform];
    feature.at = at;
    feature.radius_m = radius_m;
    feature_add(ed, &feature);
}

static void landform_everywhere(editor *ed, void *data G_GNUC_UNUSED) {
    add_landform(ed, editor_info(ed).bounds.min, HUGE_VAL);
}

static void landform_panel(landscape *self, form *rows) {
    feature_choice(rows, &self->landform);
    karst_feature *landform = &self->landforms[self->landform];
    form_add_table(
        rows, &(form_table){.params = feature_info(self->landform).params,
                            .def = landform,
                            .except = {{&landform->radius_m, .instead = &self->brush.radius_m}}});
    if (self->landform == KARST_FEATURE_NOISE || self->landform == KARST_FEATURE_TERRACES)
        form_button(rows, "Apply to the whole map", "Over all that is selected.",
                    landform_everywhere);
}

static void panel(editor *ed, form *rows) {
    landscape *self = state_of(ed);
    const karst_tool tool = chosen(ed);
    if (tool == LANDFORM) landform_panel(self, rows);
    if (tool >= COPY) return;
    const karst_tool_info info = info_of(tool);
    const karst_stroke_def def = definition(ed);
    karst_stroke_def *own = &self->defs[tool];
    const form_table table = {.params = info.params,
                              .def = own,
                              .except = {{&own->material, .instead = &ed->material},
                                         {&own->radius_m, .instead = &self->brush.radius_m}}};
    form_on_change(rows, mode_sync_panel, true);
    form_add_plain(rows, &table);
    if (tool == KARST_TOOL_MASK)
        form_button(rows, "Clear the mask", "Lets the tools act everywhere again.", clear_mask);
    else if (info.gesture == KARST_GESTURE_BRUSH && tool > KARST_TOOL_LOWER &&
             tool != KARST_TOOL_HOLES)
        form_button(rows, "Apply to the whole map", "One dab over all that is selected.",
                    everywhere);
    if (info.gesture == KARST_GESTURE_BRUSH) {
        form_heading(rows, "Brush");
        form_params(rows, karst_brush_params(self->brush.brush), &self->brush);
    }
    if (needs_image(&def)) {
        form_button(rows, "Choose image…", "Any heightmap or grey image.", choose_image);
        form_note(rows, self->image_name ? self->image_name : "No image has been chosen yet.");
    }
    if (tool == KARST_TOOL_PASTE && !self->copied) form_note(rows, "Nothing has been copied yet.");
    form_add_more(rows, &table);
}

// The stroke.

static karst_pointer pointer_of(const pick *place, double time_s) {
    return (karst_pointer){.x = place->at.x,
                           .z = place->at.z,
                           .pressure = place->pressure,
                           .time_s = time_s,
                           .invert = place->invert};
}

// What the tool needs and has not got, or NULL.
static const char *lack_of(const karst_stroke_def *def) {
    if (needs_image(def) && !def->image.values) return "choose an image in the tool's panel first";
    return def->tool == KARST_TOOL_PASTE && !def->source ? "drag with the Copy tool first" : NULL;
}

static bool slow(editor *ed) {
    if (chosen(ed) >= COPY) return false;
    const karst_stroke_def def = definition(ed);
    return !lack_of(&def) && long_stroke_needed(ed, &def);
}

static void replay(editor *ed, const pick *path, size_t count) {
    const karst_stroke_def def = definition(ed);
    karst_pointer *pointers = g_new(karst_pointer, count);
    for (size_t i = 0; i < count; i++) pointers[i] = pointer_of(&path[i], 0.0);
    long_stroke_start(ed, &def, pointers, count);
    g_free(pointers);
}

static karst_result move(editor *ed, gesture *drag, karst_error *error) {
    const landscape *self = state_of(ed);
    if (!self->stroke) return KARST_OK;
    editor_edited_at(ed, drag->last.at);
    return karst_stroke_move(self->stroke, pointer_of(&drag->last, self->clock_s), error);
}

static karst_result press(editor *ed, gesture *drag, karst_error *error) {
    if (chosen(ed) >= COPY) return KARST_OK;
    const karst_stroke_def def = definition(ed);
    if (lack_of(&def)) return karst_error_set(error, KARST_ERR_STATE, "%s", lack_of(&def));
    TRY(karst_stroke_begin(ed->world, &def, &state_of(ed)->stroke, error));
    drag->ends_only = info_of(def.tool).gesture != KARST_GESTURE_BRUSH;
    state_of(ed)->ticked_s = clock_now();
    return move(ed, drag, error);
}

// The stroke's clock falls behind when steps are slow. Were it to make up for them with more dabs,
// each step would be slower than the last.
static karst_result tick(editor *ed, gesture *drag G_GNUC_UNUSED, karst_error *error) {
    landscape *self = state_of(ed);
    const double now = clock_now();
    self->clock_s += fmin(now - self->ticked_s, LONGEST_TICK_S);
    self->ticked_s = now;
    return self->stroke ? karst_stroke_tick(self->stroke, self->clock_s, error) : KARST_OK;
}

static karst_result release(editor *ed, gesture *drag G_GNUC_UNUSED, karst_error *error) {
    landscape *self = state_of(ed);
    if (self->stroke) TRY(karst_stroke_end(self->stroke, NULL, error));
    self->stroke = NULL;
    return KARST_OK;
}

static void cancel(editor *ed) {
    g_clear_pointer(&state_of(ed)->stroke, karst_stroke_cancel);
}

// A hill is held by its side or top, which stays level as it goes, and so under the pointer.
static karst_point carried_to(const editor *ed, const gesture *drag) {
    const karst_point eye = ed->camera.eye, held = drag->first.at;
    const double reach = (held.y - eye.y) / drag->last.direction.y;
    const bool sound = reach > 0.0 && reach < 4.0 * distance(eye, held);
    return sound ? along(eye, drag->last.direction, reach) : drag->last.at;
}

static void click(editor *ed, const gesture *drag) {
    landscape *self = state_of(ed);
    if (chosen(ed) == LANDFORM) add_landform(ed, drag->last.at, self->brush.radius_m);
    if (chosen(ed) == MOVE && mode_dragged(drag))
        relief_move(ed, drag->first.at, carried_to(ed, drag));
    if (chosen(ed) != COPY) return;
    const karst_rect rect =
        karst_snapshot_vertices_in(editor_snapshot(ed), box_between(drag->first.at, drag->last.at));
    if (rect.width < 2 || rect.height < 2) {
        prompt_toast(ed, "Drag from one corner of the piece to the other.");
        return;
    }
    const karst_world_info info = editor_info(ed);
    snapshot_hold(&self->copied, editor_snapshot(ed));
    self->copied_rect = rect;
    self->copied_size =
        point((rect.width - 1) * info.spacing_x_m, 0.0, (rect.height - 1) * info.spacing_z_m);
    prompt_toast(ed, "Copied %d × %d vertices. Click to paste them.", rect.width, rect.height);
    editor_choose_tool(ed, MODE_SCULPT, ed->tools[MODE_SCULPT] + 1); // Paste follows Copy.
}

static void draw(editor *ed, const pick *pointer, const gesture *drag, guides *drawn) {
    if (!pointer) return;
    const karst_snapshot *snapshot = editor_snapshot(ed);
    guide_dot(drawn, pointer->at, 5.0F, INK_PLAIN);
    if (chosen(ed) == COPY) {
        if (drag)
            guide_plot(drawn, snapshot, box_between(drag->first.at, pointer->at), 0, INK_CHOSEN);
        return;
    }
    if (chosen(ed) == MOVE) {
        if (drag) guide_handle(drawn, drag->first.at, carried_to(ed, drag), 3.5F, INK_CHOSEN);
        return;
    }
    if (chosen(ed) == LANDFORM) {
        guide_ring(drawn, KARST_RING_CIRCLE, pointer->at, state_of(ed)->brush.radius_m,
                   state_of(ed)->landform == KARST_FEATURE_CLEARING ? 0.0 : 0.5, INK_PLAIN);
        return;
    }
    const karst_stroke_def def = definition(ed);
    const karst_tool_info info = info_of(def.tool);
    if (info.gesture == KARST_GESTURE_BRUSH) mode_draw_trace(drag, drawn);
    const ink colour = pointer->invert && *info.inverse ? INK_REMOVE : INK_PLAIN;
    if (drag && info.gesture == KARST_GESTURE_LINE)
        guide_draped(drawn, snapshot, drag->first.at, pointer->at, INK_CHOSEN);
    if (def.tool == KARST_TOOL_PASTE) {
        const karst_point half = scaled(state_of(ed)->copied_size, def.scale / 2.0);
        guide_plot(drawn, snapshot,
                   (karst_box){minus(pointer->at, half), along(pointer->at, half, 1)},
                   def.angle_deg, colour);
    } else if (def.tool == KARST_TOOL_STAMP || def.brush == KARST_BRUSH_ALPHA) {
        guide_plot(drawn, snapshot, box_around(pointer->at, def.radius_m), def.angle_deg, colour);
    } else if (def.brush == KARST_BRUSH_COMPONENT) {
        const karst_rect one = karst_snapshot_component_at(snapshot, pointer->at.x, pointer->at.z);
        guide_plot(drawn, snapshot, mode_components_box(ed, one), 0.0, colour);
    } else if (def.brush != KARST_BRUSH_ALL && def.tool != KARST_TOOL_MIRROR) {
        guide_ring(drawn, KARST_RING_CIRCLE, pointer->at, def.radius_m, def.falloff, colour);
    }
}

static void resize(editor *ed, double factor) {
    landscape *self = state_of(ed);
    if (chosen(ed) == KARST_TOOL_PASTE)
        mode_scale(&self->defs[KARST_TOOL_PASTE].scale, factor, 0.05, 20.0);
    else
        mode_scale(&self->brush.radius_m, factor, 0.25, 1e5);
}

#define STROKES                                                                                    \
    .panel = panel, .sync = sync_state, .press = press, .move = move, .tick = tick,                \
    .release = release, .cancel = cancel, .click = click, .slow = slow, .replay = replay,          \
    .draw = draw, .resize = resize

const mode sculpt_mode = {
    .title = "Sculpt",
    .icon = "mountain",
    .state_size = sizeof(landscape),
    .describe = describe_sculpt,
    .adopt = adopt,
    STROKES,
};

const mode paint_mode = {
    .title = "Paint",
    .icon = "brush",
    .describe = describe_paint,
    STROKES,
};
