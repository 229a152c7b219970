// splines.c: the Splines mode. A spline needs two points, so the first click only leaves a mark.
#include <karst/landscape.h>
#include <karst/layers.h>
#include <string.h>

#include "grade.h"
#include "mode.h"

#define GRIP_PX 12.0
#define MOST_DIPS 16 // For one click.
#define TUNNEL_UNDER_M 8.0

enum { ROAD, RIVER, EDIT };

static const tool_info tools[] = {
    {"Road", "road", "Lay road", "Click along the way. Enter ends the road.", NULL, false},
    {"River", "river", "Lay river",
     "Click along the way; it cuts through what would make it climb. Enter ends the river.", NULL,
     false},
    {"Edit", "select", "Edit spline",
     "Drag a point, or with Ctrl lift it. Click the line to add a point.", "Removes the point.",
     false},
};

typedef struct splines {
    karst_spline_def defs[3];     // For each tool: the next spline, or for EDIT the chosen one.
    karst_spline_point points[3]; // Likewise the next point, or the chosen one.
    int32_t id;                   // The spline that is being laid or edited, or 0.
    size_t index;                 // Its chosen point.
    bool started, gripped;        // The first point has been clicked; a point is being dragged.
    karst_spline_point start;     // That point.
    karst_bool bridge;            // Whether the stretch after the chosen point is one.
    size_t steps;                 // That could be undone when the spline was last lengthened.
    bool moved;                   // The drag is more than a click.
    int tool;                     // As the panel last found them.
    int32_t listed;
} splines;

static splines *state_of(const editor *ed) {
    return ed->states[MODE_SPLINES];
}

static bool describe(int tool, tool_info *info) {
    return mode_describe_row(tools, G_N_ELEMENTS(tools), tool, info);
}

static void adopt(editor *ed) {
    splines *self = state_of(ed);
    const double width = tidy(within(box_width(editor_info(ed).bounds) / 80.0, 4.0, 12.0));
    *self = (splines){.tool = ed->tools[MODE_SPLINES]};
    for (int tool = ROAD; tool <= EDIT; tool++) {
        self->defs[tool] = karst_spline_def_default();
        self->points[tool] = (karst_spline_point){.width_m = width, .falloff_m = width};
    }
    self->defs[ROAD].material = karst_snapshot_find_material(editor_snapshot(ed), "soil");
    self->defs[ROAD].tunnel_under_m = TUNNEL_UNDER_M;
    self->defs[RIVER].material = karst_snapshot_find_material(editor_snapshot(ed), "sand");
    self->defs[RIVER].depth_m = tidy(width / 3.0);
    self->defs[RIVER].flow_m3_s = tidy(width * width / 16.0); // Which that bed holds at any fall.
}

static bool read_spline(const editor *ed, int32_t id, karst_spline_def *def) {
    *def = karst_spline_def_default();
    return id && karst_snapshot_spline(editor_snapshot(ed), id, def);
}

static bool is_bridge(const karst_spline_def *def, size_t stretch) {
    for (size_t i = 0; i < def->bridge_count; i++)
        if ((size_t)def->bridges[i] == stretch) return true;
    return false;
}

// The stretch that starts at the chosen point, or the last one.
static size_t chosen_stretch(const splines *self, const karst_spline_def *def) {
    return MIN(self->index, grade_stretches(def) - 1);
}

static bool sync_state(editor *ed) {
    splines *self = state_of(ed);
    const int tool = ed->tools[MODE_SPLINES];
    if (tool != self->tool) {
        self->started = false;
        if (tool != EDIT) self->id = 0;
        self->tool = tool;
    }
    if (read_spline(ed, self->id, &self->defs[EDIT])) {
        self->index = MIN(self->index, self->defs[EDIT].count - 1);
        self->points[EDIT] = self->defs[EDIT].points[self->index];
        self->bridge = is_bridge(&self->defs[EDIT], chosen_stretch(self, &self->defs[EDIT]));
    } else {
        self->id = 0;
    }
    const bool differs = self->listed != self->id;
    self->listed = self->id;
    return differs && tool == EDIT;
}

