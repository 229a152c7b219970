// redraw.c: finds what an edit has done to the splines, and draws only that.
// It surveys the place before and after the edit. A station that only one survey has is a change.
#include <string.h>

#include "land/bounds.h"
#include "land/stack.h"
#include "tools/roads/roads.h"
#include "tools/volume/piles.h"

typedef struct redrawing {
    karst_snapshot *draft;
    ks_survey was, is;
    ks_tile_set touched;
    uint64_t clamped;
    bool keeps_tunnels; // Those that change become hand edits first.
} redrawing;

// What must be drawn anew of one spline.
typedef struct damage {
    ks_tile_set tiles;
    karst_box tunnels;
} damage;

// Stands for all of a record that changes how it is drawn.
static uint64_t hash_options(const ks_spline *record) {
    ks_spline options = *record;
    memset(options.name, 0, sizeof options.name);
    options.tail = 0;
    return ks_hash_bytes(&options, sizeof options, 0);
}

static uint64_t hash_piece(const ks_survey *survey, const ks_station *piece, uint64_t seed) {
    seed = ks_hash_bytes(&piece->is, sizeof piece->is, seed);
    return ks_hash_bytes(ks_piece_end(survey, piece), sizeof piece->is, seed) | KS_MAP_NOT_ZERO;
}

// Counts each piece of a line into `counts`, by `step`. The line may be NULL.
static bool count_pieces(const ks_survey *survey, const ks_line *line, uint64_t step,
                         ks_map *counts) {
    if (!line) return true;
    const uint64_t seed = hash_options(line->record);
    for (int32_t i = line->first; i < line->end; i++) {
        const uint64_t key = hash_piece(survey, &survey->stations.items[i], seed);
        ks_map_entry *entry = ks_map_add(survey->context, counts, key);
        if (!entry) return false;
        entry->number += step;
    }
    return true;
}

// A vertex reads the line as far along it as a piece reaches, so a change is felt twice as far.
static bool add_damage(const ks_survey *survey, const ks_line *line, const ks_map *counts,
                       damage *found) {
    if (!line) return true;
    const uint64_t seed = hash_options(line->record);
    double half = 0.0, falloff = 0.0;
    for (int32_t c = line->first_chunk; c < line->end_chunk; c++) {
        half = ks_fmax(half, survey->chunks.items[c].half);
        falloff = ks_fmax(falloff, survey->chunks.items[c].falloff);
    }
    const double reach = 2.0 * ks_line_reach_m(survey, line, half, falloff);
    for (int32_t i = line->first; i < line->end; i++) {
        const ks_station *piece = &survey->stations.items[i];
        if (!ks_map_find(counts, hash_piece(survey, piece, seed))->number) continue;
        if (!ks_tile_set_add_near(&found->tiles, survey->layout, ks_piece_box(survey, piece),
                                  reach))
            return false;
        if (piece->is.bored)
            found->tunnels = ks_box_join(found->tunnels, ks_tunnel_box(survey, line, piece));
    }
    return true;
}

// Only the tiles that come out differently are combined anew.
static bool draw_tiles(redrawing *r, const ks_line *line, const ks_tile_set *tiles) {
    ks_tree *old = ks_tree_retain(r->draft->trees[KS_SPLINE_TILES]);
    const bool ok = ks_line_draw(r->draft, &r->is, line, tiles, &r->clamped) &&
                    ks_tile_set_add_changed(&r->touched, old, r->draft->trees[KS_SPLINE_TILES]);
    ks_tree_release(r->draft->context, old);
    return ok;
}

static karst_result redraw_line(redrawing *r, const ks_line *was, const ks_line *is,
                                karst_error *error) {
    karst_context *context = r->draft->context;
    ks_map counts = {0};
    damage found = {{.context = context}, ks_box_none()};
    const bool ok = count_pieces(&r->was, was, UINT64_MAX, &counts) &&
                    count_pieces(&r->is, is, 1, &counts) &&
                    add_damage(&r->was, was, &counts, &found) &&
                    add_damage(&r->is, is, &counts, &found) && draw_tiles(r, is, &found.tiles);
    ks_map_free(context, &counts);
    ks_tile_set_free(&found.tiles);
    if (!ok) return KS_NO_MEMORY(error);
    if (r->keeps_tunnels && !ks_box_empty(found.tunnels) &&
        !ks_clamps_apply(r->draft, ks_clamp_owner(KS_CLAMP_TUNNEL, is->id),
                         ks_bricks_around(found.tunnels, r->is.layout->cell)))
        return KS_NO_MEMORY(error);
    return ks_tunnels_draw(r->draft, &r->is, is, found.tunnels, error);
}

