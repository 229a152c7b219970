// follow.c: finds the plants that an edit may have touched, and seats each again.
// Seating a plant whose ground is as it was gives the same bytes, so the boxes may be loose.
#include "foliage/follow.h"

#include "base/map.h"
#include "foliage/rule_plants.h"
#include "foliage/seat.h"
#include "land/plane.h"
#include "land/spline_survey.h"
#include "store/bulk.h"

typedef struct touched {
    ks_key tile;
    karst_box box;
} touched;

typedef struct following {
    ks_ground_change change;
    karst_snapshot *draft;
    karst_box box; // Of the change that is being marked.
    ks_plane plane;
    ks_map places; // From a tile to one more than its place in `tiles`.
    KS_VEC(touched) tiles;
    KS_VEC(ks_plant) plants; // Of the tile that is being seated.
    KS_VEC(ks_home) homes;
} following;

static bool mark_tile(void *user, ks_key key, const ks_block *block) {
    (void)block;
    following *work = user;
    karst_context *context = work->draft->context;
    ks_map_entry *place = ks_map_add(context, &work->places, ks_first_plant_id(key) + 1);
    if (!place) return false;
    if (!place->number) {
        if (!KS_PUSH(context, work->tiles, (touched){key, work->box})) return false;
        place->number = work->tiles.count;
    }
    touched *tile = &work->tiles.items[place->number - 1];
    tile->box = ks_box_join(tile->box, work->box);
    return true;
}

static bool mark(following *work, karst_box box) {
    work->box = box;
    const ks_span tiles = ks_plant_tiles_under(box);
    return ks_tree_scan(work->draft->trees[KS_PLANTS], tiles, mark_tile, work) &&
           ks_tree_scan(work->draft->trees[KS_PLANT_HOMES], tiles, mark_tile, work);
}

static bool mark_brick(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    following *work = user;
    return mark(work, ks_brick_reach(work->change.after.layout, key));
}

static bool mark_plane_tile(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    following *work = user;
    const ks_layout *layout = work->change.after.layout;
    const ks_span under = ks_plant_tiles_under(ks_vertices_reach(layout, ks_tile_rect(key)));
    if (key.y != work->plane.layer) return true;
    if (!ks_tree_any(work->draft->trees[KS_PLANTS], under) &&
        !ks_tree_any(work->draft->trees[KS_PLANT_HOMES], under))
        return true;
    return mark(work,
                ks_vertices_reach(layout, ks_tile_difference(&work->plane, key, before, after)));
}

static bool mark_plane(following *work, ks_plane plane) {
    work->plane = plane;
    return ks_tree_diff(work->change.before.snapshot->trees[plane.channel],
                        work->draft->trees[plane.channel], mark_plane_tile, work);
}

// A tunnel keeps plants off by its spline's record, and leaves no mark on the tiles over it.
static bool mark_tunnel(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    following *work = user;
    const ks_spline *was = ks_block_data(before), *is = ks_block_data(after);
    if (!was || !is || was->keep_plants_off == is->keep_plants_off || is->tunnel_under_m == 0.0)
        return true;
    return mark(work,
                ks_box_grow(ks_spline_box(work->draft, key.x), ks_survey_margin_m(work->draft)));
}

static bool mark_changes(following *work) {
    const karst_snapshot *before = work->change.before.snapshot, *draft = work->draft;
    const ks_layout *layout = ks_layout_of(draft);
    if (before->trees[KS_LAYOUT] != draft->trees[KS_LAYOUT]) return mark(work, karst_box_all());
    return mark_plane(work, ks_heights_plane(layout)) && mark_plane(work, ks_holes_plane(layout)) &&
           mark_plane(work, ks_clearing_plane(layout)) &&
           ks_tree_diff(before->trees[KS_BRICKS], draft->trees[KS_BRICKS], mark_brick, work) &&
           ks_tree_diff(before->trees[KS_SPLINES], draft->trees[KS_SPLINES], mark_tunnel, work);
}