// On the ground as it is without splines, so that a point does not climb on its own road.
static karst_point on_ground(const editor *ed, karst_point at) {
    return point(at.x, karst_snapshot_height_under_splines(editor_snapshot(ed), at.x, at.z), at.z);
}

// Changes to the chosen spline.

// A point, and the stretch that starts at it.
typedef struct knot {
    karst_spline_point point;
    bool bridge;
} knot;

static GArray *knots_of(const karst_spline_def *def) {
    GArray *knots = g_array_new(false, false, sizeof(knot));
    for (size_t i = 0; i < def->count; i++) {
        const knot each = {def->points[i], is_bridge(def, i)};
        g_array_append_val(knots, each);
    }
    return knots;
}

static knot *knot_at(const GArray *knots, size_t index) {
    return (knot *)(void *)knots->data + index;
}

// Gives the chosen spline these options and knots, or adds it if none is chosen.
static karst_result put_spline(editor *ed, karst_spline_def def, const GArray *knots,
                               karst_error *error) {
    splines *self = state_of(ed);
    g_autofree karst_spline_point *points = g_new(karst_spline_point, knots->len);
    g_autofree int32_t *bridges = g_new(int32_t, knots->len);
    def.points = points;
    def.count = knots->len;
    def.bridges = bridges;
    def.bridge_count = 0;
    for (size_t i = 0; i < def.count; i++) {
        points[i] = knot_at(knots, i)->point;
        if (knot_at(knots, i)->bridge && i < grade_stretches(&def))
            bridges[def.bridge_count++] = (int32_t)i;
    }
    if (!self->id) return karst_world_add_spline(ed->world, &def, &self->id, error);
    return karst_world_set_spline(ed->world, self->id, &def, error);
}

// Both halves of a bridge stay bridges.
static karst_result insert_point(editor *ed, size_t index, karst_spline_point point,
                                 karst_error *error) {
    karst_spline_def def;
    read_spline(ed, state_of(ed)->id, &def);
    g_autoptr(GArray) knots = knots_of(&def);
    const knot added = {point, is_bridge(&def, index - 1)};
    g_array_insert_val(knots, (guint)index, added);
    state_of(ed)->index = index;
    return put_spline(ed, def, knots, error);
}

static karst_result remove_point(editor *ed, karst_error *error) {
    const splines *self = state_of(ed);
    karst_spline_def def;
    if (!read_spline(ed, self->id, &def)) return KARST_OK;
    if (def.count <= 2) return karst_world_remove_spline(ed->world, self->id, error);
    g_autoptr(GArray) knots = knots_of(&def);
    def.closed = def.closed && def.count > 3;
    return put_spline(ed, def, g_array_remove_index(knots, (guint)self->index), error);
}

// A river would cross a dip on a dyke. So its last stretch gets a point in each, as in the method
// of Douglas and Peucker.
static void follow_dips(const editor *ed, GArray *knots) {
    const guint most = knots->len + MOST_DIPS;
    for (guint i = knots->len - 1; i < knots->len && knots->len < most;) {
        knot dip = *knot_at(knots, i);
        const karst_point from = on_ground(ed, knot_at(knots, i - 1)->point.at);
        const karst_point to = on_ground(ed, dip.point.at);
        const double width = dip.point.width_m;
        if (grade_find_dip(editor_snapshot(ed), from, to, width / 4.0, &dip.point.at) &&
            fmin(distance(from, dip.point.at), distance(dip.point.at, to)) > width)
            g_array_insert_val(knots, i, dip);
        else
            i++;
    }
}

