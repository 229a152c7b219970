// stream.c: keeps the records of streams, as tiles join and leave them.
#include "water/stream.h"

#include <stdlib.h>

#include "water/review.h"

static const ks_key through_key = {0, KS_MEMO_THROUGH, 0};

// An entry, while streams are sorted anew. Those that are their own parents stand for a stream.
typedef struct member {
    ks_stream_tile is;
    int32_t id; // That its tile has.
    uint32_t parent, count;
    ks_block *block; // For a stream: the record that is being written, and its id.
    int32_t new_id;
} member;

typedef KS_VEC(member) members;

// Takes a stream's record away, and appends the entries of the tiles that are still in it.
static void take_record(ks_water *water, int32_t id, members *list, ks_map *woken_pools) {
    const ks_key key = ks_id_key(KS_RECORD_STREAM, id);
    const ks_block *block = ks_get(water->draft, KS_WATER_SETTINGS, key);
    size_t count = 0;
    const ks_stream_tile *tiles = block ? ks_stream_tiles_in(block, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const ks_live *live = ks_water_in_hand(water, (ks_key){tiles[i].x, 0, tiles[i].z});
        if (!live || live->tile->stream == id)
            (void)KS_WATER_PUSH(water, *list, (member){.is = tiles[i], .id = id});
        else if (tiles[i].pool && woken_pools)
            ks_water_need(water, ks_map_add(water->context, woken_pools,
                                            KS_MAP_NOT_ZERO | tiles[i].pool) != NULL);
    }
    ks_water_need(water, ks_put(water->draft, KS_WATER_SETTINGS, key, NULL));
}

// Sorting members into streams, by a union-find forest.

static member *root_of(member *all, size_t i) {
    while (all[i].parent != i) i = all[i].parent = all[all[i].parent].parent;
    return all + i;
}

static void unite(member *all, size_t a, size_t b) {
    const uint32_t root = root_of(all, a)->parent;
    root_of(all, b)->parent = root;
}

// The members are in rows, so those to the north are found by walking the list.
static void connect(ks_water *water, member *all, size_t count) {
    ks_map pools = {0};
    for (size_t i = 0, north = 0; i < count; i++) {
        const ks_stream_tile *at = &all[i].is;
        all[i].parent = (uint32_t)i;
        while (ks_row_order(all[north].is.x, all[north].is.z, at->x, at->z - 1) < 0) north++;
        if (all[north].is.x == at->x && all[north].is.z == at->z - 1) unite(all, north, i);
        if (i && all[i - 1].is.z == at->z && all[i - 1].is.x >= at->x - 1) unite(all, i - 1, i);
        if (!at->pool) continue;
        ks_map_entry *first = ks_map_add(water->context, &pools, KS_MAP_NOT_ZERO | at->pool);
        if (!ks_water_need(water, first != NULL)) continue;
        if (!first->number) first->number = i + 1;
        unite(all, (size_t)first->number - 1, i);
    }
    ks_map_free(water->context, &pools);
}

static void write_member(ks_water *water, const member *m, member *root) {
    ks_water_stream *stream = ks_block_bytes(root->block);
    stream->rates[m->is.account] += m->is.rate;
    ((ks_stream_tile *)(stream + 1))[root->count++] = m->is;
    ks_live *live =
        m->id == root->new_id ? NULL : ks_water_find(water, (ks_key){m->is.x, 0, m->is.z});
    if (live && live->tile->stream && ks_water_write(water, live))
        live->tile->stream = root->new_id;
}

