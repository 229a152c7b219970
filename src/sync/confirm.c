// confirm.c: keeps a replica's confirmed state: takes blocks and commands, checks them against the
// server's digests, and says what it has.
#include "land/module.h"
#include "merge/policy.h"
#include "sync/replica.h"
#include "world/world.h"

#define MAX_DETAIL_BYTES (1 << 20) // What is left out is found when it comes out wrong.

// Digests.

static uint64_t digest_of(const karst_replica *replica, uint64_t sector) {
    const ks_map_entry *entry = ks_map_find(&replica->digests, sector);
    return entry ? entry->number : 0;
}

// What a sector's digest will be once the changes are taken.
static uint64_t digest_after(const karst_replica *replica, uint64_t sector) {
    uint64_t digest = digest_of(replica, sector);
    for (size_t i = 0; i < replica->changes.count; i++)
        if (replica->changes.items[i].sector == sector) digest += replica->changes.items[i].gain;
    return digest;
}

// Lists the changes that lead to a state, and makes room to take them.
static bool prepare(karst_replica *replica, ks_shared state) {
    if (!ks_shared_diff(&replica->catalogue, replica->confirmed, state, &replica->changes))
        return false;
    for (size_t i = 0; i < replica->changes.count; i++)
        if (!ks_map_add(replica->context, &replica->digests, replica->changes.items[i].sector))
            return false;
    return true;
}

static void take(karst_replica *replica, ks_shared state) {
    for (size_t i = 0; i < replica->changes.count; i++) {
        const ks_block_change *change = &replica->changes.items[i];
        ks_map_find(&replica->digests, change->sector)->number += change->gain;
        replica->total += change->gain;
        replica->outdated |= change->channel != KS_LEVELS;
        replica->unshown = true;
    }
    state = ks_shared_retain(state);
    ks_shared_release(&replica->confirmed);
    replica->confirmed = state;
}

bool ks_replica_confirm(karst_replica *replica, ks_shared state) {
    if (!prepare(replica, state)) return false;
    take(replica, state);
    return true;
}

static void write_digest(ks_writer *out, uint64_t id, uint64_t digest) {
    ks_write_sector_id(out, id);
    ks_write_bytes(out, &digest, sizeof digest);
}

// Tells the server once, until it sends the sector. Without memory, the next audit finds it.
// With `whole` it gives a digest that the server never had, and so is sent all of the sector.
static void report_miss(karst_replica *replica, uint64_t sector, bool whole) {
    if (ks_map_find(&replica->missed, sector)) return;
    ks_write_begin(&replica->out, KS_SAY_MISSED);
    write_digest(&replica->out, sector, whole ? UINT64_MAX : digest_of(replica, sector));
    if (!ks_link_post(&replica->link, &replica->out)) return;
    ks_map_add(replica->context, &replica->missed, sector);
    replica->repairs++;
}

bool ks_replica_survey(karst_replica *replica) {
    ks_map districts = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < replica->digests.capacity; i++) {
        const ks_map_entry *sector = &replica->digests.entries[i];
        if (!sector->key || !sector->number) continue;
        ks_map_entry *district =
            ks_map_add(replica->context, &districts, ks_district_of(sector->key));
        ok = district != NULL;
        if (ok) district->number += sector->number;
    }
    ks_write_begin(&replica->out, KS_SAY_SURVEY);
    for (size_t i = 0; i < districts.capacity && replica->out.bytes.count < MAX_DETAIL_BYTES; i++)
        if (districts.entries[i].key)
            write_digest(&replica->out, districts.entries[i].key, districts.entries[i].number);
    ks_map_free(replica->context, &districts);
    return ok && ks_link_post(&replica->link, &replica->out);
}