// Takes a spline's planes and tunnels away, so that it can be drawn from nothing.
static bool erase_spline(redrawing *r, int32_t id, const ks_spline *record) {
    const ks_span own = ks_all_tiles(2 * id, 2 * id + 1);
    return ks_tile_set_add_stored(&r->touched, r->draft->trees[KS_SPLINE_TILES], own) &&
           ks_erase_keys(r->draft, KS_SPLINE_TILES, own) &&
           (record->tunnel_under_m == 0.0 ||
            ks_clamps_erase(r->draft, ks_clamp_owner(KS_CLAMP_TUNNEL, id), ks_span_all()));
}

// Surveys, before and after, all that a change within `cause` can alter, and all that goes into
// drawing that. False when out of memory.
static bool survey_around(redrawing *r, const karst_snapshot *before, karst_box cause,
                          const ks_network_seeds *seeds) {
    const karst_snapshot *draft = r->draft;
    const ks_layout *layout = ks_layout_of(draft);
    double margin = ks_survey_margin_m(draft);
    if (ks_spline_of(before, seeds->id)) margin = ks_fmax(margin, ks_survey_margin_m(before));
    const double tile = KS_TILE * ks_fmax(layout->spacing_x, layout->spacing_z);
    const karst_box window = ks_box_upright(ks_box_grow(cause, 2.0 * margin + tile));

    ks_spline_ids ids = {.count = 0};
    const bool ok = ks_network_find(before, draft, seeds, window, &ids) &&
                    ks_survey_make_of(before, &ids, window, &r->was) &&
                    ks_survey_make_of(draft, &ids, window, &r->is);
    ks_free(draft->context, ids.items);
    if (!ok) return false;
    ks_survey_bore_hills(before, window, &r->was);
    ks_survey_bore_hills(draft, window, &r->is);
    return true;
}

// Most lines of a survey are as they were.
static bool is_unchanged(const redrawing *r, const ks_line *was, const ks_line *is) {
    if (!was || was->record != is->record || was->end - was->first != is->end - is->first)
        return false;
    const ks_station *a = r->was.stations.items + was->first, *b = r->is.stations.items + is->first;
    for (int32_t i = 0; i < is->end - is->first; i++)
        if (memcmp((const uint8_t *)&a[i].is, (const uint8_t *)&b[i].is, sizeof a->is) != 0)
            return false;
    return true;
}

// Draws each line that differs between the surveys, and all of the one that is `erased`.
static karst_result redraw_lines(redrawing *r, int32_t erased, karst_error *error) {
    for (size_t i = 0; i < r->is.lines.count; i++) {
        const ks_line *is = &r->is.lines.items[i];
        const ks_line *was = is->id == erased ? NULL : ks_survey_line(&r->was, is->id);
        if (is->record->joins && !is_unchanged(r, was, is)) KS_TRY(redraw_line(r, was, is, error));
    }
    if (!ks_recombine(r->draft, &r->touched)) return KS_NO_MEMORY(error);
    if (r->clamped) ks_note_clamped(r->draft, r->clamped);
    return KARST_OK;
}

static void free_redrawing(redrawing *r) {
    ks_survey_free(&r->was);
    ks_survey_free(&r->is);
    ks_tile_set_free(&r->touched);
}

// Editing a spline.

static bool same_point(const karst_spline_def *a, int32_t i, const karst_spline_def *b, int32_t j) {
    const karst_spline_point *p = &a->points[i], *q = &b->points[j];
    return p->at.x == q->at.x && p->at.y == q->at.y && p->at.z == q->at.z &&
           p->width_m == q->width_m && p->falloff_m == q->falloff_m &&
           ks_spline_is_bridge(a, i) == ks_spline_is_bridge(b, j);
}

