// levels.c: reads and writes the levels of whole tiles.
#include "water/levels.h"

#include <stdlib.h>
#include <string.h>

#include "water/review.h"
#include "water/sea.h"

#define SAME_LEVEL KS_UNITS_PER_MARK

static void add_level(ks_water_levels *levels, uint16_t *count, int64_t floor, int64_t top,
                      int64_t head) {
    if (top <= floor) return;
    levels->floors[*count] = floor;
    levels->heads[*count] = head;
    levels->tops[(*count)++] = top;
}

static int64_t pool_level(const karst_snapshot *snapshot, uint32_t id) {
    const ks_water_pool *pool = ks_water_pool_of(snapshot, id);
    return pool ? pool->level : -KS_MAX_HEAD;
}

void ks_water_levels_read(const karst_snapshot *snapshot, ks_key key, ks_water_levels *levels) {
    const ks_block *block = ks_get(snapshot, KS_WATER, key);
    const ks_water_tile *tile = ks_water_tile_in(block);
    const ks_water_cover *cover = ks_cover_in(block);
    const ks_water_grid grid = ks_water_grid_of(snapshot);
    ks_lake_bed bed;
    const int64_t level =
        cover && ks_water_bed(&grid, key, &bed) ? pool_level(snapshot, cover->pool) : -KS_MAX_HEAD;
    uint16_t count = 0;
    levels->has_heads = true;
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        levels->first[column] = count;
        if (level > -KS_MAX_HEAD)
            add_level(levels, &count, ks_marks_units(bed.floor[column]), level, level);
        for (int32_t rank = tile ? tile->sheets : 0; rank-- > 0;) {
            const ks_air air = ks_air_of(tile, rank * 64 + column);
            const int64_t head = air.pool ? pool_level(snapshot, air.pool) : ks_air_head(&air);
            add_level(levels, &count, air.floor,
                      air.pool ? ks_min64(head, air.ceiling) : ks_air_top(&air), head);
        }
    }
    levels->first[KS_WATER_COLUMNS] = count;
}

// Changes.

typedef struct listener {
    const karst_snapshot *after;
    bool (*changed)(void *user, ks_key tile);
    void *user;
} listener;

static bool tile_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before, (void)after;
    const listener *l = user;
    return l->changed(l->user, key);
}

static bool band_changed(void *user, ks_key tile, const ks_tile_band *band) {
    (void)band;
    return tile_changed(user, tile, NULL, NULL);
}

static bool record_changed(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    if (key.y != KS_RECORD_POOL || !before || !after) return true;
    const ks_water_pool *was = ks_block_data(before), *is = ks_block_data(after);
    return ks_units_marks(was->level) == ks_units_marks(is->level) ||
           ks_water_pool_visit(((const listener *)user)->after, (uint32_t)key.x, ks_span_all(),
                               band_changed, user);
}

bool ks_water_levels_changes(const karst_snapshot *before, const karst_snapshot *after,
                             bool (*changed)(void *user, ks_key tile), void *user) {
    listener l = {after, changed, user};
    return ks_tree_diff(before ? before->trees[KS_WATER] : NULL, after->trees[KS_WATER],
                        tile_changed, &l) &&
           (!before || ks_tree_diff(before->trees[KS_WATER_SETTINGS],
                                    after->trees[KS_WATER_SETTINGS], record_changed, &l));
}

// Writing.

static void book(ks_water *water, int64_t more) {
    ks_water_book(water, more > 0 ? KS_POURED : KS_REMOVED, llabs(more));
}

static int64_t sane(int64_t level) {
    return ks_clamp64(level, -KS_MAX_HEAD, KS_MAX_HEAD);
}

// Whether each column has one top, and all are alike.
static bool is_level(const ks_water_levels *levels, int64_t slack, int64_t *level) {
    for (int32_t i = 0; i <= KS_WATER_COLUMNS; i++)
        if (levels->first[i] != i) return false;
    *level = sane(levels->tops[0]);
    for (int32_t i = 1; i < KS_WATER_COLUMNS; i++)
        if (llabs(sane(levels->tops[i]) - *level) > slack) return false;
    return true;
}

// The middle of a lake becomes a cover at once.
static bool write_cover(ks_water *water, ks_key key, const ks_water_levels *levels, int64_t slack) {
    const ks_water_grid *grid = &water->grid;
    const ks_water_cover *cover = ks_water_cover_at(water, key);
    int64_t level;
    ks_lake_bed bed;
    if (!(cover || ks_water_is_absent(water, key)) || !is_level(levels, slack, &level) ||
        (!cover && ks_sea_near(grid, ks_water_tiles_box(grid, (ks_span){key, key}))) ||
        !ks_water_bed(grid, key, &bed) || !ks_bed_is_under(&bed, level) ||
        level - ks_marks_units(bed.lowest) > KS_MAX_VOLUME)
        return false;
    const int64_t had = cover ? ks_water_pool_drop_cover(water, key, *cover) : 0;
    book(water, ks_water_flood_bed(water, key, &bed, level, slack) - had);
    return true;
}

