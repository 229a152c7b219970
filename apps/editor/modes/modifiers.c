// modifiers.c: the Modifiers mode. The ground follows a drag for as long as it can keep up; after
// that only the outline does, and the ground comes when the button is let go.
#include <karst/landscape.h>
#include <karst/model.h>
#include <karst/modifiers.h>
#include <stdlib.h>

#include "handles.h"
#include "workspace/task.h"

#define SLOW_S 0.12

enum { ADD, MOVE, TURN, SCALE };

static const tool_info tools[] = {
    {"Add", "cube", "Add modifier", "Click to place a shape, a cave, a rock or a model.",
     "Adds ground in place of carving it, or the reverse.", false},
    {"Move", "move", "Move modifier",
     "Click a modifier. Drag it over the ground, or by a handle; Ctrl goes by whole metres.", NULL,
     true},
    {"Turn", "restore", "Turn modifier", "Drag a ring; Ctrl goes by 15°.", NULL, true},
    {"Scale", "range", "Scale modifier", "Drag a handle, or the middle one to scale evenly.", NULL,
     true},
};

typedef struct modifiers {
    karst_modifier_def next;   // What a click adds.
    karst_model *model;        // Its mesh, or NULL.
    int32_t id;                // The chosen modifier, or 0.
    karst_modifier_def chosen; // As the panel and the drag have it, without its mesh.
    bool wants_newest;         // One is being added in the background.
    int32_t newest;            // The highest id before that.
    uint64_t listed;           // Stands for what the panel was built from.

    // The drag.
    placing start;
    int handle;
    bool gripped, moved, lags;
} modifiers;

static modifiers *state_of(const editor *ed) {
    return ed->states[MODE_MODIFIERS];
}

static int tool_of(const editor *ed) {
    return ed->tools[MODE_MODIFIERS];
}

static bool has_handles(const editor *ed) {
    return tool_of(ed) != ADD;
}

static handle_kind kind_of(const editor *ed) {
    return tool_of(ed) == MOVE ? HANDLES_MOVE : tool_of(ed) == TURN ? HANDLES_TURN : HANDLES_SCALE;
}

static bool describe(int tool, tool_info *info) {
    return mode_describe_row(tools, G_N_ELEMENTS(tools), tool, info);
}

// `def` borrows the model's arrays.
static void lend(const karst_model *model, karst_modifier_def *def) {
    def->vertices = model->positions;
    def->vertex_count = model->vertex_count;
    def->triangles = model->indices;
    def->triangle_count = model->index_count / 3;
}

static void adopt(editor *ed) {
    karst_model_destroy(state_of(ed)->model);
    *state_of(ed) = (modifiers){.next = karst_modifier_def_default(KARST_MODIFIER_BOULDER)};
}

static bool read_modifier(const editor *ed, int32_t id, karst_modifier_def *def) {
    *def = karst_modifier_def_default(KARST_MODIFIER_BALL);
    const bool found = karst_snapshot_modifier(editor_snapshot(ed), id, def);
    lend(&(karst_model){0}, def);
    return found;
}

static int32_t after(const editor *ed, int32_t id) {
    return karst_snapshot_next_modifier(editor_snapshot(ed), id);
}

static int32_t last_id(const editor *ed) {
    int32_t last = 0;
    while (after(ed, last)) last = after(ed, last);
    return last;
}

static placing placing_of(const karst_modifier_def *def) {
    return (placing){def->at, def->turn_deg, def->scale};
}

// To whole centimetres, which fit the panel.
static karst_point rounded(karst_point at) {
    return point(round(at.x * 100) / 100, round(at.y * 100) / 100, round(at.z * 100) / 100);
}

static void choose(editor *ed, int32_t id) {
    modifiers *self = state_of(ed);
    self->id = read_modifier(ed, id, &self->chosen) ? id : 0;
    editor_redraw(ed);
}

