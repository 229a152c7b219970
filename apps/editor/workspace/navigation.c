#include "navigation.h"

#include "prompt.h"

#define LIFT_M 0.1         // Lines lie this far over the mesh, which is not quite on the ground.
#define LONGEST_PATH_M 400 // Between its ends.
#define ORIGIN_GRID_M 8192.0

typedef struct navigation {
    navigation_wish wish;
    karst_nav *nav; // NULL while it is not shown.
    bool failed;    // It is not tried again until the wish changes.
    bool busy;
    bool has_ends, arrives;
    karst_point from, to;
    double length_m;
    GArray *mesh, *path; // Of karst_mark.
} navigation;

static navigation *state_of(editor *ed) {
    if (ed->navigation) return ed->navigation;
    ed->navigation = g_new0(navigation, 1);
    *ed->navigation = (navigation){.wish = {karst_nav_def_default(), 40.0},
                                   .mesh = g_array_new(false, false, sizeof(karst_mark)),
                                   .path = g_array_new(false, false, sizeof(karst_mark))};
    ed->navigation->wish.agent.plants = true;
    return ed->navigation;
}

navigation_wish *navigation_wish_of(editor *ed) {
    return &state_of(ed)->wish;
}

static void drop_mesh(editor *ed) {
    navigation *self = state_of(ed);
    if (self->nav) editor_redraw(ed);
    karst_nav_destroy(self->nav);
    self->nav = NULL;
    self->failed = false;
    g_array_set_size(self->mesh, 0);
    g_array_set_size(self->path, 0);
}

void navigation_restart(editor *ed) {
    drop_mesh(ed);
    editor_wake(ed);
}

// Lines.

// A side that two triangles share comes once each way, and is drawn once.
static void trace_triangle(void *marks, const karst_nav_triangle *triangle) {
    for (int i = 0; i < 3; i++) {
        const karst_point a = triangle->corners[i], b = triangle->corners[(i + 1) % 3];
        const bool is_border = triangle->borders & 1U << i;
        if (!is_border && (a.x > b.x || (a.x == b.x && a.z > b.z))) continue;
        karst_mark mark = {
            lifted(a, LIFT_M), lifted(b, LIFT_M), {70, 220, 255, 150}, 1.0F, 0.15F, 0};
        if (triangle->cost > 1.0) memcpy(mark.color, (uint8_t[]){190, 130, 255}, 3);
        if (is_border) mark.color[3] = 255, mark.width_px = 2.0F;
        g_array_append_val((GArray *)marks, mark);
    }
}

// Where there is no way, it shows how near one gets.
static karst_result trace_path(navigation *self, karst_error *error) {
    g_array_set_size(self->path, 0);
    self->arrives = false;
    self->length_m = 0.0;
    if (!self->has_ends) return KARST_OK;
    karst_nav_path_def def = karst_nav_path_def_default(self->from, self->to);
    karst_point *points = NULL;
    size_t count = 0;
    TRY(karst_nav_find_path(self->nav, &def, &points, &count, error));
    self->arrives = count > 0;
    def.partial = true;
    if (!count) TRY(karst_nav_find_path(self->nav, &def, &points, &count, error));

    guides drawn = {.marks = self->path};
    const ink colour = self->arrives ? INK_CHOSEN : INK_REMOVE;
    for (size_t i = 1; i < count; i++) {
        guide_handle(&drawn, lifted(points[i - 1], LIFT_M), lifted(points[i], LIFT_M), 3.5F,
                     colour);
        self->length_m += distance(points[i - 1], points[i]);
    }
    guide_handle(&drawn, self->from, self->from, 10.0F, colour);
    guide_handle(&drawn, self->to, self->to, 10.0F, colour);
    karst_nav_path_free(points);
    return KARST_OK;
}

void navigation_set_ends(editor *ed, const karst_point *from, const karst_point *to) {
    navigation *self = state_of(ed);
    self->has_ends = from && to && distance(*from, *to) <= LONGEST_PATH_M;
    if (self->has_ends) self->from = *from, self->to = *to;
    if (from && !self->has_ends)
        prompt_toast(ed, "A path's ends may be at most %d m apart here.", LONGEST_PATH_M);
    self->busy = true;
    editor_wake(ed);
}

char *navigation_report(const editor *ed) {
    const navigation *self = ed->navigation;
    if (!self || !self->has_ends) return g_strdup("No path has been asked for.");
    if (self->arrives) return g_strdup_printf("The path is %.1f m long.", self->length_m);
    return g_strdup(self->busy ? "Looking for a way."
                               : "There is no way within the mesh that is shown.");
}

// Following the world.

static void note_tile(void *changed, const karst_nav_tile *tile G_GNUC_UNUSED) {
    *(bool *)changed = true;
}

static karst_result place_anchors(editor *ed, karst_error *error) {
    navigation *self = ed->navigation;
    const karst_point middle = ed->play ? ed->camera.eye : camera_target(&ed->camera);
    const karst_point origin = point(round(middle.x / ORIGIN_GRID_M) * ORIGIN_GRID_M, 0.0,
                                     round(middle.z / ORIGIN_GRID_M) * ORIGIN_GRID_M);
    if (distance(origin, self->wish.agent.origin) > 0.0) drop_mesh(ed);
    self->wish.agent.origin = origin;
    if (!self->nav)
        TRY(karst_nav_create(editor_snapshot(ed), &self->wish.agent, &self->nav, error));

    karst_anchor anchors[] = {{middle, self->wish.range_m},
                              {between(self->from, self->to, 0.5),
                               0.5 * (distance(self->from, self->to) + self->wish.range_m)}};
    anchors[0].at.y = anchors[1].at.y = 0.0;
    self->has_ends = self->has_ends && distance(anchors[1].at, origin) < 2.0 * ORIGIN_GRID_M;
    return karst_nav_set_anchors(self->nav, anchors, self->has_ends ? 2 : 1, error);
}

static karst_result follow(editor *ed, karst_error *error) {
    navigation *self = ed->navigation;
    TRY(place_anchors(ed, error));
    TRY(karst_nav_update(self->nav, editor_snapshot(ed), error));
    karst_nav_stats stats = {.size = sizeof stats};
    karst_nav_get_stats(self->nav, &stats);
    bool changed = false;
    karst_nav_take_tiles(self->nav, note_tile, &changed);
    const bool was_busy = self->busy;
    self->busy = stats.tiles_due > 0;
    if (!changed && (self->busy || !was_busy)) return KARST_OK;

    karst_nav_triangles(self->nav, trace_triangle, g_array_set_size(self->mesh, 0));
    editor_redraw(ed);
    if (ed->mode == MODE_PATHS) editor_refresh(ed, STALE_VALUES);
    return trace_path(self, error);
}

bool navigation_step(editor *ed) {
    navigation *self = state_of(ed);
    if (!ed->look.navigation && ed->mode != MODE_PATHS) {
        drop_mesh(ed);
        return false;
    }
    karst_error error;
    if (self->failed) return false;
    if (follow(ed, &error) == KARST_OK) return self->busy;
    drop_mesh(ed);
    self->failed = true;
    prompt_toast(ed, "The navigation mesh cannot be shown: %s.", error.message);
    return false;
}

void navigation_draw(const editor *ed, guides *drawn) {
    const navigation *self = ed->navigation;
    if (!self) return;
    g_array_append_vals(drawn->marks, self->mesh->data, self->mesh->len);
    g_array_append_vals(drawn->marks, self->path->data, self->path->len);
}