karst_result ks_hear_ask(karst_replica *replica, ks_reader *in) {
    ks_map asked = {0};
    bool ok = true;
    while (ok && ks_read_more(in))
        ok = ks_map_add(replica->context, &asked, ks_read_sector_id(in)) != NULL;
    ks_write_begin(&replica->out, KS_SAY_DETAIL);
    const ks_map *digests = &replica->digests;
    for (size_t i = 0; i < digests->capacity && replica->out.bytes.count < MAX_DETAIL_BYTES; i++) {
        const ks_map_entry *sector = &digests->entries[i];
        if (sector->key && sector->number && ks_map_find(&asked, ks_district_of(sector->key)))
            write_digest(&replica->out, sector->key, sector->number);
    }
    ks_map_free(replica->context, &asked);
    if (in->damaged) return KARST_ERR_DAMAGED;
    return ok && ks_link_post(&replica->link, &replica->out) ? KARST_OK : KARST_ERR_MEMORY;
}

// A miss that is being mended is excused once.
karst_result ks_hear_audit(karst_replica *replica, ks_reader *in) {
    uint64_t total;
    ks_read_bytes(in, &total, sizeof total);
    if (!ks_read_ended(in)) return KARST_ERR_DAMAGED;
    const bool drifted = total != replica->total && !replica->missed.count;
    if (drifted && !ks_replica_survey(replica)) return KARST_ERR_MEMORY;
    replica->repairs += drifted;
    ks_map_clear(&replica->missed);
    return KARST_OK;
}

// The next state, while it is written.

typedef struct rewrite {
    karst_replica *replica;
    karst_snapshot *draft;
    ks_tree *levels;
    uint64_t sector;
    ks_channel channel; // That is being walked.
} rewrite;

static rewrite begin_rewrite(karst_replica *replica, uint64_t sector) {
    return (rewrite){replica, ks_draft_of(replica->confirmed.ground),
                     ks_tree_retain(replica->confirmed.levels), sector, KS_LEVELS};
}

static ks_shared state_of(const rewrite *r) {
    return (ks_shared){r->draft, r->levels};
}

// Derives it and takes it, unless `result` is a failure.
static karst_result end_rewrite(rewrite *r, karst_result result) {
    if (result == KARST_OK) result = ks_world_derive(r->replica->confirmed.ground, r->draft, NULL);
    if (r->draft) result = ks_draft_verdict(r->draft, result, NULL);
    if (result == KARST_OK && !ks_replica_confirm(r->replica, state_of(r)))
        result = KARST_ERR_MEMORY;
    ks_tree_release(r->replica->context, r->levels);
    karst_snapshot_release(r->draft);
    return result;
}

// Takes the reference.
static bool put(rewrite *r, ks_channel channel, ks_key key, const ks_block *block) {
    if (channel != KS_LEVELS) return ks_put(r->draft, channel, key, block);
    return ks_tree_put(r->replica->context, KARST_OWNER_WATER, &r->levels, key, block);
}

// Blocks.

static bool put_as_on_map(void *user, ks_key key, const ks_block *block) {
    (void)block;
    rewrite *r = user;
    const ks_shared map = {r->replica->map, NULL};
    return ks_sector_of(&r->replica->catalogue, r->channel, key) != r->sector ||
           put(r, r->channel, key, ks_block_retain(ks_shared_get(map, r->channel, key)));
}

static bool start_from_map(rewrite *r) {
    const karst_replica *replica = r->replica;
    const ks_sector_kind kind = ks_sector_kind_of(r->sector);
    const ks_span keys = ks_sector_keys(r->sector);
    r->channel = KS_LEVELS;
    bool ok =
        ks_tree_visit(replica->confirmed.levels,
                      kind == KS_SECTOR_TABLES ? (ks_span){KS_SETTINGS_KEY, KS_SETTINGS_KEY} : keys,
                      put_as_on_map, r);
    for (size_t i = 0; ok && i < replica->catalogue.count; i++) {
        r->channel = replica->catalogue.list[i]->channel;
        ok = replica->catalogue.kinds[r->channel] != kind ||
             (ks_tree_visit(replica->confirmed.ground->trees[r->channel], keys, put_as_on_map, r) &&
              ks_tree_visit(replica->map->trees[r->channel], keys, put_as_on_map, r));
    }
    return ok;
}