static bool sync_state(editor *ed) {
    modifiers *self = state_of(ed);
    if (self->wants_newest && !ed->task) {
        if (last_id(ed) > self->newest) self->id = last_id(ed);
        self->wants_newest = false;
    }
    if (!ed->gesture && !read_modifier(ed, self->id, &self->chosen)) self->id = 0;
    uint64_t listed = (uint64_t)self->id;
    karst_modifier_def def;
    for (int32_t id = 0; read_modifier(ed, id = after(ed, id), &def);)
        listed = (listed * 1000003 + (uint64_t)id) * 1000003 + g_str_hash(def.name);
    const bool differs = listed != self->listed;
    self->listed = listed;
    return differs && tool_of(ed) != ADD;
}

// Edits in the background.

typedef struct change {
    int32_t id; // 0 to add one.
    karst_modifier_def def;
    void *arrays[2]; // Its own copy of a new mesh.
} change;

static void free_change(void *data) {
    change *self = data;
    g_free(self->arrays[0]);
    g_free(self->arrays[1]);
    g_free(self);
}

static karst_result put(edit_job *job, karst_error *error) {
    const change *self = job->arguments;
    return self->id ? karst_world_set_modifier(job->world, self->id, &self->def, error)
                    : karst_world_add_modifier(job->world, &self->def, NULL, error);
}

static void start_change(editor *ed, const char *name, int32_t id, const karst_modifier_def *def) {
    change *self = g_new(change, 1);
    *self = (change){id,
                     *def,
                     {g_memdup2(def->vertices, 12 * def->vertex_count),
                      g_memdup2(def->triangles, 12 * def->triangle_count)}};
    self->def.vertices = self->arrays[0];
    self->def.triangles = self->arrays[1];
    task_edit_taking(ed, name, put, self, free_change);
    editor_refresh(ed, STALE_VALUES);
}

static karst_result apply_job(edit_job *job, karst_error *error) {
    return karst_world_apply_modifier(job->world, *(const int32_t *)job->arguments, error);
}

static karst_result remove_job(edit_job *job, karst_error *error) {
    return karst_world_remove_modifier(job->world, *(const int32_t *)job->arguments, error);
}

static void remove_chosen(editor *ed) {
    if (state_of(ed)->id)
        task_edit(ed, "Remove modifier", remove_job, &state_of(ed)->id, sizeof(int32_t));
}

// The panel.

static void changed(editor *ed, void *data G_GNUC_UNUSED) {
    start_change(ed, "Change modifier", state_of(ed)->id, &state_of(ed)->chosen);
}

static void apply_pressed(editor *ed, void *data G_GNUC_UNUSED) {
    task_edit(ed, "Apply modifier", apply_job, &state_of(ed)->id, sizeof(int32_t));
}

static void delete_pressed(editor *ed, void *data G_GNUC_UNUSED) {
    remove_chosen(ed);
}

static void list_changed(editor *ed, void *data G_GNUC_UNUSED) {
    choose(ed, state_of(ed)->id);
    editor_refresh(ed, STALE_TOOL);
}

static void shape_changed(editor *ed, void *data G_GNUC_UNUSED) {
    state_of(ed)->next = karst_modifier_def_default(state_of(ed)->next.shape);
    editor_refresh(ed, STALE_TOOL);
}

typedef struct reading {
    karst_context *context;
    char *path;
    karst_model *read;
} reading;

static karst_result read_model(void *data, karst_progress progress G_GNUC_UNUSED,
                               karst_error *error) {
    reading *job = data;
    return karst_model_read(job->context, job->path, KARST_MODEL_SHAPE, &job->read, error);
}

