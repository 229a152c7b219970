// format1.c: checks the water's blocks of format 1, and reads their levels.
#include "water/format1.h"

#include <stdlib.h>
#include <string.h>

#include "water/levels.h"
#include "water/work.h"

#define OLD_BOOKS_BYTES offsetof(ks_water_books, last_id)
#define OLD_SKY (1 << 30)
#define OLD_PIPE_BYTES 16

// The block: this, then the spans by column and upward, then the pipes, which are not needed.
typedef struct old_tile {
    uint64_t sea_columns;
    uint16_t first_air[KS_WATER_COLUMNS + 1], first_pipe[2 * KS_WATER_COLUMNS + 1];
    uint32_t coast;
} old_tile;

typedef struct old_air {
    int32_t floor, ceiling;
    int64_t volume, last_head, noticed_head;
    int32_t pressure;
    uint8_t kind, pipes;
    uint16_t column;
} old_air;

_Static_assert(sizeof(old_tile) == 400 && sizeof(old_air) == 40 && OLD_BOOKS_BYTES == 72,
               "format 1 is fixed");

static const ks_key memo_key = {0, KS_MEMO_FORMAT1, 0};

static bool is_unchanged(int32_t record) {
    return record == KS_RECORD_SETTINGS || record == KS_RECORD_SOURCE || record == KS_RECORD_SEA;
}

static ks_water_books books_in(const ks_block *block) {
    ks_water_books books = {0};
    if (block) memcpy(&books, ks_block_data(block), OLD_BOOKS_BYTES);
    books.clock = 0;
    return books;
}

bool ks_format1_record_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    if (is_unchanged(key.y)) return ks_water_record_valid(snapshot, key, block);
    if (key.x || key.z) return false;
    if (key.y != KS_RECORD_BOOKS) return key.y == KS_RECORD_AWAKE;
    return block->size == OLD_BOOKS_BYTES && books_in(block).last_source >= 0 &&
           books_in(block).last_source <= KS_MAX_SOURCE;
}

bool ks_format1_tile_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    (void)snapshot;
    const ks_span near = {{-KS_WATER_FAR_TILE, 0, -KS_WATER_FAR_TILE},
                          {KS_WATER_FAR_TILE, 0, KS_WATER_FAR_TILE}};
    const old_tile *tile = ks_block_data(block);
    if (!ks_span_holds(near, key) || block->size < sizeof *tile || tile->first_air[0]) return false;
    for (int32_t i = 0; i < KS_WATER_COLUMNS; i++)
        if (tile->first_air[i + 1] < tile->first_air[i] ||
            tile->first_air[i + 1] - tile->first_air[i] > KS_MAX_AIRS)
            return false;
    const size_t count = tile->first_air[KS_WATER_COLUMNS];
    if (block->size != sizeof *tile + count * sizeof(old_air) +
                           (size_t)tile->first_pipe[2 * KS_WATER_COLUMNS] * OLD_PIPE_BYTES)
        return false;
    const old_air *airs = (const old_air *)(tile + 1);
    for (const old_air *air = airs; air < airs + count; air++)
        if (air->floor < -OLD_SKY || air->floor >= air->ceiling || air->ceiling > OLD_SKY ||
            air->volume < 0 || air->volume > KS_MAX_VOLUME || air->pressure < 0)
            return false;
    return true;
}

// Converting.

typedef struct conversion {
    karst_snapshot *draft;
    ks_keys tiles;
    ks_water_books books;
} conversion;

static bool copy_record(void *user, ks_key key, const ks_block *block) {
    conversion *c = user;
    if (key.y == KS_RECORD_SOURCE) c->books.last_source = ks_max(c->books.last_source, key.x);
    return !is_unchanged(key.y) || ks_put(c->draft, KS_WATER_SETTINGS, key, ks_block_retain(block));
}

static bool list_tile(void *user, ks_key key, const ks_block *block) {
    (void)block;
    conversion *c = user;
    return KS_PUSH(c->draft->context, c->tiles, key);
}

