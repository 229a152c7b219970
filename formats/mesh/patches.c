// patches.c: see patches.h.
// The mesh is cut along the landscape's grid lines. Where a cut faces a quad that the engine keeps,
// its vertices move onto that quad's straight edge, so no light passes between the two. A quad that
// edits only pass under or over is kept too, and the mesh has just those edits there.
#include "mesh/patches.h"

#include <karst/landscape.h>
#include <karst/paging.h>
#include <string.h>

#include "write/image.h"

#define MARGIN_CELLS 3 // How far the filter and a vertex reach past a changed sample.
#define BAND_CELLS 2   // How far the finest mesh of plain ground strays from the heights.
#define MAX_CORNERS 16 // A triangle cut by four lines has seven.

// BEYOND is outside what is exported. The mesh has something in the last two.
typedef enum quad_state { KEPT, HOLE, BEYOND, PATCHED, PASSED } quad_state;

// The grid along x, as axis 0, or along z, as axis 2.
static double line_at(const kf_patches *p, int axis, int32_t index) {
    return axis ? p->info.origin_z_m + index * p->info.spacing_z_m
                : p->info.origin_x_m + index * p->info.spacing_x_m;
}

static double grid_place(const kf_patches *p, int axis, double metres) {
    return axis ? (metres - p->info.origin_z_m) / p->info.spacing_z_m
                : (metres - p->info.origin_x_m) / p->info.spacing_x_m;
}

static int32_t quad_of(const kf_patches *p, int axis, double metres) {
    const karst_rect all = p->info.vertices;
    const int32_t first = axis ? all.z : all.x, last = first + (axis ? all.height : all.width) - 2;
    return (int32_t)fmin(fmax(floor(grid_place(p, axis, metres)), first), last);
}

static karst_rect quads_under(const kf_patches *p, karst_box box, double margin_m) {
    const int32_t x = quad_of(p, 0, box.min.x - margin_m), z = quad_of(p, 2, box.min.z - margin_m);
    return (karst_rect){x, z, quad_of(p, 0, box.max.x + margin_m) - x + 1,
                        quad_of(p, 2, box.max.z + margin_m) - z + 1};
}

static bool holds(karst_rect r, int32_t x, int32_t z) {
    return x >= r.x && z >= r.z && x < r.x + r.width && z < r.z + r.height;
}

static uint8_t *state_place(const kf_patches *p, int32_t x, int32_t z) {
    const karst_rect r = p->quads;
    if (!holds(r, x, z)) return NULL;
    return &p->states[kf_area(r.width, z - r.z) + (size_t)(x - r.x)];
}

static quad_state state_of(const kf_patches *p, int32_t x, int32_t z) {
    const uint8_t *place = state_place(p, x, z);
    if (place) return (quad_state)*place;
    return holds(p->wanted, x, z) ? KEPT : BEYOND;
}

static size_t count_patched(const kf_patches *p, karst_rect quads) {
    size_t count = 0;
    for (int32_t z = quads.z; z < quads.z + quads.height; z++)
        for (int32_t x = quads.x; x < quads.x + quads.width; x++)
            count += state_of(p, x, z) >= PATCHED;
    return count;
}

// Whether heights from `low` to `high` come near a quad's own ground.
static bool meets_ground(const kf_patches *p, int32_t x, int32_t z, double low, double high) {
    double least = HUGE_VAL, most = -HUGE_VAL;
    for (int32_t k = 0; k < 4; k++) {
        const double y =
            karst_snapshot_height(p->snapshot, line_at(p, 0, x + k % 2), line_at(p, 2, z + k / 2));
        least = fmin(least, y);
        most = fmax(most, y);
    }
    // Bicubic ground bulges past its corners, and the filter draws on its neighbours.
    const double band_m = BAND_CELLS * p->info.cell_m + (most - least) / 4;
    return low <= most + band_m && high >= least - band_m;
}

static void mark_change(void *user, const karst_change *change) {
    kf_patches *p = user;
    const double margin_m = MARGIN_CELLS * p->info.cell_m;
    const double low = change->box.min.y - margin_m, high = change->box.max.y + margin_m;
    const karst_rect quads = quads_under(p, change->box, margin_m);
    for (int32_t z = quads.z; z < quads.z + quads.height; z++) {
        for (int32_t x = quads.x; x < quads.x + quads.width; x++) {
            uint8_t *place = state_place(p, x, z);
            if (!place || *place == PATCHED) continue;
            *place = *place == HOLE || meets_ground(p, x, z, low, high) ? PATCHED : PASSED;
        }
    }
}