static void model_is_read(editor *ed, void *data, karst_result result, const karst_error *error) {
    g_autofree reading *job = data;
    g_autofree char *path = job->path;
    if (!prompt_check(ed, "The model was not read", result, error)) return;
    modifiers *self = state_of(ed);
    karst_model_destroy(self->model);
    self->model = job->read;
    g_autofree char *name = g_filename_display_basename(path);
    g_strlcpy(self->next.name, name, sizeof self->next.name);
    const char *end = NULL; // A long name may have been cut inside a character.
    if (!g_utf8_validate(self->next.name, -1, &end)) self->next.name[end - self->next.name] = 0;
    prompt_toast(ed, "%s has %zu triangles. Click to place it.", name, job->read->index_count / 3);
    editor_refresh(ed, STALE_TOOL);
}

static void model_chosen(editor *ed, const char *const *paths, void *data G_GNUC_UNUSED) {
    reading *job = g_new(reading, 1);
    *job = (reading){ed->context, g_strdup(paths[0]), NULL};
    task_run(ed, "Reading the model", read_model, model_is_read, job);
}

static void ask_for_model(editor *ed, void *data G_GNUC_UNUSED) {
    mode_ask_for_model(ed, "Choose a closed model", model_chosen);
}

static karst_option shape_option(void) {
    karst_option option = {.size = sizeof option};
    karst_params_find(karst_modifier_params(), "shape", &option);
    return option;
}

// One that lies deep, or inside another, is hard to click.
static void add_list(editor *ed, form *rows) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int32_t));
    karst_modifier_def def;
    int32_t id = 0;
    g_ptr_array_add(names, g_strdup("none"));
    g_array_append_val(ids, id);
    while (read_modifier(ed, id = after(ed, id), &def)) {
        const char *name = def.name[0] ? def.name : shape_option().param.choices[def.shape];
        g_ptr_array_add(names, g_strdup_printf("%s (%d)", name, (int)id));
        g_array_append_val(ids, id);
    }
    g_ptr_array_add(names, NULL);
    form_on_change(rows, list_changed, true);
    form_ids(rows, "Modifier", &state_of(ed)->id, (const char *const *)names->pdata,
             (const int32_t *)(void *)ids->data, "Later ones lie on top.");
}

static void panel(editor *ed, form *rows) {
    modifiers *self = state_of(ed);
    const karst_params params = karst_modifier_params();
    if (tool_of(ed) == ADD) {
        form_on_change(rows, shape_changed, true);
        form_param(rows, params, &self->next, "shape");
        form_on_change(rows, NULL, true);
        if (self->next.shape == KARST_MODIFIER_MESH)
            form_button(rows, "Choose a model…", "An OBJ, STL, glTF or FBX file.", ask_for_model);
        form_add_table(rows, &(form_table){.params = params,
                                           .def = &self->next,
                                           .except = {{.field = &self->next.hidden}}});
        return;
    }
    add_list(ed, rows);
    if (!self->id) return;
    form_button(rows, "Delete the modifier", "The ground comes back.", delete_pressed);
    form_button(rows, "Apply for good", "Keeps its ground as if made by hand.", apply_pressed);
    form_on_change(rows, changed, false);
    form_param(rows, params, &self->chosen, "at");
    form_params(rows, params, &self->chosen);
}

// The pointer.

static karst_box box_of(const editor *ed, int32_t id) {
    karst_box box = {{0, 0, 0}, {0, 0, 0}};
    karst_snapshot_modifier_box(editor_snapshot(ed), id, &box);
    return box;
}

// Narrows the stretch of a ray that lies between two planes: the slab method.
static void clip_ray(double from, double step, double low, double high, double stretch[2]) {
    const double a = (low - from) / step, b = (high - from) / step;
    stretch[0] = fmax(stretch[0], fmin(a, b));
    stretch[1] = fmin(stretch[1], fmax(a, b));
}