// Each click may change which end is the higher, so every point starts from the ground again.
static void run_downhill(const editor *ed, const GArray *knots) {
    g_autofree karst_spline_point *points = g_new(karst_spline_point, knots->len);
    for (size_t i = 0; i < knots->len; i++) {
        points[i] = knot_at(knots, i)->point;
        points[i].at = on_ground(ed, points[i].at);
    }
    grade_downhill(points, knots->len);
    for (size_t i = 0; i < knots->len; i++) knot_at(knots, i)->point = points[i];
}

// Laying a spline is one undo step, and all of a new road covers what is in its way. So each change
// takes back the spline so far and lays it anew, unless another edit has come between.
static karst_result lay(editor *ed, const GArray *knots, karst_error *error) {
    splines *self = state_of(ed);
    const int tool = ed->tools[MODE_SPLINES];
    const int32_t id = self->id;
    const char *last_step = karst_world_undo_name(ed->world, 0);
    const bool anew = id && karst_world_undo_count(ed->world) == self->steps && last_step &&
                      strcmp(last_step, tools[tool].title) == 0;
    if (tool == RIVER) run_downhill(ed, knots);
    if (anew) {
        TRY(karst_world_undo_ground(ed->world, error));
        self->id = 0;
    }
    karst_result result = karst_world_begin_group(ed->world, tools[tool].title, error);
    if (result == KARST_OK) {
        result = put_spline(ed, self->defs[tool], knots, error);
        karst_world_end_group(ed->world);
    }
    if (result != KARST_OK && anew && karst_world_redo_ground(ed->world, NULL) == KARST_OK)
        self->id = id;
    self->steps = anew || !id ? karst_world_undo_count(ed->world) : 0;
    self->index = knots->len - 1;
    return result;
}

// The panel.

static char *write_grade(const editor *ed) {
    const splines *self = state_of(ed);
    karst_spline_def def;
    if (!read_spline(ed, self->id, &def)) return g_strdup("The grade shows from the second point.");
    return grade_describe(&def, chosen_stretch(self, &def));
}

static void report(editor *ed, karst_result result, const karst_error *error) {
    prompt_check(ed, "The spline was not changed", result, error);
    editor_redraw(ed);
}

static void spline_changed(editor *ed, void *data G_GNUC_UNUSED) {
    const splines *self = state_of(ed);
    karst_spline_def stored;
    if (!read_spline(ed, self->id, &stored)) return;
    g_autoptr(GArray) knots = knots_of(&stored);
    karst_error error;
    const karst_result result = self->tool == EDIT ? put_spline(ed, self->defs[EDIT], knots, &error)
                                                   : lay(ed, knots, &error);
    report(ed, result, &error);
}

static void bridge_changed(editor *ed, void *data G_GNUC_UNUSED) {
    const splines *self = state_of(ed);
    karst_spline_def def;
    if (!read_spline(ed, self->id, &def)) return;
    g_autoptr(GArray) knots = knots_of(&def);
    knot_at(knots, chosen_stretch(self, &def))->bridge = self->bridge;
    karst_error error;
    report(ed, put_spline(ed, def, knots, &error), &error);
}

static void point_changed(editor *ed, void *data G_GNUC_UNUSED) {
    const splines *self = state_of(ed);
    karst_error error;
    report(
        ed,
        karst_world_set_spline_point(ed->world, self->id, self->index, self->points[EDIT], &error),
        &error);
}

static void widen_all(editor *ed, void *data G_GNUC_UNUSED) {
    const splines *self = state_of(ed);
    karst_spline_def def;
    if (!read_spline(ed, self->id, &def)) return;
    g_autoptr(GArray) knots = knots_of(&def);
    for (guint i = 0; i < knots->len; i++) {
        karst_spline_point *one = &knot_at(knots, i)->point;
        one->width_m = self->points[EDIT].width_m;
        one->falloff_m = self->points[EDIT].falloff_m;
    }
    karst_error error;
    report(ed, put_spline(ed, def, knots, &error), &error);
}