// Stores each connected part as a stream. The largest gets `id`, so that few tiles are rewritten.
static void store_parts(ks_water *water, const members *list, int32_t id) {
    member *all = list->items, *largest = NULL;
    connect(water, all, list->count);
    for (size_t i = 0; i < list->count; i++) {
        member *root = root_of(all, i);
        if (++root->count > (largest ? largest->count : 0)) largest = root;
    }
    for (size_t i = 0; i < list->count && water->result == KARST_OK; i++) {
        member *root = root_of(all, i);
        if (!root->block) {
            if (root->count > KS_MAX_AWAKE) ks_water_exceed(water);
            root->block =
                ks_block_new(water->context, KARST_OWNER_WATER,
                             sizeof(ks_water_stream) + root->count * sizeof(ks_stream_tile));
            if (!ks_water_need(water, root->block != NULL)) break;
            *(ks_water_stream *)ks_block_bytes(root->block) = (ks_water_stream){{0}};
            root->new_id = root == largest ? id : ks_water_new_id(water);
            root->count = 0;
        }
        write_member(water, all + i, root);
    }
    for (size_t i = 0; i < list->count; i++) {
        if (all[i].block && water->result == KARST_OK)
            ks_water_need(water, ks_put(water->draft, KS_WATER_SETTINGS,
                                        ks_id_key(KS_RECORD_STREAM, all[i].new_id), all[i].block));
        else
            ks_block_release(water->context, all[i].block);
    }
}

// Falling asleep.

static int by_place(const void *a, const void *b) {
    const ks_stream_tile *p = a, *q = b;
    const int order = ks_row_order(p->x, p->z, q->x, q->z);
    return order ? order : p->account - q->account;
}

// Sorts the entries, and makes one of those that have the same tile and account.
static void tidy(members *list) {
    if (list->count) qsort(list->items, list->count, sizeof *list->items, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (kept && by_place(list->items + kept - 1, list->items + i) == 0)
            list->items[kept - 1].is.rate += list->items[i].is.rate;
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    for (size_t i = 0; i < kept; i++)
        list->items[i].is.rate = ks_clamp64(list->items[i].is.rate, 0, KS_MAX_VOLUME);
}

static void add_entry(ks_water *water, members *list, ks_live *live, ks_account account,
                      int64_t rate) {
    uint32_t pool = 0;
    for (int32_t air = 0; live->tile->pooled && !pool && air < ks_air_count(live->tile); air++)
        pool = ks_pool_at((ks_place){live, air});
    const ks_stream_tile entry = {live->key.x, live->key.z, pool, (int32_t)account, rate};
    (void)KS_WATER_PUSH(water, *list, (member){.is = entry, .id = live->tile->stream});
}

// Appends the streams beside some tiles, and gives `*id` that of the longest.
static void adopt_neighbours(ks_water *water, members *list, int32_t *id) {
    const size_t own = list->count;
    const int32_t own_id = *id;
    for (size_t i = 0, longest = own; i < own; i++) {
        const ks_key key = {list->items[i].is.x, 0, list->items[i].is.z};
        for (int32_t side = 0; side < KS_SIDES; side++) {
            const ks_live *next = ks_water_stream_at(water, ks_key_beside(key, side));
            const size_t had = list->count;
            if (next && next->tile->stream != own_id)
                take_record(water, next->tile->stream, list, NULL);
            if (!next || list->count - had <= longest) continue;
            longest = list->count - had;
            *id = next->tile->stream;
        }
    }
}

void ks_water_stream_make(ks_water *water, ks_live *const *tiles, size_t count,
                          const ks_passages *passages) {
    int32_t id = ks_water_new_id(water);
    for (size_t i = 0; i < count; i++) {
        if (!ks_water_write(water, tiles[i])) return;
        ks_water_tile_refresh(tiles[i]->tile);
        tiles[i]->tile->stream = id;
        tiles[i]->timers.rounds = 0;
        ks_water_ask_reviews(water, tiles[i]);
    }

    // A dry tile belongs only if water leaves the world in it, as over the rim.
    members list = {0};
    for (size_t i = 0; i < passages->count; i++) {
        const ks_passage *p = passages->items + i;
        if (p->live->tile->stream != id || p->account == KS_FROM_STREAM) continue;
        add_entry(water, &list, p->live, p->account, p->units);
        p->live->busy = true;
    }
    for (size_t i = 0; i < count; i++) {
        ks_live *live = tiles[i];
        if (!live->busy && live->tile->wet) add_entry(water, &list, live, KS_POURED, 0);
        if (!live->busy && !live->tile->wet) {
            live->tile->stream = 0;
            ks_water_fall_asleep(water, live);
        }
        live->busy = false;
    }

    adopt_neighbours(water, &list, &id);
    tidy(&list);
    store_parts(water, &list, id);
    ks_free(water->context, list.items);
}

// Waking.

void ks_water_stream_leave(ks_water *water, ks_live *live) {
    const int32_t id = live->tile->stream;
    size_t at = 0;
    while (at < water->broken.count && water->broken.items[at] != id) at++;
    if ((at == water->broken.count && !KS_WATER_PUSH(water, water->broken, id)) ||
        !ks_water_write(water, live))
        return;
    live->tile->stream = 0;
    live->timers.fresh = KS_FRESH_ROUNDS;
    ks_water_ask_reviews(water, live);
}

// A pool trades nothing with a stream, so all the tiles that feed or drain it must wake together.
static void mend(ks_water *water, int32_t id) {
    members list = {0};
    ks_map woken_pools = {0};
    take_record(water, id, &list, &woken_pools);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++) {
        const ks_stream_tile *tile = &list.items[i].is;
        if (tile->pool && ks_map_find(&woken_pools, KS_MAP_NOT_ZERO | tile->pool))
            ks_water_keep_awake(water, ks_water_find(water, (ks_key){tile->x, 0, tile->z}));
        else
            list.items[kept++] = list.items[i];
    }
    list.count = kept;
    store_parts(water, &list, id);
    ks_map_free(water->context, &woken_pools);
    ks_free(water->context, list.items);
}