static karst_result read_blocks(rewrite *r, ks_reader *in) {
    karst_replica *replica = r->replica;
    while (ks_read_more(in)) {
        ks_key key;
        const ks_channel channel = ks_read_address(in, &replica->catalogue, r->sector, &key);
        if (in->damaged) break;
        const ks_block *block;
        const bool read =
            channel == KS_LEVELS
                ? ks_levels_read_block(in, replica->context, ks_tree_get(r->levels, key), &block)
                : ks_read_block(in, &replica->coder, replica->catalogue.by_channel[channel],
                                &block);
        if (!read || !put(r, channel, key, block)) return KARST_ERR_MEMORY;
    }
    return in->damaged ? KARST_ERR_DAMAGED : KARST_OK;
}

static bool is_valid(void *user, ks_key key, const ks_block *block) {
    const rewrite *r = user;
    if (r->channel == KS_LEVELS) return ks_levels_valid(r->replica->map, key, block);
    const ks_stored *stored = r->replica->catalogue.by_channel[r->channel];
    return !stored->valid || stored->valid(r->draft, key, block);
}

static bool is_valid_change(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before;
    return !after || is_valid(user, key, after);
}

// Blocks of one sector lean on each other, so all of it is checked, in a file's order.
static bool sector_is_valid(rewrite *r) {
    const karst_replica *replica = r->replica;
    const ks_sector_kind kind = ks_sector_kind_of(r->sector);
    r->channel = KS_LEVELS;
    bool ok = ks_tree_diff(replica->confirmed.levels, r->levels, is_valid_change, r) &&
              ks_land_module.check(r->draft, NULL) == KARST_OK;
    for (size_t i = 0; ok && i < replica->catalogue.count; i++) {
        r->channel = replica->catalogue.list[i]->channel;
        const ks_tree *tree = r->draft->trees[r->channel];
        if (r->channel == KS_BRICKS)
            ok =
                ks_tree_diff(replica->confirmed.ground->trees[KS_BRICKS], tree, is_valid_change, r);
        else if (replica->catalogue.kinds[r->channel] == kind)
            ok = ks_tree_visit(tree, ks_sector_keys(r->sector), is_valid, r);
    }
    return ok;
}

static bool erase_if_invalid(void *user, ks_key key, const ks_block *block) {
    rewrite *r = user;
    return is_valid(r, key, block) || put(r, r->channel, key, NULL);
}

static bool is_kept(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)key;
    const ks_channel channel = ((const rewrite *)user)->channel;
    if (channel == KS_LAYERS || channel == KS_RULES) return false;
    return after || !before;
}

// Blocks that name what has left the tables go at once. The server has changed them too, so their
// sectors are on their way.
static bool erase_orphans(rewrite *r) {
    const karst_replica *replica = r->replica;
    const ks_catalogue *catalogue = &replica->catalogue;
    bool kept = true;
    for (size_t i = 0; kept && i < catalogue->count; i++) {
        r->channel = catalogue->list[i]->channel;
        kept = catalogue->kinds[r->channel] != KS_SECTOR_TABLES ||
               ks_tree_diff(replica->confirmed.ground->trees[r->channel],
                            r->draft->trees[r->channel], is_kept, r);
    }
    bool ok = true;
    for (size_t i = 0; ok && !kept && i < catalogue->count; i++) {
        r->channel = catalogue->list[i]->channel;
        const ks_policy *policy = ks_policy_of(r->channel);
        if (catalogue->kinds[r->channel] != KS_SECTOR_TABLES &&
            (policy->y || policy->ids[0].kind || r->channel == KS_SHORES))
            ok = ks_tree_scan(replica->confirmed.ground->trees[r->channel], ks_span_all(),
                              erase_if_invalid, r);
    }
    return ok;
}

