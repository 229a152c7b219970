// api_look.c: edits what only renderers use: the tint, the sky, and the folder of the world's art.
#include "land/sky.h"
#include "land/tint.h"
#include "world/world.h"

// The part of `rect` in its tile number `i`, counted row by row. Empty after the last.
static karst_rect piece_of(karst_rect rect, int32_t i) {
    if (ks_rect_empty(rect)) return rect;
    const ks_span tiles = ks_tiles_of(rect, 0, 0);
    const int32_t across = tiles.max.x - tiles.min.x + 1;
    const ks_key tile = {tiles.min.x + i % across, 0, tiles.min.z + i / across};
    return ks_rect_meet(rect, ks_tile_rect(tile));
}

// Where a row of a piece starts in the caller's array.
static size_t row_start(karst_rect rect, karst_rect piece, int32_t row) {
    return 3 * ((size_t)(piece.z + row - rect.z) * (size_t)rect.width + (size_t)(piece.x - rect.x));
}

karst_result karst_snapshot_read_tint(const karst_snapshot *snapshot, karst_rect rect,
                                      uint8_t *tint, karst_error *error) {
    KS_TRY(ks_array_check(rect, ks_layout_of(snapshot)->vertices, tint, error));
    karst_rect piece;
    for (int32_t i = 0; !ks_rect_empty(piece = piece_of(rect, i / 3)); i++) {
        const ks_plane plane = ks_tint_plane(ks_layout_of(snapshot), i % 3);
        uint8_t values[KS_TILE_AREA];
        ks_plane_read(snapshot, &plane, piece, values);
        for (int32_t z = 0; z < piece.height; z++) {
            uint8_t *to = tint + row_start(rect, piece, z) + i % 3;
            for (int32_t x = 0; x < piece.width; x++, to += 3)
                *to = (uint8_t)(255 - values[z * piece.width + x]);
        }
    }
    return ks_reads_check(snapshot->context, KARST_OK, error);
}

static karst_result write_tint(karst_snapshot *draft, karst_rect rect, const uint8_t *tint,
                               karst_error *error) {
    karst_rect piece;
    for (int32_t i = 0; !ks_rect_empty(piece = piece_of(rect, i / 3)); i++) {
        uint8_t values[KS_TILE_AREA];
        for (int32_t z = 0; z < piece.height; z++) {
            const uint8_t *from = tint + row_start(rect, piece, z) + i % 3;
            for (int32_t x = 0; x < piece.width; x++, from += 3)
                values[z * piece.width + x] = (uint8_t)(255 - *from);
        }
        const ks_plane plane = ks_tint_plane(ks_layout_of(draft), i % 3);
        if (!ks_plane_write(draft, &plane, piece, values)) return KS_NO_MEMORY(error);
    }
    return KARST_OK;
}

karst_result karst_world_write_tint(karst_world *world, karst_rect rect, const uint8_t *tint,
                                    karst_error *error) {
    KS_TRY(ks_array_check(rect, ks_layout_of(world->now)->vertices, tint, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, write_tint(draft, rect, tint, error), "Write tint", error);
}

karst_result karst_world_clear_tint(karst_world *world, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_put_tree(draft, KS_TINT, NULL);
    return ks_world_finish(world, draft, KARST_OK, "Clear tint", error);
}

karst_result karst_world_set_sky(karst_world *world, const karst_sky *sky, karst_error *error) {
    karst_sky full = karst_sky_default();
    karst_snapshot_sky(world->now, &full);
    KS_TRY(karst_def_read(&full, sizeof full, sky, error));
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_finish(world, draft, ks_sky_put(draft, &full, error), "Set sky", error);
}

const char *karst_snapshot_folder(const karst_snapshot *snapshot) {
    return snapshot->folder ? ks_block_data(snapshot->folder) : "";
}

karst_result karst_world_set_folder(karst_world *world, const char *folder, karst_error *error) {
    if (!folder) folder = "";
    if (strcmp(folder, karst_snapshot_folder(world->now)) == 0) return KARST_OK;
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    if (!ks_draft_set_folder(draft, folder, strlen(folder))) {
        karst_snapshot_release(draft);
        return KS_NO_MEMORY(error);
    }

    // Nothing that is stored changes, so it is the same version, and no one is told.
    draft->watch = NULL;
    draft->edit_ns = world->now->edit_ns;
    draft->derive_ns = world->now->derive_ns;
    karst_snapshot_release(world->now);
    world->now = draft;
    return KARST_OK;
}
