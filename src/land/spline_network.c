// spline_network.c: finds the splines that an edit can reach through junctions, by a breadth-first
// search over boxes around their widths.
#include "land/spline_network.h"

#include <stdlib.h>

#include "land/spline_survey.h"

typedef struct candidate {
    int32_t id;
    bool is_road, is_seed;
    karst_box box; // Around its width, where that is in the window.
} candidate;

typedef struct search {
    const karst_snapshot *snapshot;
    const ks_network_seeds *seeds;
    karst_box window;
    KS_VEC(candidate) candidates;
} search;

static bool add_candidate(void *user, ks_key key, const ks_block *block) {
    search *s = user;
    const karst_spline_def def = ks_spline_def_of(block);
    karst_box box = ks_box_none();
    double width = 0.0;
    for (int32_t span = 0; span < ks_spline_spans(&def); span++) {
        const karst_box own = ks_span_box(&def, span);
        if (!ks_boxes_touch(own, s->window)) continue;
        box = ks_box_join(box, own);
        width = ks_fmax(
            width, ks_fmax(def.points[span].width_m, ks_spline_point(&def, span + 1)->width_m));
    }
    if (ks_box_empty(box)) return true;

    const ks_layout *layout = ks_layout_of(s->snapshot);
    box = ks_box_grow(box, 0.5 * width + ks_fmax(layout->spacing_x, layout->spacing_z));
    const bool is_seed = key.x == s->seeds->id ||
                         (def.tunnel_under_m > 0.0 && ks_boxes_touch(box, s->seeds->ground));
    return KS_PUSH(s->snapshot->context, s->candidates,
                   (candidate){key.x, ks_spline_is_road(ks_block_data(block)), is_seed, box});
}

static void swap(candidate *a, candidate *b) {
    const candidate held = *a;
    *a = *b;
    *b = held;
}

// Moves the seeds and all that joins them to the front, and gives their count.
static size_t gather(candidate *all, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (all[i].is_seed) swap(&all[found++], &all[i]);
    for (size_t from = 0; from < found; from++)
        for (size_t i = found; all[from].is_road && i < count; i++)
            if (all[i].is_road && ks_boxes_touch(all[from].box, all[i].box))
                swap(&all[found++], &all[i]);
    return found;
}

static int by_id(const void *a, const void *b) {
    return ((const candidate *)a)->id - ((const candidate *)b)->id;
}

bool ks_network_find(const karst_snapshot *before, const karst_snapshot *after,
                     const ks_network_seeds *seeds, karst_box window, ks_spline_ids *ids) {
    search s = {.snapshot = after, .seeds = seeds, .window = window};
    const ks_key edited = {seeds->id, 0, 0};
    const ks_block *old = ks_get(before, KS_SPLINES, edited);
    bool ok = ks_tree_scan(after->trees[KS_SPLINES], ks_span_all(), add_candidate, &s) &&
              (!old || add_candidate(&s, edited, old));

    const size_t found = ok ? gather(s.candidates.items, s.candidates.count) : 0;
    if (found) qsort(s.candidates.items, found, sizeof(candidate), by_id);
    for (size_t i = 0; ok && i < found; i++)
        if (!i || s.candidates.items[i].id != s.candidates.items[i - 1].id)
            ok = KS_PUSH(after->context, *ids, s.candidates.items[i].id);
    ks_free(after->context, s.candidates.items);
    return ok;
}