karst_result kf_patches_find(kf_patches *p, const karst_snapshot *snapshot, karst_rect wanted,
                             karst_error *error) {
    *p = (kf_patches){.snapshot = snapshot, .info = kf_world_info(snapshot), .wanted = wanted};
    if (!p->info.has_volume_edits) return KARST_OK;

    // Around the edits there is room for one more ring of quads.
    const double ring_m = fmax(p->info.spacing_x_m, p->info.spacing_z_m);
    const karst_rect near =
        quads_under(p, p->info.edits, 8 * MARGIN_CELLS * p->info.cell_m + ring_m);
    const int32_t x = kf_max(near.x, wanted.x), z = kf_max(near.z, wanted.z);
    const int32_t width = kf_min(near.x + near.width, wanted.x + wanted.width) - x,
                  height = kf_min(near.z + near.height, wanted.z + wanted.height) - z;
    if (width <= 0 || height <= 0) return KARST_OK;
    p->states = karst_context_allocate(karst_snapshot_context(snapshot), kf_area(width, height), 1);
    if (!p->states) return KF_NO_MEMORY(error);
    p->quads = (karst_rect){x, z, width, height};

    KF_TRY(karst_snapshot_read_holes(snapshot, p->quads, p->states, error));
    for (size_t i = 0; i < kf_area(width, height); i++) p->states[i] = p->states[i] ? HOLE : KEPT;

    // An edit beyond the rim counts for the quads at the rim.
    const karst_rect all = p->info.vertices;
    const double margin_m = MARGIN_CELLS * p->info.cell_m;
    karst_box box = karst_box_all();
    if (x > all.x) box.min.x = line_at(p, 0, x) - margin_m;
    if (z > all.z) box.min.z = line_at(p, 2, z) - margin_m;
    if (x + width < all.x + all.width - 1) box.max.x = line_at(p, 0, x + width) + margin_m;
    if (z + height < all.z + all.height - 1) box.max.z = line_at(p, 2, z + height) + margin_m;
    return karst_snapshot_edits_in(snapshot, box, mark_change, p, error);
}

void kf_patches_widen(kf_patches *p) {
    enum { ADDED = PASSED + 1 };
    const karst_rect r = p->quads;
    for (int32_t z = r.z; z < r.z + r.height; z++) {
        for (int32_t x = r.x; x < r.x + r.width; x++) {
            for (int32_t k = 0; state_of(p, x, z) == PATCHED && k < 9; k++) {
                uint8_t *beside = state_place(p, x + k % 3 - 1, z + k / 3 - 1);
                if (beside && *beside != PATCHED) *beside = ADDED;
            }
        }
    }
    for (size_t i = 0; i < kf_area(r.width, r.height); i++)
        if (p->states[i] == ADDED) p->states[i] = PATCHED;
}

void kf_patches_release(kf_patches *p) {
    if (p->states) karst_context_free(karst_snapshot_context(p->snapshot), p->states);
}

typedef struct polygon {
    kf_vertex corners[MAX_CORNERS];
    size_t count;
} polygon;

// `a` lies below the line and `b` above, so both triangles of an edge get the same vertex.
static kf_vertex crossing(const kf_vertex *a, const kf_vertex *b, int axis, double line) {
    const double t = (line - a->position[axis]) / (b->position[axis] - a->position[axis]);
    kf_vertex made = *a;
    double normal[3], square = 0;
    for (int i = 0; i < 3; i++) {
        made.position[i] =
            i == axis ? line : a->position[i] + t * (b->position[i] - a->position[i]);
        normal[i] = a->normal[i] + t * (b->normal[i] - a->normal[i]);
        square += normal[i] * normal[i];
    }
    for (int i = 0; square > 1e-6 && i < 3; i++) made.normal[i] = (float)(normal[i] / sqrt(square));
    for (int i = 0; i < 4; i++)
        made.color[i] = (uint8_t)(a->color[i] + t * (b->color[i] - a->color[i]) + 0.5);
    made.mix = kf_mix_between(&a->mix, &b->mix, t);
    return made;
}

static void add_corner(polygon *to, const kf_vertex *corner) {
    if (to->count < MAX_CORNERS) to->corners[to->count++] = *corner;
}