void ks_water_streams_mend(ks_water *water) {
    ks_water_review(water);
    while (water->broken.count && water->result == KARST_OK) {
        for (size_t i = 0; i < water->broken.count; i++) mend(water, water->broken.items[i]);
        water->broken.count = 0;
        ks_water_review(water);
    }
}

// The ledger.

int64_t ks_stream_exits(const ks_water_stream *stream) {
    int64_t exits = 0;
    for (int32_t i = KS_REMOVED; i < KS_ACCOUNTS; i++) exits += stream->rates[i];
    return exits;
}

void ks_stream_scale_exits(ks_water_stream *stream, int64_t total) {
    int64_t *rates = stream->rates;
    const int64_t exits = ks_stream_exits(stream);
    int32_t largest = KS_DISPLACED; // Where it goes from a sealed cave.
    for (int32_t i = KS_REMOVED; i < KS_ACCOUNTS; i++)
        if (rates[i] > rates[largest]) largest = i;
    const double scale = exits ? (double)total / (double)exits : 0.0;
    for (int32_t i = KS_REMOVED; i < KS_ACCOUNTS; i++) {
        rates[i] = i == largest ? 0 : ks_min64((int64_t)((double)rates[i] * scale), total);
        total -= rates[i];
    }
    rates[largest] = total;
}

static bool add_rates(void *user, ks_key key, const ks_block *block) {
    (void)key;
    ks_water_stream *sum = user;
    ks_water_stream stream = *(const ks_water_stream *)ks_block_data(block);
    ks_stream_scale_exits(&stream, ks_stream_entries(&stream));
    for (int32_t i = 0; i < KS_ACCOUNTS; i++)
        sum->rates[i] = (int64_t)((uint64_t)sum->rates[i] + (uint64_t)stream.rates[i]);
    return true;
}

ks_water_stream ks_water_streams_sum(const karst_snapshot *snapshot) {
    ks_water_stream sum = {{0}};
    ks_tree_visit(snapshot->trees[KS_WATER_SETTINGS], ks_record_keys(KS_RECORD_STREAM), add_rates,
                  &sum);
    return sum;
}

void ks_water_streams_passed(const karst_snapshot *snapshot, uint64_t accounts[KS_ACCOUNTS]) {
    const uint64_t *stored = ks_block_data(ks_get(snapshot, KS_WATER_MEMO, through_key));
    for (int32_t i = 0; i < KS_ACCOUNTS; i++) accounts[i] = stored ? stored[i] : 0;
}

bool ks_water_streams_pass(karst_snapshot *draft, const uint64_t more[KS_ACCOUNTS]) {
    uint64_t accounts[KS_ACCOUNTS], any = 0;
    ks_water_streams_passed(draft, accounts);
    for (int32_t i = 0; i < KS_ACCOUNTS; i++) {
        accounts[i] += more[i];
        any |= more[i];
    }
    return !any || ks_put_bytes(draft, KS_WATER_MEMO, through_key, accounts, sizeof accounts);
}