// A home's height may be far from where its plant would stand now, so only its place counts.
// The plants of rules are sown anew instead.
static bool is_touched(karst_box box, const ks_tenancy *tenancy) {
    if (!tenancy->has_home)
        return ks_local_id(tenancy->plant.id) < KS_RULE_PLANT_IDS &&
               ks_plant_within(box, tenancy->plant.ground);
    box.min.y = -HUGE_VAL;
    box.max.y = HUGE_VAL;
    return ks_plant_within(box, tenancy->home.plant.ground);
}

// Walks a tile's plants and homes together, by id.
static bool seat_tile(following *work, const touched *tile) {
    karst_snapshot *draft = work->draft;
    const ks_block *plant_block = ks_get(draft, KS_PLANTS, tile->tile);
    const ks_block *home_block = ks_get(draft, KS_PLANT_HOMES, tile->tile);
    const ks_plant *plants = ks_block_data(plant_block);
    const ks_home *homes = ks_block_data(home_block);
    const size_t plant_count = ks_plant_count(plant_block), home_count = ks_home_count(home_block);
    work->plants.count = work->homes.count = 0;
    if (!KS_RESERVE(draft->context, work->plants, plant_count + home_count)) return false;

    for (size_t p = 0, h = 0; p < plant_count || h < home_count;) {
        const uint64_t plant_id = p < plant_count ? plants[p].id : UINT64_MAX;
        const uint64_t home_id = h < home_count ? homes[h].plant.id : UINT64_MAX;
        ks_tenancy tenancy = {.shown = p < plant_count && plant_id <= home_id,
                              .has_home = h < home_count && home_id <= plant_id};
        if (tenancy.shown) tenancy.plant = plants[p++];
        if (tenancy.has_home) tenancy.home = homes[h++];
        if (is_touched(tile->box, &tenancy)) ks_seat(&work->change, &tenancy);
        if (tenancy.shown) work->plants.items[work->plants.count++] = tenancy.plant;
        if (tenancy.has_home && !KS_PUSH(draft->context, work->homes, tenancy.home)) return false;
    }
    return ks_plant_tile_put(draft, KS_PLANTS, tile->tile, work->plants.items,
                             work->plants.count * sizeof *plants) &&
           ks_plant_tile_put(draft, KS_PLANT_HOMES, tile->tile, work->homes.items,
                             work->homes.count * sizeof *homes);
}

static ks_ground_change change_between(const karst_snapshot *before, const karst_snapshot *draft) {
    ks_tree *const *was = before->trees, *const *is = draft->trees;
    const bool same_layout = was[KS_LAYOUT] == is[KS_LAYOUT];
    return (ks_ground_change){.before = ks_field_of(before),
                              .after = ks_field_of(draft),
                              .reshaped = !same_layout || was[KS_HEIGHTS] != is[KS_HEIGHTS],
                              .setting = same_layout && (was[KS_LAYERS] != is[KS_LAYERS] ||
                                                         was[KS_SPLINES] != is[KS_SPLINES] ||
                                                         was[KS_MODIFIERS] != is[KS_MODIFIERS])};
}

static bool seat_plants(const karst_snapshot *before, karst_snapshot *draft) {
    if (!draft->trees[KS_PLANTS] && !draft->trees[KS_PLANT_HOMES]) return true;
    following work = {.change = change_between(before, draft), .draft = draft};
    bool done = mark_changes(&work);
    for (size_t i = 0; done && i < work.tiles.count; i++) {
        const ks_scope scope = ks_scope_open(draft->context);
        done = seat_tile(&work, &work.tiles.items[i]);
        done = ks_scope_close(&scope) && done &&
               ks_bulk_step(draft, KARST_OWNER_PLANTS, i, work.tiles.count);
    }
    ks_map_free(draft->context, &work.places);
    ks_free(draft->context, work.tiles.items);
    ks_free(draft->context, work.plants.items);
    ks_free(draft->context, work.homes.items);
    return done;
}

karst_result ks_plants_follow(const karst_snapshot *before, karst_snapshot *draft,
                              karst_error *error) {
    KS_TRY(ks_kinds_follow(before, draft, error));
    if (!seat_plants(before, draft)) return KS_NO_MEMORY(error);
    return ks_rule_plants_follow(before, draft, error);
}