// Of the boxes that the ray meets, those in sight come first, and then the smallest.
static int32_t modifier_under(const editor *ed, const pick *pointer) {
    const double ground = pointer->on_ground ? distance(ed->camera.eye, pointer->at) : HUGE_VAL;
    int32_t found = 0;
    bool found_in_sight = false;
    double least = HUGE_VAL;
    karst_modifier_def def;
    for (int32_t id = 0; read_modifier(ed, id = after(ed, id), &def);) {
        const placing place = placing_of(&def);
        const karst_box box = box_of(ed, id);
        const karst_point from = placing_inverse(&place, minus(ed->camera.eye, def.at));
        const karst_point step = placing_inverse(&place, pointer->direction);
        double stretch[2] = {0.0, HUGE_VAL};
        clip_ray(from.x, step.x, box.min.x, box.max.x, stretch);
        clip_ray(from.y, step.y, box.min.y, box.max.y, stretch);
        clip_ray(from.z, step.z, box.min.z, box.max.z, stretch);
        const bool in_sight = stretch[0] <= ground + 0.5;
        const double size =
            distance(placing_point(&place, box.min), placing_point(&place, box.max));
        if (stretch[0] > stretch[1] || (in_sight == found_in_sight ? size > least : !in_sight))
            continue;
        found = id;
        found_in_sight = in_sight;
        least = size;
    }
    return found;
}

static int handle_at(const editor *ed, const pick *pointer) {
    const modifiers *self = state_of(ed);
    const placing place = placing_of(&self->chosen);
    return self->id && pointer ? handle_under(ed, kind_of(ed), &place, pointer) : HANDLE_NONE;
}

static karst_result press(editor *ed, gesture *drag, karst_error *error G_GNUC_UNUSED) {
    modifiers *self = state_of(ed);
    self->gripped = self->moved = self->lags = false;
    drag->ends_only = true;
    if (tool_of(ed) == ADD) return KARST_OK;
    choose(ed, self->id);
    self->handle = handle_at(ed, &drag->first);
    const bool on_middle = self->id && sight_pixels_to(ed, &drag->first, self->chosen.at) < 11.0;
    if (self->handle == HANDLE_NONE && !on_middle) choose(ed, modifier_under(ed, &drag->first));
    self->gripped = self->id && (self->handle != HANDLE_NONE || tool_of(ed) == MOVE);
    self->start = placing_of(&self->chosen);
    return KARST_OK;
}

// It keeps under the pointer, and as high over the landscape as it was.
static placing slid(const editor *ed, const gesture *drag) {
    placing place = state_of(ed)->start;
    const karst_point eye = ed->camera.eye, start = place.at;
    const double first = (start.y - eye.y) / drag->first.direction.y;
    const double last = (start.y - eye.y) / drag->last.direction.y;
    const double far = 8.0 * distance(eye, start);
    if (!(first > 0.0 && first < far && last > 0.0 && last < far))
        return placing_of(&state_of(ed)->chosen);
    place.at = along(along(start, drag->last.direction, last), drag->first.direction, -first);
    if (drag->last.control) place.at = point(round(place.at.x), 0, round(place.at.z));
    place.at.y = start.y + karst_snapshot_height(drag->ground, place.at.x, place.at.z) -
                 karst_snapshot_height(drag->ground, start.x, start.z);
    place.at = rounded(place.at);
    return place;
}

static karst_result move(editor *ed, gesture *drag, karst_error *error) {
    modifiers *self = state_of(ed);
    const bool away = mode_dragged(drag);
    self->moved |= away;
    if (!self->gripped || !self->moved) return KARST_OK;
    placing place = self->start; // A drag that comes back leaves it just as it was.
    if (away)
        place = self->handle == HANDLE_NONE
                    ? slid(ed, drag)
                    : handle_drag(ed, kind_of(ed), &self->start, self->handle, drag);
    self->chosen.at = place.at;
    self->chosen.turn_deg = place.turn_deg;
    self->chosen.scale = place.scale;
    if (self->lags) return KARST_OK;
    const double began_s = clock_now();
    TRY(karst_world_set_modifier(ed->world, self->id, &self->chosen, error));
    self->lags = clock_now() - began_s > SLOW_S;
    return KARST_OK;
}