static void remove_spline(editor *ed, void *data G_GNUC_UNUSED) {
    karst_error error;
    report(ed, karst_world_remove_spline(ed->world, state_of(ed)->id, &error), &error);
}

static void panel(editor *ed, form *rows) {
    splines *self = state_of(ed);
    const int tool = ed->tools[MODE_SPLINES];
    if (tool == EDIT && !self->id) {
        form_note(rows, "Click a spline to choose it.");
        return;
    }
    karst_spline_point *one = &self->points[tool];
    form_heading(rows, tool == EDIT ? "This point" : "The next point");
    form_on_change(rows, tool == EDIT ? point_changed : NULL, tool != EDIT);
    form_params(rows, karst_spline_point_params(), one);
    if (tool == EDIT) {
        form_number(rows, "height", &one->at.y, -1e6, 1e6, "m", "Of the surface here.");
        form_button(rows, "Use these widths throughout", "Gives them to every point.", widen_all);
        form_on_change(rows, bridge_changed, false);
        form_flag(rows, "bridge", &self->bridge,
                  "The stretch to the next point leaves the ground and its paint alone.");
    }
    form_readout(rows, write_grade);
    form_heading(rows, "The whole spline");
    form_on_change(rows, spline_changed, false);
    form_table table = {.params = karst_spline_params(), .def = &self->defs[tool]};
    if (tool != EDIT)
        table.except[0].field = &self->defs[tool].closed; // It starts with two points.
    form_add_table(rows, &table);
    if (tool != EDIT) return;
    form_button(rows, "Delete the spline", "The ground under it comes back.", remove_spline);
}

// The pointer.

static karst_point ground_at(const editor *ed, const pick *pointer) {
    return on_ground(ed, pointer->at);
}

// Finds the spline under the pointer, and the piece of it. Its points come before its line.
static int32_t spline_near(const editor *ed, const pick *pointer, size_t *piece) {
    int32_t found = 0;
    double best = 2.0 * GRIP_PX;
    karst_spline_def def;
    for (int32_t id = 0;
         read_spline(ed, id = karst_snapshot_next_spline(editor_snapshot(ed), id), &def);) {
        for (size_t i = 0; i <= grade_pieces(&def); i++) {
            double pixels = sight_pixels_to(ed, pointer, grade_place(&def, i));
            if (i % GRADE_PIECES == 0 && pixels < GRIP_PX) pixels -= GRIP_PX;
            if (pixels >= best) continue;
            best = pixels;
            found = id;
            *piece = i;
        }
    }
    return found;
}

static karst_result press(editor *ed, gesture *drag, karst_error *error) {
    splines *self = state_of(ed);
    self->gripped = self->moved = false;
    drag->ends_only = true;
    if (ed->tools[MODE_SPLINES] != EDIT) return KARST_OK;
    size_t piece = 0;
    const int32_t before = self->id;
    karst_spline_def def;
    self->id = spline_near(ed, &drag->first, &piece);
    if (!read_spline(ed, self->id, &def)) return KARST_OK;
    const bool on_point = piece % GRADE_PIECES == 0;
    self->index = (piece + GRADE_PIECES / 2) / GRADE_PIECES % def.count; // The nearest point.
    if (drag->first.invert) return on_point ? remove_point(ed, error) : KARST_OK;
    self->gripped = on_point || self->id == before;
    self->start = karst_spline_evaluate(&def, (double)piece / GRADE_PIECES);
    if (on_point || !self->gripped) return KARST_OK;
    return insert_point(ed, piece / GRADE_PIECES + 1, self->start, error);
}

static karst_result move(editor *ed, gesture *drag, karst_error *error) {
    splines *self = state_of(ed);
    // A click that slips moves nothing, but a point that has left its place can be led back to it.
    self->moved |= mode_dragged(drag);
    if (!self->gripped || !self->moved) return KARST_OK;
    karst_spline_point moved = self->start;
    if (drag->last.control)
        moved.at.y += (drag->first.y - drag->last.y) * 0.001 * distance(moved.at, ed->camera.eye);
    else
        moved.at =
            along(moved.at, minus(ground_at(ed, &drag->last), ground_at(ed, &drag->first)), 1);
    return karst_world_set_spline_point(ed->world, self->id, self->index, moved, error);
}

