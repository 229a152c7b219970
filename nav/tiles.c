// tiles.c: the table of tiles: which are wanted, and which an edit has touched.
#include <karst/foliage.h>
#include <karst/paging.h>

#include "state.h"

// The place of the first tile that does not come before x, z.
static size_t place_of(const karst_nav *nav, int32_t x, int32_t z) {
    size_t low = 0, high = nav->tiles.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const kn_tile *tile = &nav->tiles.items[middle];
        if (tile->z < z || (tile->z == z && tile->x < x))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

kn_tile *kn_tile_find(const karst_nav *nav, int32_t x, int32_t z) {
    const size_t place = place_of(nav, x, z);
    kn_tile *tile = place < nav->tiles.count ? &nav->tiles.items[place] : NULL;
    return tile && tile->x == x && tile->z == z ? tile : NULL;
}

static kn_tile *add_tile(karst_nav *nav, int32_t x, int32_t z) {
    if (!KN_RESERVE(nav->context, nav->tiles, nav->tiles.count + 1)) return NULL;
    const size_t place = place_of(nav, x, z);
    kn_tile *tile = &nav->tiles.items[place];
    memmove(tile + 1, tile, (nav->tiles.count++ - place) * sizeof *tile);
    *tile = (kn_tile){.x = x, .z = z};
    return tile;
}

void kn_tile_replace(karst_nav *nav, kn_tile *tile, uint64_t signature, kn_tile_data data) {
    kn_mesh_put(nav->mesh, tile->x, tile->z, data);
    kn_tile_free(tile->data);
    tile->signature = signature;
    tile->data = data;
    tile->changed = data.bytes || tile->handed;
}

void kn_tile_mark_whole(const karst_nav *nav, kn_tile *tile) {
    tile->due = tile->wanted;
    tile->stale = (karst_rect){0, 0, kn_bordered_side(&nav->agent), kn_bordered_side(&nav->agent)};
}

void kn_tiles_forget_gone(karst_nav *nav) {
    size_t kept = 0;
    for (size_t i = 0; i < nav->tiles.count; i++)
        if (nav->tiles.items[i].wanted || nav->tiles.items[i].changed)
            nav->tiles.items[kept++] = nav->tiles.items[i];
    nav->tiles.count = kept;
}

// Wanting.

void kn_tiles_measure(karst_nav *nav) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(nav->newest, &info);
    karst_box box = info.bounds;
    if (info.has_volume_edits) {
        box.min.y = fmin(box.min.y, info.edits.min.y);
        box.min.x = fmin(box.min.x, info.edits.min.x),
        box.max.x = fmax(box.max.x, info.edits.max.x);
        box.min.z = fmin(box.min.z, info.edits.min.z),
        box.max.z = fmax(box.max.z, info.edits.max.z);
    }
    const karst_rect ground = kn_tiles_under(&nav->agent, box);
    nav->anchors_due |= nav->anchors.count && memcmp(&ground, &nav->ground, sizeof ground) != 0;
    nav->ground_moved = false;
    nav->ground = ground;
    nav->bottom_m = box.min.y - 2.0 * info.cell_m;
}

// No point of the tile is nearer to the segment than this.
static double distance_to(const karst_nav *nav, int32_t x, int32_t z, karst_point a,
                          karst_point b) {
    const karst_box box = kn_tile_box(&nav->agent, x, z);
    const karst_point middle = {0.5 * (box.min.x + box.max.x), 0.0, 0.5 * (box.min.z + box.max.z)};
    a.y = b.y = 0.0;
    return kn_distance_to_line(middle, a, b) - sqrt(0.5) * nav->agent.tile_m;
}