// Floors are placed more exactly today, so a film could come out as a puddle. It is left out.
static void read_levels(void *user, size_t index, ks_water_levels *levels) {
    const conversion *c = user;
    const old_tile *tile = ks_block_data(ks_get(c->draft, KS_FORMAT1_WATER, c->tiles.items[index]));
    uint16_t count = 0;
    levels->has_heads = true;
    for (int32_t column = 0; column < KS_WATER_COLUMNS; column++) {
        levels->first[column] = count;
        for (int32_t i = tile->first_air[column]; i < tile->first_air[column + 1]; i++) {
            const old_air *old = (const old_air *)(tile + 1) + i;
            const int64_t floor = ks_marks_units(old->floor);
            const ks_air air = {floor,    ks_marks_units(old->ceiling), floor, old->volume,
                                KS_WHOLE, .pressure = old->pressure};
            if (old->volume < KS_FILM) continue;
            levels->tops[count] = ks_air_top(&air);
            levels->heads[count++] = ks_air_head(&air);
        }
    }
    levels->first[KS_WATER_COLUMNS] = count;
}

// The old ledger goes on, with the difference in volume as poured or removed.
static bool carry_books_over(karst_snapshot *draft, ks_water_books old) {
    const ks_water_books made = ks_water_books_of(draft);
    const uint64_t more = ks_water_books_balance(&made) - ks_water_books_balance(&old);
    old.accounts[more >> 63 ? KS_REMOVED : KS_POURED] += more >> 63 ? 0 - more : more;
    old.last_id = made.last_id;
    return ks_water_books_put(draft, &old);
}

static karst_result convert(karst_snapshot *draft, karst_error *error) {
    const ks_tree *records = draft->trees[KS_FORMAT1_WATER_SETTINGS];
    conversion c = {draft, {0}, books_in(ks_tree_get(records, ks_record_key(KS_RECORD_BOOKS)))};
    ks_put_tree(draft, KS_WATER, NULL);
    ks_put_tree(draft, KS_WATER_SETTINGS, NULL);
    karst_result result = KARST_OK;
    if (!ks_tree_visit(records, ks_span_all(), copy_record, &c) ||
        !ks_tree_visit(draft->trees[KS_FORMAT1_WATER], ks_span_all(), list_tile, &c))
        result = KS_NO_MEMORY(error);
    if (result == KARST_OK)
        result = ks_water_levels_write(draft, c.tiles.items, c.tiles.count, read_levels, &c, true,
                                       error);
    ks_free(draft->context, c.tiles.items);
    KS_TRY(result);
    if (!carry_books_over(draft, c.books)) return KS_NO_MEMORY(error);
    const uint64_t hash = ks_water_hash(draft);
    return ks_put_bytes(draft, KS_WATER_MEMO, memo_key, &hash, sizeof hash) ? KARST_OK
                                                                            : KS_NO_MEMORY(error);
}

static bool has_old_blocks(const karst_snapshot *snapshot) {
    return snapshot->trees[KS_FORMAT1_WATER] || snapshot->trees[KS_FORMAT1_WATER_SETTINGS];
}

karst_result ks_format1_water_derive(karst_snapshot *draft, karst_error *error) {
    if (!has_old_blocks(draft)) return KARST_OK;
    const uint64_t *made = ks_block_data(ks_get(draft, KS_WATER_MEMO, memo_key));
    if (!made) return convert(draft, error);
    if (*made == ks_water_hash(draft)) return KARST_OK;
    ks_put_tree(draft, KS_FORMAT1_WATER, NULL);
    ks_put_tree(draft, KS_FORMAT1_WATER_SETTINGS, NULL);
    return ks_put(draft, KS_WATER_MEMO, memo_key, NULL) ? KARST_OK : KS_NO_MEMORY(error);
}

static bool restate_record(void *user, ks_key key, const ks_block *block) {
    if (key.y == KS_RECORD_BOOKS)
        return ks_put_bytes(user, KS_FORMAT1_WATER_SETTINGS, key, ks_block_data(block),
                            OLD_BOOKS_BYTES);
    return !is_unchanged(key.y) ||
           ks_put(user, KS_FORMAT1_WATER_SETTINGS, key, ks_block_retain(block));
}

bool ks_format1_water_restate(karst_snapshot *draft, bool *possible) {
    *possible = has_old_blocks(draft) || !draft->trees[KS_WATER];
    return has_old_blocks(draft) ||
           ks_tree_visit(draft->trees[KS_WATER_SETTINGS], ks_span_all(), restate_record, draft);
}
