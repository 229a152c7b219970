// read.c: decodes a few packs at a time straight into blocks, so that opening a world takes little
// more memory than the world.
#include "save/read.h"

#include <string.h>

#include "store/spill.h"

#define TASK "Opening"
#define SMALL_SHARE 8 // A world that takes more than this part of the cap is not read at once.

typedef unsigned long long ull;

typedef struct reader {
    ks_archive *archive;
    const ks_read_def *def;
    karst_snapshot *draft;
    bool lazy;
    KS_VEC(ks_pack) packs; // To be read now.
    ks_batch batch;
    size_t damaged_packs, pages_checked;
    uint64_t bytes_checked;
    karst_error first_damage;
    karst_error *error;
} reader;

static karst_result keep_unknown(reader *r, const ks_pack_job *job) {
    ks_pack pack = job->pack;
    pack.offset = 0;
    ks_block *block = ks_block_new(r->draft->context, ks_channel_owner(KS_UNKNOWN),
                                   sizeof pack + pack.stored_bytes);
    if (!block) return KS_NO_MEMORY(r->error);
    memcpy(ks_block_bytes(block), &pack, sizeof pack);
    memcpy((uint8_t *)ks_block_bytes(block) + sizeof pack, job->bytes.items, pack.stored_bytes);
    const ks_tree *kept = r->draft->trees[KS_UNKNOWN];
    const ks_key key = {kept ? (int32_t)((uint32_t)ks_tree_bounds(kept).max.x + 1) : 0, 0, 0};
    return ks_put(r->draft, KS_UNKNOWN, key, block) ? KARST_OK : KS_NO_MEMORY(r->error);
}

// Moves a job's blocks into the draft, and sets its result.
static void put_blocks(reader *r, ks_pack_job *job) {
    const ks_channel channel = job->stored->channel;
    if (r->def->ground_only && ks_channel_is_water(channel)) return;
    const bool whole = r->archive->header.kind == KARST_FILE_WORLD;
    for (size_t i = 0; i < job->items.count && job->result == KARST_OK; i++) {
        ks_keyed_block *item = &job->items.items[i];
        if (whole && (!item->block || ks_get(r->draft, channel, item->key))) {
            job->result = KARST_ERR_DAMAGED;
            job->fault = "a block is listed twice, or has no bytes";
            return;
        }
        if (!ks_put(r->draft, channel, item->key, item->block)) job->result = KARST_ERR_MEMORY;
        item->block = NULL;
    }
    if (job->result == KARST_OK && !r->lazy && !ks_spill_if_due(r->draft, channel))
        job->result = KARST_ERR_MEMORY;
}

static void note_damage(reader *r, const karst_error *damage) {
    if (++r->damaged_packs == 1) r->first_damage = *damage;
    if (r->damaged_packs == 2) karst_context_note(r->draft->context, "%s", r->first_damage.message);
    if (r->damaged_packs >= 2) karst_context_note(r->draft->context, "%s", damage->message);
}

static karst_result report_damage(const reader *r) {
    if (!r->damaged_packs) return KARST_OK;
    if (r->damaged_packs == 1)
        return KS_FAIL(r->error, KARST_ERR_DAMAGED, "%s", r->first_damage.message);
    return KS_FAIL(r->error, KARST_ERR_DAMAGED, "%s, and %zu more of its %zu packs are damaged",
                   r->first_damage.message, r->damaged_packs - 1,
                   r->packs.count + r->pages_checked);
}

static karst_result take(reader *r, ks_pack_job *job) {
    if (job->result == KARST_OK && !job->stored) return keep_unknown(r, job);
    if (job->result == KARST_OK) put_blocks(r, job);
    if (job->result != KARST_ERR_DAMAGED || !r->def->thorough)
        return ks_archive_verdict(r->archive, job, r->error);
    karst_error damage;
    ks_archive_verdict(r->archive, job, &damage);
    note_damage(r, &damage);
    return KARST_OK;
}

static karst_result list_pages(reader *r, const ks_stored *stored, const ks_page_entry *entry) {
    karst_context *context = r->archive->context;
    if (!ks_is_directory(&entry->pack))
        return KS_PUSH(context, r->packs, entry->pack) ? KARST_OK : KS_NO_MEMORY(r->error);
    ks_page_entry *children = ks_alloc(context, KARST_OWNER_SCRATCH, 64, sizeof *children);
    if (!children) return KS_NO_MEMORY(r->error);
    karst_result result =
        ks_directory_read(ks_archive_pages(r->archive), entry, stored, children, r->error);
    for (uint32_t i = 0; result == KARST_OK && i < entry->pack.block_count; i++)
        result = list_pages(r, stored, &children[i]);
    ks_free(context, children);
    return result;
}

