// detach.c: says where loose ground may lie after an edit, and makes a piece of each that is found.
#include "pieces/detach.h"

#include "land/plane.h"
#include "tools/volume/shape.h"

#define SEED_REACH 2    // A change may unlink the samples around it, and free their neighbours.
#define SMALL_CHANGE 48 // Samples a side. Comparing bricks finds a larger one more closely.

typedef struct detaching {
    karst_snapshot *draft;
    karst_snapshot *uncut; // The draft before the first cut, once it is needed.
    const ks_detaching *how;
    ks_tally *tally;
    ks_piece_list *pieces;
    ks_links links;
    ks_plane plane; // That is being compared.
    bool took_any;
} detaching;

// All searching is done on ground that does not change, so its order does not matter.
static bool keep_uncut(detaching *work) {
    if (!work->uncut) work->uncut = ks_draft_of(work->draft);
    if (work->uncut) work->links.field = ks_field_of(work->uncut);
    work->links.out_of_memory |= !work->uncut;
    return work->uncut != NULL;
}

static bool list_piece(detaching *work, const ks_body *body) {
    if (work->links.found_samples <= work->how->crumb_samples && !body->plants.count) {
        work->tally->crumbs++;
        return true;
    }
    if (!work->pieces) return true;
    ks_piece_list *list = work->pieces;
    const karst_piece *piece =
        KS_RESERVE(body->context, *list, list->count + 1) ? ks_piece_make(body, work->draft) : NULL;
    if (piece) list->items[list->count++] = piece;
    return piece != NULL;
}

static bool take_loose(void *user, ks_links *links) {
    detaching *work = user;
    ks_body body = {.context = work->draft->context, .cell = links->field.layout->cell};
    const bool cut =
        keep_uncut(work) && ks_cut_out(work->draft, links, &work->how->rules, &body, work->tally);
    const bool gone = cut && body.bricks.count;
    links->out_of_memory |= !cut || (gone && !list_piece(work, &body));
    work->took_any |= gone;
    ks_body_free(&body);
    return gone;
}

static bool search_near(detaching *work, ks_span samples) {
    const ks_span seeds = ks_span_meet(samples, work->how->samples);
    if (!ks_span_empty(seeds))
        ks_links_search(&work->links, ks_span_grow(seeds, SEED_REACH), take_loose, work);
    return !work->links.out_of_memory;
}

static bool search_brick(void *user, ks_key key, const ks_block *block) {
    (void)block;
    return search_near(user, ks_brick_samples((ks_span){key, key}));
}

static bool search_changed_brick(void *user, ks_key key, const ks_block *before,
                                 const ks_block *after) {
    return search_near(user, ks_brick_difference(key, before, after));
}

static bool search_edits(detaching *work, ks_span samples) {
    const ks_span bricks = ks_span_shift(ks_span_meet(samples, work->how->samples), KS_BRICK_SHIFT);
    return ks_tree_scan(work->uncut->trees[KS_BRICKS], bricks, search_brick, work);
}

// Only volume edits give ground an underside. So what a change of the landscape has cut loose
// reaches some brick over or under that change.
static bool search_changed_tile(void *user, ks_key key, const ks_block *before,
                                const ks_block *after) {
    detaching *work = user;
    if (key.y != work->plane.layer) return true;
    const ks_layout *layout = work->links.field.layout;
    const karst_rect vertices =
        ks_rect_grow(ks_tile_difference(&work->plane, key, before, after), 2);
    return search_edits(
        work,
        ks_span_grow(ks_samples_around(ks_rect_box(layout, vertices), layout->cell), SEED_REACH));
}

static bool search_changed_plane(detaching *work, ks_plane plane) {
    work->plane = plane;
    return ks_tree_diff(work->how->rules.since->trees[plane.channel],
                        work->uncut->trees[plane.channel], search_changed_tile, work);
}

static void search_changes(detaching *work) {
    const karst_snapshot *since = work->how->rules.since;
    const ks_layout *layout = work->links.field.layout;
    if (!since || ks_channel_differs(since, work->uncut, KS_LAYOUT))
        search_edits(work, ks_span_all());
    else if (search_changed_plane(work, ks_heights_plane(layout)) &&
             search_changed_plane(work, ks_holes_plane(layout)))
        ks_tree_diff(since->trees[KS_BRICKS], work->uncut->trees[KS_BRICKS], search_changed_brick,
                     work);
}