// A point shapes two spans on each side.
static karst_box box_of_points(const karst_spline_def *def, int32_t first, int32_t end) {
    const int32_t spans = ks_spline_spans(def);
    karst_box box = ks_box_none();
    for (int32_t span = first - 2; span <= end; span++) {
        const int32_t wrapped = span < 0 ? span + spans : span >= spans ? span - spans : span;
        if (def->closed || span == wrapped) box = ks_box_join(box, ks_span_box(def, wrapped));
    }
    return box;
}

// Holds the stretch in which two states of a spline differ.
static karst_box changed_stretch(const karst_snapshot *before, const karst_snapshot *draft,
                                 int32_t id) {
    karst_spline_def was = karst_spline_def_default(), is = was;
    if (!karst_snapshot_spline(before, id, &was) || !karst_snapshot_spline(draft, id, &is) ||
        hash_options(ks_spline_of(before, id)) != hash_options(ks_spline_of(draft, id)) ||
        ks_span_piece_limit(&was) != ks_span_piece_limit(&is))
        return ks_box_join(ks_spline_box(before, id), ks_spline_box(draft, id));
    int32_t first = 0, old_end = (int32_t)was.count, new_end = (int32_t)is.count;
    while (first < old_end && first < new_end && same_point(&was, first, &is, first)) first++;
    while (first < old_end && first < new_end && same_point(&was, old_end - 1, &is, new_end - 1))
        old_end--, new_end--;
    return ks_box_join(box_of_points(&was, first, old_end), box_of_points(&is, first, new_end));
}

static karst_result redraw_spline(redrawing *r, const karst_snapshot *before, int32_t id,
                                  karst_error *error) {
    karst_snapshot *draft = r->draft;
    const ks_spline *was = ks_spline_of(before, id), *is = ks_spline_of(draft, id);
    const karst_box stretch = changed_stretch(before, draft, id);

    // Other options can change how the same planes are laid, so then all of it is laid anew.
    const bool erased = was && (!is || hash_options(was) != hash_options(is));
    if (!survey_around(r, before, stretch, &(ks_network_seeds){id, ks_box_none()}) ||
        (erased && !erase_spline(r, id, was)))
        return KS_NO_MEMORY(error);
    KS_TRY(redraw_lines(r, erased ? id : 0, error));

    if (!was) return ks_claims_make(draft, &r->is, ks_survey_line(&r->is, id), error);
    if (is) return ks_claims_follow(before, draft, id, stretch, error);
    const bool ok = ks_cover_remove(draft, ks_clamp_owner(KS_CLAMP_COVER, id));
    return ok ? KARST_OK : KS_NO_MEMORY(error);
}

karst_result ks_roads_redraw(const karst_snapshot *before, karst_snapshot *draft, int32_t id,
                             karst_error *error) {
    redrawing r = {.draft = draft, .touched = {.context = draft->context}};
    const karst_result result = redraw_spline(&r, before, id, error);
    free_redrawing(&r);
    return result;
}

// Following the ground.

// After the layout has changed, or a material has gone, nothing that was drawn can be trusted.
static karst_result redraw_all(redrawing *r, karst_error *error) {
    karst_snapshot *draft = r->draft;
    for (int32_t id = 0; (id = karst_snapshot_next_spline(draft, id)) != 0;) {
        const ks_spline *record = ks_spline_of(draft, id);
        if (record->joins && !erase_spline(r, id, record)) return KS_NO_MEMORY(error);
        KS_TRY(ks_claims_follow(draft, draft, id, karst_box_all(), error));
    }
    if (!ks_survey_make(draft, karst_box_all(), &r->is)) return KS_NO_MEMORY(error);
    ks_survey_bore_hills(draft, karst_box_all(), &r->is);
    return redraw_lines(r, 0, error);
}

typedef struct finding {
    const ks_layout *layout;
    karst_box box;
} finding;

static bool add_tile(void *user, ks_key key, const ks_block *block) {
    (void)block;
    finding *f = user;
    f->box = ks_box_join(f->box, ks_rect_box(f->layout, ks_rect_grow(ks_tile_rect(key), 1)));
    return true;
}