// A world that is read whole derives its own channels, which is as quick and needs no trust.
static karst_result list_packs(reader *r) {
    const ks_archive *archive = r->archive;
    for (size_t i = 0; i < archive->root.pack_count; i++) {
        const ks_pack *pack = &archive->packs[i];
        const ks_stored *stored = ks_stored_with_tag(archive->modules, pack->tag);
        if (stored && !r->lazy && ks_channel_is_derived(stored->channel)) continue;
        if (stored && ks_is_directory(pack)) {
            if (!r->lazy) KS_TRY(list_pages(r, stored, &archive->trees[stored->channel]));
        } else if (!KS_PUSH(archive->context, r->packs, *pack)) {
            return KS_NO_MEMORY(r->error);
        }
    }
    return KARST_OK;
}

static karst_result read_packs(reader *r) {
    const ks_archive *archive = r->archive;
    KS_TRY(list_packs(r));
    const size_t count = r->packs.count;
    ks_batch *batch = &r->batch;
    if (!ks_batch_init(batch, archive->context, !r->lazy)) return KS_NO_MEMORY(r->error);
    for (size_t next = 0; next < count;) {
        KS_TRY(ks_progress_report(r->def->progress, TASK, (double)next / (double)count, r->error));
        for (batch->count = 0; batch->count < batch->capacity && next < count; batch->count++)
            KS_TRY(ks_archive_fetch(archive, &r->packs.items[next++], &batch->jobs[batch->count],
                                    r->error));
        ks_batch_decode(batch);
        karst_result result = KARST_OK;
        for (size_t i = 0; i < batch->count; i++) {
            if (result == KARST_OK) result = take(r, &batch->jobs[i]);
            ks_pack_job_drop_blocks(archive->context, &batch->jobs[i]);
        }
        KS_TRY(result);
    }
    return report_damage(r);
}

// Reads every page below a stub, each of which is checked as it is.
static karst_result check_pages(reader *r, const ks_tree *stub) {
    const ks_page *page = ks_tree_page(stub);
    if (!page) return KARST_OK;
    const ks_tree *children[64];
    const ks_scope scope = ks_scope_open(r->archive->context);
    const int32_t count = ks_tree_children(stub, children);
    karst_error damage;
    const karst_result result = ks_scope_end(&scope, KARST_OK, &damage);
    r->pages_checked++;
    if (result == KARST_ERR_DAMAGED)
        note_damage(r, &damage);
    else if (result != KARST_OK)
        return karst_error_set(r->error, result, "%s", damage.message);
    for (int32_t i = 0; page->is_directory && i < count; i++) KS_TRY(check_pages(r, children[i]));
    if (page->is_directory) return KARST_OK;
    r->bytes_checked += ks_entry_of_page(page).stored_bytes;
    return ks_progress_report(r->def->progress, "Checking",
                              ks_fmin(1.0, (double)r->bytes_checked / (double)r->archive->size),
                              r->error);
}

typedef struct inspection {
    const karst_snapshot *draft;
    const ks_stored *stored;
    ks_key key;
} inspection;

static bool block_is_valid(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    (void)before;
    inspection *look = user;
    look->key = key;
    return !after || !look->stored->valid || look->stored->valid(look->draft, key, after);
}

// Whether a block that a change file leaves alone may become invalid when this channel changes.
// That includes the channel's own blocks, whose names must differ.
static bool is_referred_to(ks_channel channel) {
    switch (channel) {
    case KS_LAYOUT:
    case KS_MATERIALS:
    case KS_LAYERS:
    case KS_SPLINES:
    case KS_WATER_SETTINGS:
    case KS_PLANT_KINDS: return true;
    default: return false;
    }
}

static karst_result validate_blocks(const reader *r) {
    const char *name = r->archive->name;
    if (!ks_get(r->draft, KS_LAYOUT, (ks_key){0, 0, 0}))
        return KS_FAIL(r->error, KARST_ERR_DAMAGED, "%s is damaged: it has no layout", name);
    const karst_snapshot *sound = r->def->base; // Its blocks need no second look.
    for (ks_modules module = r->archive->modules; *module; module++) {
        const karst_snapshot *sound_here = sound;
        for (size_t i = 0; i < (*module)->stored_count; i++) {
            inspection look = {r->draft, &(*module)->stored[i], {0, 0, 0}};
            const ks_channel channel = look.stored->channel;
            const ks_tree *tree = r->draft->trees[channel];
            if (r->lazy && r->archive->trees[channel].blocks) continue;
            if (ks_channel_is_derived(channel)) continue; // The base's, and about to be renewed.
            if (sound_here && is_referred_to(channel) && tree != sound_here->trees[channel]) {
                sound_here = NULL;
                if (channel == KS_LAYOUT || channel == KS_MATERIALS) sound = NULL;
            }
            const ks_tree *old =
                sound_here && channel != KS_UNKNOWN ? sound_here->trees[channel] : NULL;
            if (!ks_tree_diff(old, tree, block_is_valid, &look))
                return KS_FAIL(r->error, KARST_ERR_DAMAGED,
                               "%s is damaged: block %d,%d,%d of its %s holds impossible values",
                               name, look.key.x, look.key.y, look.key.z, look.stored->name);
        }
    }
    return KARST_OK;
}