// Of a column's tops, the highest that lies over a span's floor and not over the next one's; or -1.
static int32_t top_for(const ks_water_levels *levels, ks_place place) {
    const int32_t column = place.air & 63;
    const int64_t limit =
        place.air < 64 ? KS_MAX_HEAD : ks_air_of(place.live->tile, place.air - 64).floor;
    const int32_t end = ks_min(levels->first[column + 1], (int32_t)KS_COUNT(levels->tops));
    int64_t top = ks_air_at(place).floor;
    int32_t found = -1;
    for (int32_t i = levels->first[column]; i < end; i++) {
        if (levels->tops[i] > limit || levels->tops[i] <= top) continue;
        top = levels->tops[i];
        found = i;
    }
    return found;
}

// Copies a span's own water to the unit, with its flows. False if `from` has no such span.
static bool copy_span(ks_water *water, ks_place place, const ks_water_tile *from) {
    const ks_air had = ks_air_at(place), air = ks_air_of(from, place.air);
    if (!ks_air_is_free(&air) || !ks_water_write(water, place.live)) return false;
    book(water, air.volume - had.volume);
    ks_air_copy_water(from, place.air, place.live->tile, place.air);
    return true;
}

static void copy_flows(ks_water *water, ks_live *live, int32_t column, const ks_water_tile *from) {
    if (!ks_water_write(water, live)) return;
    for (int32_t rank = 0; rank < from->sheets; rank++)
        for (int32_t axis = 0; axis < 2; axis++)
            ks_sheets_of(live->tile)[rank].flow[axis][column] =
                ks_sheets_of(from)[rank].flow[axis][column];
    for (int32_t i = 0; i < from->odd_count; i++)
        if ((ks_odd_pipes_of(from)[i].from & 63) == column)
            ks_odd_pipes_of(live->tile)[i].flow = ks_odd_pipes_of(from)[i].flow;
}

static void write_spans(ks_water *water, ks_live *live, ks_water_levels *levels) {
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        const ks_water_tile **exact = levels->exact + column;
        if (*exact && !ks_water_tiles_alike(*exact, live->tile)) *exact = NULL;
        if (*exact) copy_flows(water, live, column, *exact);
    }
    for (ks_place place = {live, 0}; place.air < ks_air_count(live->tile); place.air++) {
        if (ks_pool_at(place)) ks_water_pool_leave(water, place);
        const ks_air air = ks_air_at(place);
        const ks_water_tile *exact = levels->exact[place.air & 63];
        if (!ks_air_is_free(&air) || (exact && copy_span(water, place, exact))) continue;
        const int32_t i = top_for(levels, place);
        const int64_t top = i < 0 ? air.floor : levels->tops[i];
        const int64_t head =
            i >= 0 && levels->has_heads ? ks_max64(sane(levels->heads[i]), top) : top;
        const int64_t volume = ks_min64(ks_air_room(&air, head), KS_MAX_VOLUME);
        book(water, volume - air.volume);
        if (volume || air.volume) ks_water_lay(water, place, volume, head);
    }
}

karst_result ks_water_levels_write(karst_snapshot *draft, const ks_key *tiles, size_t count,
                                   void (*fill)(void *user, size_t i, ks_water_levels *levels),
                                   void *user, bool wake, karst_error *error) {
    ks_water water = ks_water_begin(draft);
    if (!wake) water.reviews.mode = KS_REVIEW_QUIET;
    ks_water_levels *levels = ks_alloc(draft->context, KARST_OWNER_SCRATCH, 1, sizeof *levels);
    ks_water_need(&water, levels != NULL);
    KS_VEC(ks_live *) written = {0};
    for (size_t i = 0; i < count && water.result == KARST_OK; i++) {
        const ks_key key = {tiles[i].x, 0, tiles[i].z};
        if (abs(key.x) > KS_WATER_FAR_TILE || abs(key.z) > KS_WATER_FAR_TILE) continue;
        levels->has_heads = false;
        memset(levels->exact, 0, sizeof levels->exact);
        fill(user, i, levels);
        if (write_cover(&water, key, levels, wake ? SAME_LEVEL : 0)) continue;
        ks_live *live = ks_water_get(&water, key);
        if (live && KS_WATER_PUSH(&water, written, live)) write_spans(&water, live, levels);
    }

    // Waking samples the neighbours, so it waits until the covers are in place.
    for (size_t i = 0; i < written.count && water.result == KARST_OK; i++)
        ks_water_disturb(&water, written.items[i]);
    ks_water_review_all(&water);
    ks_free(draft->context, written.items);
    ks_free(draft->context, levels);
    return ks_water_finish(&water, KARST_OK, error);
}

bool ks_water_still(karst_snapshot *draft) {
    if (!ks_get(draft, KS_WATER_SETTINGS, ks_record_key(KS_RECORD_AWAKE))) return true;
    ks_water water = ks_water_begin(draft);
    water.reviews.mode = KS_REVIEW_QUIET;
    for (size_t i = 0; i < water.awake.count; i++) {
        ks_water_fall_asleep(&water, water.awake.items[i]);
        ks_water_ask_reviews(&water, water.awake.items[i]);
    }
    return ks_water_finish(&water, KARST_OK, NULL) == KARST_OK;
}