static bool add_changed_tile(void *user, ks_key key, const ks_block *before,
                             const ks_block *after) {
    (void)before;
    return add_tile(user, key, after);
}

typedef struct comparing {
    const karst_snapshot *before, *draft;
    karst_box box;
} comparing;

static bool add_changed_hill(void *user, ks_key key, const ks_block *before,
                             const ks_block *after) {
    (void)before, (void)after;
    comparing *c = user;
    c->box = ks_box_join(ks_box_join(c->box, ks_hill_box(c->before, key.x)),
                         ks_hill_box(c->draft, key.x));
    return true;
}

// Holds the places where the ground under the splines may have changed.
static karst_box changed_ground(const karst_snapshot *before, const karst_snapshot *draft) {
    finding f = {ks_layout_of(draft), ks_box_none()};
    ks_tree_diff(before->trees[KS_HEIGHTS], draft->trees[KS_HEIGHTS], add_changed_tile, &f);
    ks_tree_diff(before->trees[KS_LAYER_HEIGHTS], draft->trees[KS_LAYER_HEIGHTS], add_changed_tile,
                 &f);
    if (before->trees[KS_LAYERS] != draft->trees[KS_LAYERS])
        ks_tree_scan(draft->trees[KS_LAYER_HEIGHTS], ks_all_tiles(1, INT32_MAX), add_tile, &f);
    comparing hills = {before, draft, f.box};
    ks_tree_diff(before->trees[KS_MODIFIERS], draft->trees[KS_MODIFIERS], add_changed_hill, &hills);
    return hills.box;
}

static bool has_no_tunnels(void *user, ks_key key, const ks_block *block) {
    (void)user, (void)key;
    return ((const ks_spline *)ks_block_data(block))->tunnel_under_m == 0.0;
}

static karst_result follow_hills(redrawing *r, const karst_snapshot *before, karst_error *error) {
    karst_snapshot *draft = r->draft;
    if (ks_tree_scan(draft->trees[KS_SPLINES], ks_span_all(), has_no_tunnels, NULL))
        return KARST_OK;
    finding holes = {ks_layout_of(draft), ks_box_none()};
    ks_tree_diff(before->trees[KS_HOLES], draft->trees[KS_HOLES], add_changed_tile, &holes);
    const karst_box changed = ks_box_join(changed_ground(before, draft), holes.box);
    if (ks_box_empty(changed)) return KARST_OK;
    const ks_network_seeds seeds = {0, ks_box_grow(changed, KS_BRICK * holes.layout->cell)};
    if (!survey_around(r, before, changed, &seeds)) return KS_NO_MEMORY(error);

    // A hole changes no station, but takes a tunnel's floor away.
    for (size_t i = 0; i < r->is.lines.count; i++)
        if (r->is.lines.items[i].record->tunnel_under_m > 0.0)
            KS_TRY(ks_tunnels_draw(draft, &r->is, &r->is.lines.items[i], holes.box, error));
    return redraw_lines(r, 0, error);
}

karst_result ks_roads_keep_tunnels(const karst_snapshot *before, karst_snapshot *draft,
                                   karst_error *error) {
    redrawing r = {.draft = draft, .touched = {.context = draft->context}, .keeps_tunnels = true};
    const karst_result result = follow_hills(&r, before, error);
    free_redrawing(&r);
    return result;
}

static karst_result follow(const karst_snapshot *before, karst_snapshot *draft,
                           karst_error *error) {
    if (!draft->trees[KS_SPLINES]) return KARST_OK;
    const bool same_splines = before->trees[KS_SPLINES] == draft->trees[KS_SPLINES];
    redrawing r = {.draft = draft, .touched = {.context = draft->context}};
    karst_result result = KARST_OK;
    if (before->trees[KS_LAYOUT] != draft->trees[KS_LAYOUT] ||
        (!same_splines && before->trees[KS_MATERIALS] != draft->trees[KS_MATERIALS]))
        result = redraw_all(&r, error);
    else if (same_splines)
        result = follow_hills(&r, before, error);
    if (result == KARST_OK && r.touched.list.count) result = ks_bounds_derive(before, draft, error);
    free_redrawing(&r);
    return result;
}

const ks_module ks_roads_module = {NULL, 0, NULL, NULL, follow, NULL};
