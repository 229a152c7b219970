// follow.c: finds the plants that an edit may have touched, and seats each again.
// Seating a plant whose ground is as it was gives the same bytes, so the boxes may be loose.
#include "foliage/follow.h"

#include "base/map.h"
#include "foliage/floors.h"
#include "foliage/plants.h"
#include "land/plane.h"

#define REACH_CELLS 1.0 // A floor that moves further than this has been dug away or buried.
#define READ_CELLS 4.0  // Samples this near to a plant decide its floor.

typedef struct touched {
    ks_key tile;
    karst_box box;
} touched;

typedef struct following {
    ks_field before, after;
    karst_snapshot *draft;
    bool reshaped; // The landscape's heights may differ.
    karst_box box; // Of the change that is being marked, and then of the tile that is being seated.
    ks_plane plane;
    ks_map places; // From a tile to one more than its place in `tiles`.
    KS_VEC(touched) tiles;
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
    return ks_tree_visit(work->draft->trees[KS_PLANTS], ks_plant_tiles_under(box), mark_tile, work);
}

static bool mark_brick(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    following *work = user;
    const double cell = work->after.layout->cell;
    const karst_box box = ks_samples_box(ks_brick_samples((ks_span){key, key}), cell);
    return mark(work, ks_box_grow(box, READ_CELLS * cell));
}

// A height shapes the patches two quads away, and a plant's slope is read a little beyond it.
static karst_box reach_of(const following *work, karst_rect vertices) {
    const ks_layout *layout = work->after.layout;
    return ks_box_grow(ks_rect_box(layout, ks_rect_grow(vertices, 3)), READ_CELLS * layout->cell);
}

static bool mark_plane_tile(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    following *work = user;
    const ks_span under = ks_plant_tiles_under(reach_of(work, ks_tile_rect(key)));
    if (key.y != work->plane.layer || !ks_tree_any(work->draft->trees[KS_PLANTS], under))
        return true;
    return mark(work, reach_of(work, ks_tile_difference(&work->plane, key, before, after)));
}

static bool mark_plane(following *work, ks_plane plane) {
    work->plane = plane;
    return ks_tree_diff(work->before.snapshot->trees[plane.channel],
                        work->draft->trees[plane.channel], mark_plane_tile, work);
}

static bool mark_changes(following *work) {
    const karst_snapshot *before = work->before.snapshot, *draft = work->draft;
    const ks_layout *layout = ks_layout_of(draft);
    work->reshaped = true;
    if (before->trees[KS_LAYOUT] != draft->trees[KS_LAYOUT]) return mark(work, karst_box_all());
    work->reshaped = before->trees[KS_HEIGHTS] != draft->trees[KS_HEIGHTS];
    return mark_plane(work, ks_heights_plane(layout)) && mark_plane(work, ks_holes_plane(layout)) &&
           mark_plane(work, ks_clearing_plane(layout)) &&
           ks_tree_diff(before->trees[KS_BRICKS], draft->trees[KS_BRICKS], mark_brick, work);
}

static bool seat_near(const ks_field *field, ks_plant *plant, double y) {
    const double x = plant->ground.x, z = plant->ground.z,
                 reach = REACH_CELLS * field->layout->cell;
    ks_floor_at floors[KS_MAX_FLOORS];
    // Floors lie at least four cells apart, so there is at most one.
    if (!ks_floors_find(field, x, z, y - reach, y + reach, floors) ||
        fabs(floors->y) > KARST_MAX_PLANT_M || ks_kept_clear(field, x, z, floors))
        return false;
    plant->ground.y = floors->y;
    ks_pack_normal(floors->normal, plant->normal);
    return true;
}

static bool seat(void *user, ks_plant *plant) {
    const following *work = user;
    const karst_point at = plant->ground;
    if (!ks_plant_within(work->box, at)) return true;
    if (work->reshaped) {
        const double over = at.y - ks_landscape_floor(&work->before, at.x, at.z).y;
        if (fabs(over) <= REACH_CELLS * work->before.layout->cell &&
            seat_near(&work->after, plant, ks_landscape_floor(&work->after, at.x, at.z).y + over))
            return true;
    }
    return seat_near(&work->after, plant, at.y);
}

karst_result ks_plants_follow(const karst_snapshot *before, karst_snapshot *draft,
                              karst_error *error) {
    KS_TRY(ks_kinds_follow(before, draft, error));
    if (!draft->trees[KS_PLANTS]) return KARST_OK;
    following work = {.before = ks_field_of(before), .after = ks_field_of(draft), .draft = draft};
    bool done = mark_changes(&work);
    size_t removed = 0;
    for (size_t i = 0; done && i < work.tiles.count; i++) {
        const touched *tile = &work.tiles.items[i];
        work.box = tile->box;
        done = ks_plants_revise(draft, (ks_span){tile->tile, tile->tile}, seat, &work, &removed);
    }
    ks_map_free(draft->context, &work.places);
    ks_free(draft->context, work.tiles.items);
    return done ? KARST_OK : KS_NO_MEMORY(error);
}
