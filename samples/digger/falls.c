#include "falls.h"

karst_result falls_add(falls *f, karst_world *world, const karst_edit_report *report,
                       karst_error *error) {
    karst_result result = KARST_OK;
    if (!f->rubble)
        result = karst_rubble_create(karst_snapshot_context(karst_world_snapshot(world)), NULL,
                                     &f->rubble, error);
    fall *place = f->list;
    for (size_t i = 0; result == KARST_OK && i < report->piece_count; i++) {
        const karst_piece *piece = report->pieces[i];
        uint64_t id;
        result = karst_rubble_add(f->rubble, karst_world_snapshot(world), piece->data, piece->bytes,
                                  &id, error);
        while (place < f->list + MOST_FALLS && place->piece) place++;
        if (result == KARST_OK && place < f->list + MOST_FALLS)
            *place = (fall){karst_piece_retain(piece), id, false};
    }
    return result;
}

karst_result falls_update(falls *f, karst_world *world, const karst_snapshot *shown, double seconds,
                          falls_fn *tell, void *user, karst_error *error) {
    karst_result result =
        f->rubble ? karst_rubble_update(f->rubble, world, shown, seconds, error) : KARST_OK;
    for (int32_t i = 0; result == KARST_OK && i < MOST_FALLS; i++) {
        fall *one = &f->list[i];
        if (!one->piece) continue;
        karst_rubble_pose pose = {.size = sizeof pose};
        const bool gone = !karst_rubble_get_pose(f->rubble, one->id, &pose);
        karst_piece_event event = {.size = sizeof event,
                                   .piece = one->told ? NULL : one->piece,
                                   .at = pose.at,
                                   .id = i,
                                   .kind = gone        ? KARST_PIECE_REMOVED
                                           : one->told ? KARST_PIECE_MOVED
                                                       : KARST_PIECE_ADDED};
        memcpy(event.rotation, pose.rotation, sizeof event.rotation);
        if (one->told || pose.visible) result = tell(user, &event, error);
        one->told = pose.visible;
        if (!gone) continue;
        karst_piece_release(one->piece);
        one->piece = NULL;
    }
    return result;
}

bool falls_any(const falls *f) {
    return f->rubble && karst_rubble_count(f->rubble) > 0;
}

void falls_stop(falls *f) {
    for (int i = 0; i < MOST_FALLS; i++) karst_piece_release(f->list[i].piece);
    karst_rubble_destroy(f->rubble);
}