static karst_result release(editor *ed, gesture *drag G_GNUC_UNUSED, karst_error *error) {
    const modifiers *self = state_of(ed);
    return self->lags ? karst_world_set_modifier(ed->world, self->id, &self->chosen, error)
                      : KARST_OK;
}

static void click(editor *ed, const gesture *drag) {
    modifiers *self = state_of(ed);
    if (tool_of(ed) != ADD) return;
    karst_modifier_def def = self->next;
    def.at = rounded(drag->last.at);
    if (drag->last.invert)
        def.mode = def.mode == KARST_MODIFIER_ADD ? KARST_MODIFIER_CARVE : KARST_MODIFIER_ADD;
    if (def.shape == KARST_MODIFIER_MESH && !self->model) {
        prompt_toast(ed, "Choose a model first.");
        return;
    }
    if (def.shape == KARST_MODIFIER_MESH) lend(self->model, &def);
    self->next.seed++; // So that no two rocks are alike.
    self->newest = last_id(ed);
    self->wants_newest = true;
    start_change(ed, tools[ADD].title, 0, &def);
}

static void draw_outline(const editor *ed, int32_t id, const karst_modifier_def *def, ink colour,
                         guides *drawn) {
    const placing place = placing_of(def);
    const karst_box box = box_of(ed, id);
    const karst_point sides = minus(box.max, box.min);
    const karst_shape outline = karst_turned_box(
        placing_point(&place, between(box.min, box.max, 0.5)),
        point(sides.x * def->scale.x, sides.y * def->scale.y, sides.z * def->scale.z),
        def->turn_deg);
    guide_shape(drawn, &outline, colour);
}

static void draw(editor *ed, const pick *pointer, const gesture *drag, guides *drawn) {
    const modifiers *self = state_of(ed);
    const bool adds = tool_of(ed) == ADD;
    const int lit = adds ? HANDLE_NONE : drag ? self->handle : handle_at(ed, pointer);
    const int32_t under =
        pointer && !drag && !adds && lit == HANDLE_NONE ? modifier_under(ed, pointer) : 0;
    karst_modifier_def def;
    for (int32_t id = 0; read_modifier(ed, id = after(ed, id), &def);) {
        if (id == self->id) continue;
        guide_dot(drawn, def.at, def.hidden ? 6.0F : 10.0F, INK_PLAIN);
        if (id == under) draw_outline(ed, id, &def, INK_PLAIN, drawn);
    }
    if (adds && pointer)
        guide_dot(drawn, pointer->at, 15.0F,
                  (self->next.mode == KARST_MODIFIER_ADD) != pointer->invert ? INK_ADD
                                                                             : INK_REMOVE);
    if (!self->id) return;
    draw_outline(ed, self->id, &self->chosen, INK_CHOSEN, drawn);
    const placing place = placing_of(&self->chosen);
    if (!adds) handles_draw(ed, kind_of(ed), &place, lit, drawn);
}

static void resize(editor *ed, double factor) {
    modifiers *self = state_of(ed);
    karst_modifier_def *def = tool_of(ed) == ADD ? &self->next : &self->chosen;
    if (ed->gesture || (def == &self->chosen && !self->id)) return;
    def->scale = scaled(def->scale, factor);
    if (def == &self->chosen) changed(ed, NULL);
}

static void finish(editor *ed) {
    choose(ed, 0);
    editor_refresh(ed, STALE_VALUES);
}

const mode modifiers_mode = {
    .title = "Modifiers",
    .icon = "arch",
    .state_size = sizeof(modifiers),
    .describe = describe,
    .adopt = adopt,
    .panel = panel,
    .sync = sync_state,
    .press = press,
    .move = move,
    .release = release,
    .click = click,
    .in_the_air = has_handles,
    .draw = draw,
    .resize = resize,
    .finish = finish,
    .remove = remove_chosen,
};