karst_result ks_hear_sector(karst_replica *replica, ks_reader *in) {
    const uint64_t sector = ks_read_sector_id(in);
    const bool afresh = ks_read_whole(in, 1) != 0;
    uint32_t check;
    ks_read_bytes(in, &check, sizeof check);
    if (in->damaged) return KARST_ERR_DAMAGED;

    rewrite r = begin_rewrite(replica, sector);
    karst_result result = r.draft && (!afresh || start_from_map(&r)) ? KARST_OK : KARST_ERR_MEMORY;
    if (result == KARST_OK) result = read_blocks(&r, in);
    const bool valid = result != KARST_OK || sector_is_valid(&r);
    if (result == KARST_OK && valid && ks_sector_kind_of(sector) == KS_SECTOR_TABLES &&
        !erase_orphans(&r))
        result = KARST_ERR_MEMORY;
    result = end_rewrite(&r, valid ? result : KARST_ERR_DAMAGED);
    if (valid) KS_TRY(result);

    // A sector that was sent whole must be right. Any other may have met blocks that had drifted.
    const bool right = valid && (uint32_t)digest_of(replica, sector) == check;
    if (afresh && !right) return KARST_ERR_DAMAGED;
    ks_map_remove(&replica->missed, sector);
    if (!right) report_miss(replica, sector, true);
    return KARST_OK;
}

// Commands.

typedef struct step {
    size_t count;
    uint64_t sectors[KS_MAX_STEP_SECTORS];
    uint32_t checks[KS_MAX_STEP_SECTORS];
    bool right[KS_MAX_STEP_SECTORS];
} step;

static bool came_right(const step *s, uint64_t sector) {
    for (size_t i = 0; i < s->count; i++)
        if (s->sectors[i] == sector) return s->right[i];
    return false;
}

// Takes of a command's result only the sectors that the server has vouched for.
static karst_result take_step(karst_replica *replica, const karst_snapshot *after, step *s) {
    const ks_shared state = {after, replica->confirmed.levels};
    if (!prepare(replica, state)) return KARST_ERR_MEMORY;
    for (size_t i = 0; i < s->count; i++)
        s->right[i] = (uint32_t)digest_after(replica, s->sectors[i]) == s->checks[i];
    bool whole = true;
    for (size_t i = 0; i < replica->changes.count; i++)
        whole = whole && came_right(s, replica->changes.items[i].sector);
    if (whole) {
        take(replica, state);
        return KARST_OK;
    }
    rewrite r = begin_rewrite(replica, 0);
    bool ok = r.draft != NULL;
    for (size_t i = 0; ok && i < replica->changes.count; i++) {
        const ks_block_change *change = &replica->changes.items[i];
        ok = !came_right(s, change->sector) ||
             put(&r, change->channel, change->key,
                 ks_block_retain(ks_get(after, change->channel, change->key)));
    }
    return end_rewrite(&r, ok ? KARST_OK : KARST_ERR_MEMORY);
}

karst_result ks_hear_step(karst_replica *replica, ks_reader *in) {
    const karst_command command = ks_command_read(in);
    step s;
    for (s.count = 0; ks_read_more(in) && s.count < KS_MAX_STEP_SECTORS; s.count++) {
        s.sectors[s.count] = ks_read_sector_id(in);
        s.right[s.count] = false;
        ks_read_bytes(in, &s.checks[s.count], sizeof *s.checks);
    }
    if (!ks_read_ended(in) || !ks_command_is_light(&command, ks_layout_of(replica->map)->cell))
        return KARST_ERR_DAMAGED;

    // A command that fails here has missed all its sectors.
    const karst_snapshot *after;
    karst_result result = ks_command_apply(replica->confirmed.ground, &command, &after, NULL);
    if (result == KARST_OK) result = take_step(replica, after, &s);
    karst_snapshot_release(after);
    if (result == KARST_ERR_MEMORY) return result;
    for (size_t i = 0; i < s.count; i++)
        if (!s.right[i]) report_miss(replica, s.sectors[i], false);
    return KARST_OK;
}
