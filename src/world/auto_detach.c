// auto_detach.c: the setting by which every edit takes out what it cuts loose, and the pieces that
// wait for the host.
#include "pieces/detach.h"
#include "world/world.h"

karst_result karst_world_auto_detach(karst_world *world, double detach_m3, karst_error *error) {
    KS_TRY(ks_detach_check(detach_m3, error));
    world->detach_m3 = detach_m3;
    return KARST_OK;
}

karst_result ks_world_cut_loose(karst_world *world, const karst_snapshot *since,
                                karst_snapshot *draft, karst_error *error) {
    // In another layout a sample is at another place, so all ground would seem to have been dug.
    if (ks_channel_differs(since, draft, KS_LAYOUT)) return KARST_OK;
    const ks_detaching how = {.rules = {.since = since, .max_m3 = world->detach_m3},
                              .samples = ks_editable_samples()};
    ks_tally tally = {.samples = 0};
    ks_piece_list *waiting = &world->waiting_pieces;
    const size_t older = waiting->count;
    const karst_result result = ks_detach(draft, &how, &tally, waiting, error);
    ks_piece_list_set_version(waiting, older, world->now->version + 1);
    return result;
}

karst_result ks_world_detach_since(karst_world *world, const karst_snapshot *since,
                                   karst_error *error) {
    if (world->detach_m3 == 0.0) return KARST_OK;
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    return ks_world_commit(world, draft, ks_world_cut_loose(world, since, draft, error),
                           KS_COMMIT_KEEP, "Detach", error);
}

void ks_world_recall_pieces(karst_world *world, uint64_t version) {
    ks_piece_list *waiting = &world->waiting_pieces;
    while (waiting->count && waiting->items[waiting->count - 1]->version > version)
        karst_piece_release(waiting->items[--waiting->count]);
}

karst_result karst_world_take_pieces(karst_world *world, karst_piece_fn *take, void *user,
                                     karst_error *error) {
    if (!take) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the callback is NULL");

    // Each leaves the list before it is handed over, since the callback may edit the world.
    for (ks_piece_list *waiting = &world->waiting_pieces; waiting->count;) {
        const karst_piece *piece = waiting->items[0];
        waiting->count--;
        for (size_t i = 0; i < waiting->count; i++) waiting->items[i] = waiting->items[i + 1];
        const karst_result result = take(user, piece, error);
        karst_piece_release(piece);
        KS_TRY(result);
    }
    return KARST_OK;
}
