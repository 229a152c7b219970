#include "relief.h"

#include <karst/landscape.h>
#include <karst/layers.h>
#include <karst/manage.h>
#include <karst/splines.h>
#include <karst/stroke.h>

#include "workspace/task.h"

#define FIRST_REACH 64  // Vertices around the pointer that are searched for a hill's edge,
#define MOST_REACH 2048 // and the most that this is doubled to.
#define ALL_LAYERS (-1)

// A copy of the world with no splines, and with the layer `hidden` hidden.
static karst_result strip(const karst_snapshot *snapshot, int32_t hidden, karst_world **bare,
                          karst_error *error) {
    TRY(karst_world_from_snapshot(snapshot, bare, error));
    TRY(karst_world_clear_selection(*bare, error));
    for (int32_t id = 0; (id = karst_snapshot_next_spline(snapshot, id)) != 0;)
        TRY(karst_world_remove_spline(*bare, id, error));
    karst_layer layer = karst_layer_default();
    if (hidden == ALL_LAYERS || !karst_snapshot_layer(snapshot, hidden, &layer)) return KARST_OK;
    layer.hidden = true;
    return karst_world_set_layer(*bare, hidden, &layer, error);
}

karst_result relief_read(const karst_snapshot *snapshot, karst_rect rect, uint16_t *heights,
                         karst_error *error) {
    karst_world *bare = NULL;
    karst_result result = strip(snapshot, ALL_LAYERS, &bare, error);
    if (result == KARST_OK)
        result = karst_snapshot_read_heights(karst_world_snapshot(bare), rect, heights, error);
    karst_world_destroy(bare);
    return result;
}

karst_result relief_write(karst_world *world, karst_rect rect, const uint16_t *heights,
                          karst_error *error) {
    const karst_stroke_def def = karst_stroke_def_default(KARST_TOOL_CUSTOM);
    karst_stroke *stroke = NULL;
    TRY(karst_stroke_begin(world, &def, &stroke, error));
    karst_result result = karst_stroke_write_heights(stroke, rect, heights, error);
    if (result == KARST_OK) result = karst_stroke_end(stroke, NULL, error);
    if (result != KARST_OK) karst_stroke_cancel(stroke);
    return result;
}

// Moving a hill.

typedef struct hill {
    karst_world *with, *without; // The active layer.
    karst_rect map, rect;
    int32_t *rise; // What the layer adds at each vertex of `rect`, and 0 off the hill.
} hill;

static size_t area_of(karst_rect rect) {
    return (size_t)rect.width * (size_t)rect.height;
}

static karst_rect overlap(karst_rect a, karst_rect b) {
    const int32_t x = MAX(a.x, b.x), z = MAX(a.z, b.z);
    return (karst_rect){x, z, MAX(MIN(a.x + a.width, b.x + b.width) - x, 0),
                        MAX(MIN(a.z + a.height, b.z + b.height) - z, 0)};
}

static bool holds(karst_rect rect, int32_t x, int32_t z) {
    return x >= rect.x && x < rect.x + rect.width && z >= rect.z && z < rect.z + rect.height;
}

static size_t index_in(karst_rect rect, int32_t x, int32_t z) {
    return (size_t)(z - rect.z) * (size_t)rect.width + (size_t)(x - rect.x);
}

typedef struct vertex {
    int32_t x, z;
} vertex;

// A flood fill from `seed` over the vertices that the layer changes. `*whole` becomes false if
// the hill may go on beyond its rectangle.
static karst_result trace(hill *self, vertex seed, bool *whole, karst_error *error) {
    const karst_rect rect = self->rect;
    g_autofree uint16_t *with = g_new(uint16_t, 2 * area_of(rect));
    uint16_t *without = with + area_of(rect);
    TRY(karst_snapshot_read_heights(karst_world_snapshot(self->with), rect, with, error));
    TRY(karst_snapshot_read_heights(karst_world_snapshot(self->without), rect, without, error));
    g_free(self->rise);
    self->rise = g_new0(int32_t, MAX(area_of(rect), 1));
    *whole = true;
    g_autoptr(GArray) due = g_array_append_val(g_array_new(false, false, sizeof seed), seed);
    while (due->len && *whole) {
        const vertex at = *((const vertex *)(void *)due->data + due->len - 1);
        g_array_set_size(due, due->len - 1);
        for (int32_t i = 0; i < 9; i++) {
            const vertex next = {at.x + i % 3 - 1, at.z + i / 3 - 1};
            if (!holds(rect, next.x, next.z)) {
                *whole = *whole && !holds(self->map, next.x, next.z);
                continue;
            }
            const size_t index = index_in(rect, next.x, next.z);
            if (self->rise[index] || with[index] == without[index]) continue;
            self->rise[index] = with[index] - without[index];
            g_array_append_val(due, next);
        }
    }
    return KARST_OK;
}