// Takes the part of `rest` that lies below the line out of it.
static polygon cut_off(polygon *rest, int axis, double line) {
    polygon below = {.count = 0}, above = {.count = 0};
    bool reaches_above = false;
    for (size_t i = 0; i < rest->count; i++) {
        const kf_vertex *a = &rest->corners[i], *b = &rest->corners[(i + 1) % rest->count];
        const double from = a->position[axis] - line, to = b->position[axis] - line;
        reaches_above |= from > 0;
        if (from <= 0) add_corner(&below, a);
        if (from >= 0) add_corner(&above, a);
        if (from * to >= 0) continue;
        const kf_vertex middle = from < 0 ? crossing(a, b, axis, line) : crossing(b, a, axis, line);
        add_corner(&below, &middle);
        add_corner(&above, &middle);
    }
    if (!reaches_above) above.count = 0; // What lies in the line goes to one side only.
    *rest = above;
    return below;
}

static void meet_kept_ground(const kf_patches *p, kf_vertex *vertex) {
    double *at = vertex->position;
    const double touch_m = 1e-7 * p->info.cell_m;
    const karst_point point = {at[0], at[1], at[2]};
    const karst_rect around = quads_under(p, (karst_box){point, point}, touch_m);
    bool borders = false;
    for (int32_t z = around.z; z < around.z + around.height; z++)
        for (int32_t x = around.x; x < around.x + around.width; x++)
            borders |= state_of(p, x, z) == KEPT ||
                       (state_of(p, x, z) == PASSED && meets_ground(p, x, z, at[1], at[1]));
    if (!borders) return;
    const double u = grid_place(p, 0, at[0]) - around.x, v = grid_place(p, 2, at[2]) - around.z;
    double height = 0;
    for (int32_t k = 0; k < 4; k++)
        height += (k % 2 ? u : 1 - u) * (k / 2 ? v : 1 - v) *
                  karst_snapshot_height(p->snapshot, line_at(p, 0, around.x + k % 2),
                                        line_at(p, 2, around.z + k / 2));
    at[1] = height + 0.0;
}

static karst_result add_piece(const kf_patches *p, kf_mesh_file *file, polygon *piece,
                              karst_error *error) {
    for (size_t i = 0; i < piece->count; i++) meet_kept_ground(p, &piece->corners[i]);
    KF_TRY(kf_mesh_file_make_room(file, piece->count, error));
    for (size_t i = 2; i < piece->count; i++)
        KF_TRY(kf_batch_add_triangle(&file->batch, &piece->corners[0], &piece->corners[i - 1],
                                     &piece->corners[i], error));
    return KARST_OK;
}

// Edits are always meshed at the finest level, where plain ground keeps within its band.
static bool is_wanted(const kf_patches *p, int32_t x, int32_t z, const polygon *piece,
                      bool finest) {
    if (state_of(p, x, z) != PASSED) return state_of(p, x, z) == PATCHED;
    if (!finest || !piece->count) return false;
    const double y = piece->corners[0].position[1];
    return !meets_ground(p, x, z, y, y);
}

static karst_result add_triangle(const kf_patches *p, kf_mesh_file *file, polygon *rest,
                                 bool finest, karst_error *error) {
    karst_box box = {{HUGE_VAL, 0, HUGE_VAL}, {-HUGE_VAL, 0, -HUGE_VAL}};
    for (size_t i = 0; i < 3; i++) {
        const double *at = rest->corners[i].position;
        box = (karst_box){{fmin(box.min.x, at[0]), 0, fmin(box.min.z, at[2])},
                          {fmax(box.max.x, at[0]), 0, fmax(box.max.z, at[2])}};
    }
    const karst_rect quads = quads_under(p, box, 1e-6 * p->info.cell_m);
    if (!count_patched(p, quads)) return KARST_OK;
    // Triangles deep inside a patch are cut too, or the cuts of their neighbours would end in
    // cracks.
    for (int32_t x = quads.x; x < quads.x + quads.width; x++) {
        polygon strip =
            x + 1 < quads.x + quads.width ? cut_off(rest, 0, line_at(p, 0, x + 1)) : *rest;
        for (int32_t z = quads.z; z < quads.z + quads.height; z++) {
            polygon piece =
                z + 1 < quads.z + quads.height ? cut_off(&strip, 2, line_at(p, 2, z + 1)) : strip;
            if (is_wanted(p, x, z, &piece, finest)) KF_TRY(add_piece(p, file, &piece, error));
        }
    }
    return KARST_OK;
}

static karst_result take_patched(void *user, kf_mesh_file *file, const karst_mesh *mesh,
                                 karst_error *error) {
    const kf_patches *p = user;
    if (!count_patched(p, quads_under(p, mesh->bounds, p->info.cell_m))) return KARST_OK;
    const karst_mesh_part *part = mesh->parts;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        while (i >= part->first_index + part->index_count) part++;
        polygon triangle;
        triangle.count = 3;
        for (uint32_t k = 0; k < 3; k++)
            triangle.corners[k] = kf_mesh_vertex(mesh, part, karst_mesh_index(mesh, i + k));
        KF_TRY(add_triangle(p, file, &triangle, mesh->node.level == 0, error));
    }
    return KARST_OK;
}