static bool is_small(ks_span s) {
    return s.max.x - s.min.x < SMALL_CHANGE && s.max.y - s.min.y < SMALL_CHANGE &&
           s.max.z - s.min.z < SMALL_CHANGE;
}

// Gives the draft as it was, if anything has been taken out of it.
static karst_snapshot *detach_once(karst_snapshot *draft, const ks_detaching *how, ks_tally *tally,
                                   ks_piece_list *pieces, bool *ok) {
    detaching work = {.draft = draft, .how = how, .tally = tally, .pieces = pieces};
    work.links.field = ks_field_of(draft);

    // A solid sample holds more than half a cell.
    const double cell = work.links.field.layout->cell;
    work.links.most_samples = (int64_t)ks_fmin(2.0 * how->rules.max_m3 / (cell * cell * cell),
                                               (double)KARST_MAX_PIECE_BRICKS * KS_BRICK_SAMPLES);

    // The chunks are laid so that a small dig needs only one, with undug ground at its bottom.
    if (how->holds_change && is_small(how->samples)) {
        const ks_span seeds = ks_span_grow(how->samples, SEED_REACH);
        work.links.origin = (ks_key){seeds.min.x, seeds.max.y + 1, seeds.min.z};
        search_near(&work, how->samples);
    } else if (keep_uncut(&work)) {
        search_changes(&work);
    }
    ks_links_free(&work.links);
    *ok = !work.links.out_of_memory;
    if (*ok && work.took_any) return work.uncut;
    karst_snapshot_release(work.uncut);
    return NULL;
}

karst_result ks_detach(karst_snapshot *draft, const ks_detaching *how, ks_tally *tally,
                       ks_piece_list *pieces, karst_error *error) {
    bool ok;
    karst_snapshot *before = detach_once(draft, how, tally, pieces, &ok);

    // Taking a piece is an edit too: through the filter it may break a thin link beside it.
    while (before) {
        const ks_detaching again = {
            .rules = {.since = before, .max_m3 = how->rules.max_m3, .force = how->rules.force},
            .samples = ks_editable_samples(),
            .crumb_samples = how->crumb_samples};
        karst_snapshot *next = detach_once(draft, &again, tally, pieces, &ok);
        karst_snapshot_release(before);
        before = next;
    }
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

#define FIELD(name, type, member, max, unit, help)                                                 \
    { name, KARST_PARAM_##type, offsetof(karst_detach_def, member), 0, max, unit, help, NULL }
static const karst_param params[] = {
    FIELD("detach", NUMBER, detach_m3, HUGE_VAL, "m^3",
          "Take out loose pieces of up to this volume."),
    FIELD("force", BOOL, force, 1, "", "Also change ground that is not diggable."),
    FIELD("dry_run", BOOL, dry_run, 1, "", "Give the report and change nothing."),
    KARST_TRAITS(.flags = KARST_TRAIT_NO_FORM),
};

karst_params karst_detach_params(void) {
    return (karst_params){params, KS_COUNT(params)};
}

karst_result ks_detach_check(double detach_m3, karst_error *error) {
    const karst_detach_def def = {.detach_m3 = detach_m3};
    return karst_params_check((karst_params){params, 1}, &def, error);
}

karst_result ks_detaching_of(const karst_snapshot *now, const karst_detach_def *def,
                             ks_detaching *how, karst_error *error) {
    KS_TRY(karst_params_check(karst_detach_params(), def, error));
    const double cell = ks_layout_of(now)->cell;
    if (ks_box_empty(def->region))
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the region's `min` must not lie above its `max`");
    if (def->since && ks_layout_of(def->since)->cell != cell)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "`since` has cells of %g m, but the world has cells of %g m",
                       ks_layout_of(def->since)->cell, cell);
    *how = (ks_detaching){
        .rules = {.since = def->since, .max_m3 = def->detach_m3, .force = def->force},
        .samples = ks_samples_around(def->region, cell)};
    return KARST_OK;
}
