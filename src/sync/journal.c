// journal.c: each sector has a log of changes, which loses its repeats whenever it has doubled.
#include "sync/journal.h"

#include <stdlib.h>
#include <string.h>

#define SHORT_LOG 128

bool ks_journal_init(ks_journal *journal, karst_context *context, const karst_snapshot *map) {
    *journal = (ks_journal){.context = context, .map = karst_snapshot_retain(map)};
    journal->state.ground = karst_snapshot_retain(map);
    ks_catalogue_init(&journal->catalogue);
    return ks_journal_add(journal, ks_sector_id(KS_SECTOR_TABLES, (ks_key){0, 0, 0})) != NULL;
}

void ks_journal_free(ks_journal *journal) {
    karst_context *context = journal->context;
    for (size_t i = 0; i < journal->sectors.count; i++)
        ks_free(context, journal->sectors.items[i].log.items);
    ks_free(context, journal->sectors.items);
    ks_free(context, journal->touched.items);
    ks_free(context, journal->changes.items);
    ks_map_free(context, &journal->places);
    ks_tree_release(context, journal->earlier_levels);
    ks_shared_release(&journal->state);
    karst_snapshot_release(journal->map);
}

ks_sector *ks_journal_find(const ks_journal *journal, uint64_t id) {
    const ks_map_entry *place = ks_map_find(&journal->places, id);
    return place ? &journal->sectors.items[place->number - 1] : NULL;
}

ks_sector *ks_journal_add(ks_journal *journal, uint64_t id) {
    ks_sector *known = ks_journal_find(journal, id);
    if (known) return known;
    if (!ks_map_reserve(journal->context, &journal->places, journal->places.count + 1) ||
        !KS_PUSH(journal->context, journal->sectors,
                 (ks_sector){.id = id, .box = ks_sector_box(journal->map, id)}))
        return NULL;
    ks_map_add(journal->context, &journal->places, id)->number = journal->sectors.count;
    return &journal->sectors.items[journal->sectors.count - 1];
}

static int compare_blocks(const ks_entry *a, const ks_entry *b) {
    const int32_t p[] = {(int32_t)a->channel, a->key.y, a->key.z, a->key.x};
    const int32_t q[] = {(int32_t)b->channel, b->key.y, b->key.z, b->key.x};
    for (size_t i = 0; i < KS_COUNT(p); i++)
        if (p[i] != q[i]) return p[i] < q[i] ? -1 : 1;
    return 0;
}

static int by_version(const void *first, const void *second) {
    const ks_entry *a = first, *b = second;
    return (a->version > b->version) - (a->version < b->version);
}

static int by_block(const void *a, const void *b) {
    const int order = compare_blocks(a, b);
    return order ? order : by_version(a, b);
}

// Keeps each block's latest entry.
static void drop_repeats(ks_entries *entries) {
    if (entries->count) qsort(entries->items, entries->count, sizeof *entries->items, by_block);
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++)
        if (i + 1 == entries->count || compare_blocks(&entries->items[i], &entries->items[i + 1]))
            entries->items[kept++] = entries->items[i];
    entries->count = kept;
}

// Writes each change to the end of its log with no version yet, or takes them all back.
static bool append_changes(ks_journal *journal) {
    size_t done = 0;
    for (; done < journal->changes.count; done++) {
        const ks_block_change *change = &journal->changes.items[done];
        ks_sector *sector = ks_journal_add(journal, change->sector);
        if (!sector || !KS_RESERVE(journal->context, sector->log, sector->log.count + 1)) break;
        const bool first = !sector->log.count || sector->log.items[sector->log.count - 1].version;
        const ks_touch touch = {(uint32_t)(sector - journal->sectors.items), sector->version};
        if (first && !KS_PUSH(journal->context, journal->touched, touch)) break;
        sector->log.items[sector->log.count++] =
            (ks_entry){0, change->gain, change->channel, change->key};
    }
    if (done == journal->changes.count) return true;
    while (done--) ks_journal_find(journal, journal->changes.items[done].sector)->log.count--;
    journal->touched.count = 0;
    return false;
}

static void seal(ks_journal *journal, ks_sector *sector) {
    ks_entries *log = &sector->log;
    size_t first = log->count;
    for (; first && !log->items[first - 1].version; first--) {
        sector->digest += log->items[first - 1].digest;
        journal->total += log->items[first - 1].digest;
    }
    sector->earlier = sector->version;
    sector->version = journal->version;
    for (size_t i = first; i < log->count; i++) {
        log->items[i].version = sector->version;
        log->items[i].digest = sector->digest;
    }
    if (log->count < 2 * sector->compacted + SHORT_LOG) return;
    drop_repeats(log);
    qsort(log->items, log->count, sizeof *log->items, by_version);
    sector->compacted = log->count;
}

bool ks_journal_step(ks_journal *journal, ks_shared state) {
    journal->touched.count = 0;
    if (state.ground == journal->state.ground && state.levels == journal->state.levels) return true;
    if (!ks_shared_diff(&journal->catalogue, journal->state, state, &journal->changes) ||
        !append_changes(journal))
        return false;
    journal->version++;
    for (size_t i = 0; i < journal->touched.count; i++)
        seal(journal, &journal->sectors.items[journal->touched.items[i].index]);
    if (state.levels != journal->state.levels) {
        ks_tree_release(journal->context, journal->earlier_levels);
        journal->earlier_levels = ks_tree_retain(journal->state.levels);
        journal->levels_version = journal->version;
    }
    state = ks_shared_retain(state);
    ks_shared_release(&journal->state);
    journal->state = state;
    return true;
}

bool ks_journal_since(const ks_journal *journal, const ks_sector *sector, uint64_t version,
                      ks_entries *entries) {
    entries->count = 0;
    for (size_t i = sector->log.count; i && sector->log.items[i - 1].version > version; i--)
        if (!KS_PUSH(journal->context, *entries, sector->log.items[i - 1])) return false;
    drop_repeats(entries);
    return true;
}

bool ks_sector_recall(const ks_sector *sector, uint64_t digest, uint64_t *version) {
    for (size_t i = sector->log.count; i; i--) {
        *version = sector->log.items[i - 1].version;
        if (sector->log.items[i - 1].digest == digest) return true;
    }
    *version = 0;
    return !digest;
}