karst_result kf_patches_mask(const kf_patches *p, karst_rect rect, uint8_t *mask,
                             karst_error *error) {
    KF_TRY(karst_snapshot_read_holes(p->snapshot, rect, mask, error));
    for (int32_t z = rect.z; z < rect.z + rect.height; z++)
        for (int32_t x = rect.x; x < rect.x + rect.width; x++, mask++)
            *mask = *mask || state_of(p, x, z) == PATCHED ? UINT8_MAX : 0;
    return KARST_OK;
}

karst_result kf_patches_write(kf_patches *p, kf_mesh_file file, karst_export_report *report,
                              karst_error *error) {
    if (!p->states) return KARST_OK;
    karst_extract_def extract = kf_extract_def(file.def);
    extract.levels = KARST_LEVELS_AUTO;
    extract.solid = false;
    // The clip rounds the ground off at its sides, so it stays well away from the patches.
    const double margin_m =
        8 * fmax(p->info.cell_m, fmax(p->info.spacing_x_m, p->info.spacing_z_m));
    const karst_rect q = p->quads;
    extract.clip =
        (karst_box){{line_at(p, 0, q.x) - margin_m, -HUGE_VAL, line_at(p, 2, q.z) - margin_m},
                    {line_at(p, 0, q.x + q.width) + margin_m, HUGE_VAL,
                     line_at(p, 2, q.z + q.height) + margin_m}};
    const double cells =
        p->info.spacing_x_m * p->info.spacing_z_m / (p->info.cell_m * p->info.cell_m);
    file.expected_triangles = fmin(4 * cells * (double)count_patched(p, q), 1e7);
    file.whole_triangles = file.expected_triangles;
    file.whole_m2 = file.whole_triangles / 2 * p->info.cell_m * p->info.cell_m;
    if (file.def->bake) KF_TRY(kf_mesh_file_check_size(&file, 1, error));
    return kf_mesh_file_write(file, &extract, take_patched, p, report, error);
}

static karst_result read_mask(const kf_image *image, karst_rect rect, void *values,
                              karst_error *error) {
    return kf_patches_mask(image->user, rect, values, error);
}

karst_result karst_snapshot_export_patches(const karst_snapshot *snapshot, const char *mesh_path,
                                           const char *mask_path, const karst_export_def *def,
                                           karst_export_report *report, karst_error *error) {
    karst_export_def full;
    kf_mesh_file file;
    kf_image_writer *write_mask;
    KF_TRY(kf_report_check(report, error));
    KF_TRY(kf_mesh_file_prepare(&file, snapshot, mesh_path, def, &full, error));
    KF_TRY(kf_byte_writer_for(mask_path, &write_mask, error));
    full.region = karst_export_def_default().region;
    full.ground_only = true;
    full.cover = false;
    const karst_world_info info = kf_world_info(snapshot);
    if (!info.has_volume_edits)
        return KF_FAIL(error, KARST_ERR_STATE,
                       "the world has no volume edits, so there are no patches to write");

    const karst_rect all = info.vertices;
    kf_art art = {.snapshot = snapshot, .folder = full.texture_folder};
    file.art = &art;
    kf_patches p;
    kf_image mask = {.context = file.context,
                     .path = mask_path,
                     .rect = {all.x, all.z, all.width - 1, all.height - 1},
                     .channels = 1,
                     .depth = 8,
                     .read = read_mask,
                     .user = &p};
    karst_export_report written = {.size = sizeof written};
    karst_result result = kf_patches_find(&p, snapshot, mask.rect, error);
    if (result == KARST_OK) result = karst_file_set_begin(file.context, &file.set, error);
    mask.set = file.set;
    if (result == KARST_OK) result = kf_patches_write(&p, file, &written, error);
    if (result == KARST_OK && !written.files)
        result = KF_FAIL(error, KARST_ERR_STATE, "the volume edits leave no surface to write to %s",
                         mesh_path);
    if (result == KARST_OK) result = kf_write_tiles(mask, write_mask, 0, 0, error);
    result = kf_set_finish(file.set, result, error);
    kf_patches_release(&p);
    kf_art_release(&art);
    if (result == KARST_OK && report) kf_struct_write(report, &written, sizeof written);
    return result;
}