static karst_result find_hill(hill *self, vertex seed, karst_error *error) {
    bool whole = false;
    for (int32_t reach = FIRST_REACH; !whole; reach *= 2) {
        if (reach > MOST_REACH)
            return karst_error_set(error, KARST_ERR_ARGUMENT,
                                   "what the layer has here reaches further than %d vertices",
                                   MOST_REACH);
        self->rect =
            overlap(self->map, (karst_rect){seed.x - reach, seed.z - reach, 2 * reach, 2 * reach});
        TRY(trace(self, seed, &whole, error));
    }
    if (self->rise[index_in(self->rect, seed.x, seed.z)]) return KARST_OK;
    return karst_error_set(error, KARST_ERR_ARGUMENT,
                           "the active layer has no heights here; choose the one that the hill "
                           "was made on");
}

// Adds `times` the hill to the world, `shift` away from where it was found.
static karst_result add_hill(const hill *self, karst_world *world, vertex shift, int32_t times,
                             karst_error *error) {
    karst_rect moved = self->rect;
    moved.x += shift.x;
    moved.z += shift.z;
    const karst_rect rect = overlap(self->map, moved);
    uint16_t *heights = g_new(uint16_t, area_of(rect));
    karst_result result = relief_read(karst_world_snapshot(world), rect, heights, error);
    for (int32_t z = rect.z; result == KARST_OK && z < rect.z + rect.height; z++) {
        for (int32_t x = rect.x; x < rect.x + rect.width; x++) {
            uint16_t *height = &heights[index_in(rect, x, z)];
            const int32_t sum = *height + times * self->rise[index_in(moved, x, z)];
            *height = (uint16_t)CLAMP(sum, 0, UINT16_MAX);
        }
    }
    if (result == KARST_OK) result = relief_write(world, rect, heights, error);
    g_free(heights);
    return result;
}

static karst_result carry(hill *self, edit_job *job, karst_error *error) {
    const vertex *ends = job->arguments;
    const karst_snapshot *before = karst_world_snapshot(job->world);
    TRY(strip(before, ALL_LAYERS, &self->with, error));
    TRY(strip(before, karst_snapshot_active_layer(before), &self->without, error));
    TRY(find_hill(self, ends[0], error));
    TRY(add_hill(self, job->world, (vertex){0, 0}, -1, error));
    return add_hill(self, job->world, (vertex){ends[1].x - ends[0].x, ends[1].z - ends[0].z}, 1,
                    error);
}

static karst_result move_hill(edit_job *job, karst_error *error) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(karst_world_snapshot(job->world), &info);
    hill self = {.map = info.vertices};
    const karst_result result = carry(&self, job, error);
    karst_world_destroy(self.with);
    karst_world_destroy(self.without);
    g_free(self.rise);
    return result;
}

static vertex vertex_near(const editor *ed, karst_point at) {
    const karst_world_info info = editor_info(ed);
    const karst_rect map = info.vertices;
    return (vertex){(int32_t)within(round((at.x - info.origin_x_m) / info.spacing_x_m), map.x,
                                    map.x + map.width - 1),
                    (int32_t)within(round((at.z - info.origin_z_m) / info.spacing_z_m), map.z,
                                    map.z + map.height - 1)};
}

void relief_move(editor *ed, karst_point from, karst_point to) {
    const vertex ends[] = {vertex_near(ed, from), vertex_near(ed, to)};
    if (karst_snapshot_active_layer(editor_snapshot(ed)) == KARST_BASE_LAYER)
        prompt_toast(ed, "Only what lies on an edit layer can be moved. On the base, use Copy.");
    else
        task_edit(ed, "Move", move_hill, ends, sizeof ends);
}