static void click(editor *ed, const gesture *drag) {
    splines *self = state_of(ed);
    const int tool = ed->tools[MODE_SPLINES];
    if (tool == EDIT) return;
    knot added = {self->points[tool], false};
    added.point.at = ground_at(ed, &drag->last);
    karst_spline_def def;
    const bool laid = read_spline(ed, self->id, &def);
    if (laid) self->start = def.points[def.count - 1];
    if (!laid) self->id = 0;
    editor_redraw(ed);

    // A second click on the last point ends the spline.
    if ((laid || self->started) && sight_pixels_to(ed, &drag->last, self->start.at) < GRIP_PX / 2) {
        self->id = 0;
        self->started = false;
        return;
    }
    if (!laid && !self->started) {
        self->started = true;
        self->start = added.point;
        return;
    }
    self->started = false;
    g_autoptr(GArray) knots = knots_of(&def);
    const knot first = {self->start, false};
    if (!laid) g_array_append_val(knots, first);
    g_array_append_val(knots, added);
    if (tool == RIVER) follow_dips(ed, knots);
    karst_error error;
    report(ed, lay(ed, knots, &error), &error);
}

static void remove_chosen(editor *ed) {
    karst_error error;
    report(ed, remove_point(ed, &error), &error);
}

static void finish(editor *ed) {
    state_of(ed)->id = 0;
    state_of(ed)->started = false;
    editor_refresh(ed, STALE_VALUES);
    editor_redraw(ed);
}

static void draw(editor *ed, const pick *pointer, const gesture *drag G_GNUC_UNUSED,
                 guides *drawn) {
    const splines *self = state_of(ed);
    karst_spline_def def;
    for (int32_t id = 0;
         read_spline(ed, id = karst_snapshot_next_spline(editor_snapshot(ed), id), &def);) {
        const ink colour = id == self->id ? INK_CHOSEN : INK_PLAIN;
        grade_draw(drawn, &def, colour);
        for (size_t i = 0; i < def.count; i++)
            guide_dot(drawn, lifted(def.points[i].at, 0.3),
                      id == self->id && i == self->index ? 15.0F : 10.0F, colour);
    }
    const int tool = ed->tools[MODE_SPLINES];
    if (self->started) guide_dot(drawn, self->start.at, 15.0F, INK_CHOSEN);
    if (!pointer || tool == EDIT) return;
    const karst_spline_point *next = &self->points[tool];
    const double reach = next->width_m / 2.0 + next->falloff_m;
    guide_ring(drawn, KARST_RING_CIRCLE, pointer->at, reach, next->falloff_m / reach, INK_PLAIN);
    if (read_spline(ed, self->id, &def))
        grade_draw_next(drawn, &def, def.points[def.count - 1].at, ground_at(ed, pointer));
    else if (self->started)
        grade_draw_next(drawn, &self->defs[tool], self->start.at, ground_at(ed, pointer));
}

static void resize(editor *ed, double factor) {
    splines *self = state_of(ed);
    const int tool = ed->tools[MODE_SPLINES];
    mode_scale(&self->points[tool].width_m, factor, 0.25, 1000.0);
    if (tool == EDIT && self->id) point_changed(ed, NULL);
}

const mode splines_mode = {
    .title = "Splines",
    .icon = "spline",
    .state_size = sizeof(splines),
    .describe = describe,
    .adopt = adopt,
    .panel = panel,
    .sync = sync_state,
    .press = press,
    .move = move,
    .click = click,
    .draw = draw,
    .resize = resize,
    .finish = finish,
    .remove = remove_chosen,
};