static bool stays_unknown(void *archive, ks_key key, const ks_block *block) {
    (void)key;
    ks_pack pack;
    memcpy(&pack, ks_block_data(block), sizeof pack);
    return !ks_stored_with_tag(((const ks_archive *)archive)->modules, pack.tag);
}

static karst_result validate(reader *r) {
    const ks_archive *archive = r->archive;
    r->draft->records_only = r->lazy && !r->def->thorough;
    KS_TRY(validate_blocks(r));
    r->draft->records_only = false;
    if (r->lazy && r->def->thorough) {
        for (int32_t i = 0; i < KS_CHANNEL_COUNT; i++) KS_TRY(check_pages(r, r->draft->trees[i]));
        KS_TRY(report_damage(r));
    }
    // The next save would hand such a pack back unchecked, and might then not open.
    if (!ks_tree_visit(r->draft->trees[KS_UNKNOWN], ks_span_all(), stays_unknown, (void *)archive))
        return KS_FAIL(r->error, KARST_ERR_DAMAGED,
                       "%s is damaged: it passes blocks of a known kind off as unknown",
                       archive->name);
    // A module's check leaves out, for a capped world, whatever would read all its pages.
    r->draft->capped = r->lazy && !r->def->thorough;
    for (ks_modules module = archive->modules; *module; module++) {
        karst_error fault = {KARST_OK, ""};
        const karst_result result =
            (*module)->check ? (*module)->check(r->draft, &fault) : KARST_OK;
        if (result == KARST_ERR_MEMORY) return KS_NO_MEMORY(r->error);
        if (result != KARST_OK)
            return KS_FAIL(r->error, KARST_ERR_DAMAGED, "%s is damaged: %s", archive->name,
                           fault.message);
    }
    return KARST_OK;
}

// The hash is taken of the blocks as they were written, but a block that is impossible makes the
// better message, so it is compared last.
static karst_result finish(reader *r) {
    const ks_read_def *def = r->def;
    const bool verified = (def->thorough || def->base) && !r->archive->has_optional;
    const uint64_t hash = verified ? def->hash(r->draft) : def->stated_hash;
    if (def->ground_only) ks_take_owned(r->draft, NULL, KARST_OWNER_WATER);
    if (def->migrate) KS_TRY(def->migrate(r->draft, r->error));
    KS_TRY(validate(r));
    if (hash == def->stated_hash) return KARST_OK;
    return KS_FAIL(r->error, KARST_ERR_DAMAGED,
                   "%s is damaged: its world has the hash %016llx, but its header says %016llx",
                   r->archive->name, (ull)hash, (ull)def->stated_hash);
}

static bool is_slow_to_read(const ks_archive *archive) {
    uint64_t blocks = 0;
    for (int32_t i = 0; i < KS_CHANNEL_COUNT; i++)
        if (!ks_channel_is_derived((ks_channel)i)) blocks += archive->trees[i].blocks;
    return archive->paged_bytes > ks_pager_cap(archive->context) / SMALL_SHARE ||
           (blocks >= KS_DERIVED_WORLD_BLOCKS && archive->root.flags & KS_ROOT_DERIVED);
}

bool ks_read_is_lazy(const ks_archive *archive, const ks_read_def *def) {
    return def->capped && archive->has_pages && archive->input &&
           (def->thorough || is_slow_to_read(archive));
}

karst_result ks_read(ks_archive *archive, const ks_read_def *def, karst_snapshot **draft,
                     karst_error *error) {
    *draft = NULL;
    reader r = {
        .archive = archive, .def = def, .lazy = ks_read_is_lazy(archive, def), .error = error};
    const uint64_t unpacked = archive->listed_bytes + (r.lazy ? 0 : archive->paged_bytes);
    if (unpacked > def->max_bytes)
        return KS_FAIL(error, KARST_ERR_LIMIT, "%s unpacks to %llu bytes, but the limit is %llu",
                       archive->name, (ull)unpacked, (ull)def->max_bytes);
    r.draft = def->base ? ks_draft_of(def->base) : ks_draft_empty(archive->context);
    if (!r.draft) return KS_NO_MEMORY(error);
    r.draft->capped = def->capped;
    karst_result result = read_packs(&r);
    ks_batch_free(&r.batch);
    if (result == KARST_OK && r.lazy)
        result = ks_page_file_attach(archive, def->place, r.draft, error);
    const bool complete = def->base || archive->header.kind == KARST_FILE_WORLD;
    if (result == KARST_OK && complete) result = finish(&r);
    ks_free(archive->context, r.packs.items);
    r.draft->capped = def->capped;

    // Whatever was concluded from a page that could not be read, that is the cause.
    result = ks_reads_since(archive->context, r.draft->id, result, error);
    ks_pins_drop(archive->context);
    if (result == KARST_OK) result = ks_progress_report(def->progress, TASK, 1.0, error);
    if (result == KARST_OK && complete)
        *draft = r.draft;
    else
        karst_snapshot_release(r.draft);
    return result;
}