static int32_t larger(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static karst_result want(karst_nav *nav, int32_t x, int32_t z, double distance_m, size_t *count,
                         karst_error *error) {
    kn_tile *tile = kn_tile_find(nav, x, z);
    if (tile && tile->wanted) {
        tile->distance_m = fmin(tile->distance_m, distance_m);
        return KARST_OK;
    }
    if (++*count > (size_t)nav->agent.def.max_tiles)
        return KN_FAIL(error, KARST_ERR_LIMIT, "this needs more than the %d tiles of `max_tiles`",
                       (int)nav->agent.def.max_tiles);
    if (!tile) tile = add_tile(nav, x, z);
    if (!tile) return KN_NO_MEMORY(error);
    tile->wanted = true;
    kn_tile_mark_whole(nav, tile);
    tile->distance_m = distance_m;
    return KARST_OK;
}

// `count` is that of the tiles that are wanted.
static karst_result want_near(karst_nav *nav, karst_point a, karst_point b, double radius_m,
                              size_t *count, karst_error *error) {
    const karst_box ends = {{fmin(a.x, b.x), 0.0, fmin(a.z, b.z)},
                            {fmax(a.x, b.x), 0.0, fmax(a.z, b.z)}};
    const karst_rect near = kn_tiles_under(&nav->agent, kn_box_grow(ends, radius_m)),
                     ground = nav->ground;
    for (int32_t z = larger(near.z, ground.z);
         z < near.z + near.height && z < ground.z + ground.height; z++) {
        for (int32_t x = larger(near.x, ground.x);
             x < near.x + near.width && x < ground.x + ground.width; x++) {
            const double distance_m = distance_to(nav, x, z, a, b);
            if (distance_m <= radius_m) KN_TRY(want(nav, x, z, distance_m, count, error));
        }
    }
    return KARST_OK;
}

static size_t count_wanted(const karst_nav *nav) {
    size_t count = 0;
    for (size_t i = 0; i < nav->tiles.count; i++) count += nav->tiles.items[i].wanted;
    return count;
}

karst_result kn_tiles_want(karst_nav *nav, karst_point a, karst_point b, double radius_m,
                           karst_error *error) {
    size_t count = count_wanted(nav);
    return want_near(nav, a, b, radius_m, &count, error);
}

static void keep_near(karst_nav *nav, karst_anchor anchor, double slack_m) {
    const double radius_m = anchor.radius_m + slack_m;
    const karst_rect near =
        kn_tiles_under(&nav->agent, kn_box_grow((karst_box){anchor.at, anchor.at}, radius_m));
    for (size_t i = place_of(nav, near.x, near.z); i < nav->tiles.count; i++) {
        kn_tile *tile = &nav->tiles.items[i];
        if (tile->z >= near.z + near.height) break;
        if (tile->x < near.x || tile->x >= near.x + near.width) continue;
        const double distance_m = distance_to(nav, tile->x, tile->z, anchor.at, anchor.at);
        if (distance_m <= radius_m) tile->distance_m = fmin(tile->distance_m, distance_m);
    }
}

static karst_result follow(karst_nav *nav, double slack_m, karst_error *error) {
    for (size_t i = 0; i < nav->tiles.count; i++) nav->tiles.items[i].distance_m = HUGE_VAL;
    for (size_t i = 0; i < nav->anchors.count; i++) keep_near(nav, nav->anchors.items[i], slack_m);
    for (size_t i = 0; i < nav->tiles.count; i++) {
        kn_tile *tile = &nav->tiles.items[i];
        if (!tile->wanted || tile->distance_m < HUGE_VAL) continue;
        kn_tile_replace(nav, tile, 0, (kn_tile_data){0});
        karst_context_free(nav->context, tile->floors.items);
        tile->floors = (kn_floors){0};
        tile->wanted = tile->due = false;
    }
    kn_tiles_forget_gone(nav);
    size_t count = count_wanted(nav);
    for (size_t i = 0; i < nav->anchors.count; i++) {
        const karst_anchor anchor = nav->anchors.items[i];
        KN_TRY(want_near(nav, anchor.at, anchor.at, anchor.radius_m, &count, error));
    }
    return KARST_OK;
}

// An anchor keeps a tile until it is a tile further away, so that pacing rebuilds nothing. Such
// tiles give way to those that are needed.
karst_result kn_tiles_follow_anchors(karst_nav *nav, karst_error *error) {
    if (follow(nav, nav->agent.tile_m, NULL) == KARST_OK) return KARST_OK;
    return follow(nav, 0.0, error);
}

// Marking.

// Widens a run of stale columns to hold those in which the ground from `from_m` to `to_m` has a
// say. Those count from the tile's edge. False if it has a say in none.
static bool widen(const kn_agent *agent, double from_m, double to_m, int32_t *start,
                  int32_t *count) {
    const double at_edge = KN_BORDER - 0.5, slack = KN_MARGIN + 0.01;
    double first = fmax(ceil(from_m / agent->column_m + at_edge - slack), 0.0),
           last =
               fmin(floor(to_m / agent->column_m + at_edge + slack), kn_bordered_side(agent) - 1.0);
    if (first > last) return false;
    if (*count) first = fmin(first, *start), last = fmax(last, *start + *count - 1.0);
    *start = (int32_t)first;
    *count = (int32_t)(last - first) + 1;
    return true;
}

static void mark_tile(const kn_agent *agent, kn_tile *tile, karst_box box) {
    const karst_point corner = kn_tile_box(agent, tile->x, tile->z).min;
    karst_rect stale = tile->due ? tile->stale : (karst_rect){0, 0, 0, 0};
    if (!widen(agent, box.min.x - corner.x, box.max.x - corner.x, &stale.x, &stale.width) ||
        !widen(agent, box.min.z - corner.z, box.max.z - corner.z, &stale.z, &stale.height))
        return;
    tile->stale = stale;
    tile->due = true;
}

static void mark_box(karst_nav *nav, karst_box box) {
    if (!(box.min.x <= box.max.x && box.min.z <= box.max.z)) return;
    const karst_rect near = kn_tiles_under(
        &nav->agent, kn_box_grow(box, (KN_BORDER + KN_MARGIN) * nav->agent.column_m));
    for (size_t i = place_of(nav, near.x, near.z); i < nav->tiles.count; i++) {
        kn_tile *tile = &nav->tiles.items[i];
        if (tile->z >= near.z + near.height) break;
        if (tile->wanted && tile->x >= near.x && tile->x < near.x + near.width)
            mark_tile(&nav->agent, tile, box);
    }
}

static void note_change(void *user, const karst_change *change) {
    karst_nav *nav = user;
    const uint32_t ground = KARST_CHANGE_LAYOUT | KARST_CHANGE_HEIGHTS | KARST_CHANGE_VOLUME;
    uint32_t heeded = ground | KARST_CHANGE_WATER;
    if (nav->agent.heeds_materials) heeded |= KARST_CHANGE_WEIGHTS | KARST_CHANGE_MATERIALS;
    // What changes plants everywhere is one of their kinds. Single plants are noted below.
    if (nav->agent.def.plants && change->box.min.x == -HUGE_VAL) heeded |= KARST_CHANGE_PLANTS;
    if (change->kind & heeded) mark_box(nav, change->box);
    nav->ground_moved |= (change->kind & ground) != 0;
}

typedef struct plant_watch {
    karst_nav *nav;
    const karst_snapshot *before, *after;
} plant_watch;

static void mark_plant(karst_nav *nav, const karst_snapshot *snapshot, const karst_plant *plant) {
    karst_plant_kind kind = {.size = sizeof kind};
    if (!karst_snapshot_plant_kind(snapshot, plant->kind, &kind) || kind.collision_radius_m == 0.0)
        return;
    const double reach_m = kind.collision_radius_m + kind.collision_height_m;
    mark_box(nav, kn_box_grow((karst_box){plant->at, plant->at}, reach_m * plant->scale));
}

static void note_plant(void *user, karst_plant_event event, const karst_plant *plant) {
    const plant_watch *watch = user;
    mark_plant(watch->nav, watch->after, plant);
    karst_plant was;
    if (event == KARST_PLANT_MOVED && karst_snapshot_plant(watch->before, plant->id, &was))
        mark_plant(watch->nav, watch->before, &was);
}

karst_result kn_tiles_mark(karst_nav *nav, const karst_snapshot *before,
                           const karst_snapshot *after, karst_error *error) {
    karst_snapshot_compare(before, after, note_change, nav);
    plant_watch watch = {nav, before, after};
    if (nav->agent.def.plants)
        karst_snapshot_compare_plants(before, after, NULL, note_plant, &watch);
    const karst_result result = karst_context_check_reads(nav->context, error);
    if (result != KARST_OK) mark_box(nav, karst_box_all());
    nav->ground_moved |= result != KARST_OK;
    return result;
}
