// fuzz_world.c: world files and change files, past their checksums.
// An input is a file, whose checksums are mended, then a list of changes to its blocks; either may
// be absent. The changed blocks are saved unchecked and read back, which reaches behind zstd too.
#include <karst/data.h>
#include <karst/landscape.h>
#include <karst/query.h>
#include <karst/volume.h>
#include <stdio.h>

#include "fuzzer.h"
#include "save/container.h"
#include "world/world.h"

static karst_context *context;
static const karst_snapshot *sample;

static void start(void) {
    context = fuzz_context(NULL);
    karst_world *world = fuzz_flat_world(context, 9, 0.25);
    const karst_dig_def dig = karst_dig_def_default(karst_ball((karst_point){1, -1, 1}, 0.4));
    fuzz_must(karst_world_write_heights(world, (karst_rect){1, 1, 2, 1}, (uint16_t[]){33000, 32000},
                                        NULL));
    fuzz_must(karst_world_write_holes(world, (karst_rect){5, 5, 1, 1}, (uint8_t[]){1}, NULL));
    fuzz_must(karst_world_dig(world, &dig, NULL, NULL));
    fuzz_must(karst_world_set_data(world, "a", "b", 1, NULL));
    sample = karst_snapshot_retain(karst_world_snapshot(world));
    karst_world_destroy(world);
}

// Mends the checksums of the packs and the index. Returns the length that the root states, or
// `size` if that is more.
static size_t seal_index(uint8_t *file, size_t size, ks_file_root *root) {
    if (root->index_offset < sizeof *root || root->index_offset > size ||
        root->pack_count > (size - root->index_offset) / sizeof(ks_pack))
        return size;
    size = root->index_offset + root->pack_count * sizeof(ks_pack);
    for (size_t at = root->index_offset; at < size; at += sizeof(ks_pack)) {
        ks_pack pack;
        memcpy(&pack, file + at, sizeof pack);
        if (pack.offset <= size && pack.stored_bytes <= size - pack.offset)
            pack.checksum = ks_checksum(file + pack.offset, pack.stored_bytes);
        memcpy(file + at, &pack, sizeof pack);
    }
    root->index_checksum = ks_checksum(file + root->index_offset, size - root->index_offset);
    return size;
}

// Format 1's root is its header. Of the two in a later file, the first is sealed, and the second
// too unless the first allows it to be torn.
static size_t seal(uint8_t *file, size_t size) {
    ks_file_header header;
    ks_file_root root;
    if (size < sizeof header) return size;
    memcpy(&header, file, sizeof header);
    const size_t slot = header.format == 1 ? 0 : KS_SLOT_SPACING_SMALL;
    if (size < 3 * slot) return size;
    memcpy(&root, file + slot, sizeof root);
    size = seal_index(file, size, &root);
    root.checksum = ks_checksum(&root, offsetof(ks_file_root, checksum));
    memcpy(file + slot, &root, sizeof root);
    if (slot && !(root.flags & KS_ROOT_IN_PLACE) && size >= 3 * slot)
        memcpy(file + 2 * slot, &root, sizeof root);

    memcpy(&header, file, sizeof header);
    header.base_hash = karst_snapshot_hash(sample);
    if (slot) header.base_ground_hash = header.base_hash; // The sample has no water.
    header.checksum = ks_checksum(&header, offsetof(ks_file_header, checksum));
    memcpy(file, &header, sizeof header);
    return size;
}

// A world that opens must bear reading and editing, and come back from a save.
static void use(karst_world *world) {
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(snapshot, &info);
    karst_point at = info.bounds.min;
    at.y = karst_snapshot_height(snapshot, at.x, at.z);
    karst_snapshot_is_solid(snapshot, at);
    const karst_dig_def dig = karst_dig_def_default(karst_ball(at, info.cell_m));
    karst_world_dig(world, &dig, NULL, NULL);

    snapshot = karst_world_snapshot(world);
    const uint64_t hash = karst_snapshot_hash(snapshot);
    void *data;
    size_t bytes;
    if (karst_snapshot_save_memory(snapshot, NULL, &data, &bytes, NULL) != KARST_OK) return;
    karst_error error;
    const karst_result result = karst_world_load_memory(world, data, bytes, NULL, &error);
    if (result != KARST_OK && result != KARST_ERR_MEMORY) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    if (karst_snapshot_hash(karst_world_snapshot(world)) != hash) abort();
    karst_context_free(context, data);
}

// Gives the world that the file leads to from `base`, or else `base` as a world.
static karst_world *load(const karst_snapshot *base, const void *file, size_t size) {
    karst_world *world;
    if (karst_world_from_snapshot(base, &world, NULL) != KARST_OK) return NULL;
    karst_load_def def = karst_load_def_default();
    def.max_bytes = FUZZ_MAX_BYTES / 4;
    if (size && karst_world_load_memory(world, file, size, &def, NULL) == KARST_OK) use(world);
    return world;
}

typedef struct pick {
    uint32_t skip;
    ks_key key;
    const ks_block *block;
} pick;

static bool pick_block(void *user, ks_key key, const ks_block *block) {
    pick *picked = user;
    *picked = (pick){picked->skip - 1, key, block};
    return picked->skip != UINT32_MAX;
}

static const ks_stored *stored_number(size_t number) {
    for (ks_modules module = ks_world_modules;;
         module = module[1] ? module + 1 : ks_world_modules) {
        if (number < (*module)->stored_count) return &(*module)->stored[number];
        number -= (*module)->stored_count;
    }
}

enum { PATCH, DECODE, RESIZE, MOVE, ERASE, ACTIONS };

typedef struct change {
    uint8_t channel, action, block, length; // `length` bytes follow.
    uint16_t place;
} change;

static void apply(karst_snapshot *draft, change c, const uint8_t *bytes) {
    const ks_stored *stored = stored_number(c.channel);
    pick picked = {c.block, {0, 0, 0}, NULL};
    ks_tree_visit(draft->trees[stored->channel], ks_span_all(), pick_block, &picked);
    const int32_t action = c.action % ACTIONS;
    if (action == ERASE) {
        ks_put(draft, stored->channel, picked.key, NULL);
        return;
    }
    const size_t old = picked.block ? picked.block->size : 0;
    const size_t size = action == RESIZE || !old ? c.place % (stored->max_size + (size_t)1) : old;
    // Zeros follow a record to the end of its struct.
    const size_t room = ks_channel_record_bytes(stored->channel) ? stored->max_size : size;
    ks_block *block = ks_block_new(context, KARST_OWNER_OTHER, room);
    if (!block) return;
    uint8_t *contents = memset(ks_block_bytes(block), 0, room);
    block->size = (uint32_t)size;
    if (old) memcpy(contents, ks_block_data(picked.block), old < size ? old : size);
    if (action == MOVE) {
        memcpy(&picked.key, bytes, c.length < sizeof picked.key ? c.length : sizeof picked.key);
    } else if (action == DECODE && stored->codec) {
        // Patches the coded form, so that the decoder gets far before it stumbles.
        uint8_t *coded = malloc(size + stored->codec->slack + 1);
        const size_t coded_size = stored->codec->encode(contents, size, coded);
        for (size_t i = 0; i < c.length && coded_size; i++)
            coded[(c.place + i) % coded_size] = bytes[i];
        stored->codec->decode(coded, coded_size, contents, size);
        free(coded);
    } else {
        for (size_t i = 0; i < c.length && size; i++) contents[(c.place + i) % size] = bytes[i];
    }
    ks_put(draft, stored->channel, picked.key, block);
}

static void tamper(const karst_snapshot *base, const uint8_t *data, size_t size) {
    karst_snapshot *draft = ks_draft_of(base);
    if (!draft) return;
    change c;
    for (int32_t count = 0; count < 64 && size >= sizeof c; count++) {
        memcpy(&c, data, sizeof c);
        data += sizeof c, size -= sizeof c;
        if (c.length > size) c.length = (uint8_t)size;
        apply(draft, c, data);
        data += c.length, size -= c.length;
    }
    // A world file hands on unknown packs as they are, so it cannot hold tampered ones.
    for (int32_t whole = 0; whole < 2; whole++) {
        if (whole) ks_put_tree(draft, KS_UNKNOWN, base->trees[KS_UNKNOWN]);
        karst_save_def def = karst_save_def_default();
        def.base = whole ? NULL : base;
        void *file;
        size_t bytes;
        if (karst_snapshot_save_memory(draft, &def, &file, &bytes, NULL) != KARST_OK) continue;
        karst_open_def open = karst_open_def_default();
        open.context = context;
        karst_world *world = NULL;
        if (whole)
            karst_world_open_memory(file, bytes, &open, &world, NULL);
        else
            world = load(base, file, bytes);
        karst_world_destroy(world);
        karst_context_free(context, file);
    }
    karst_snapshot_release(draft);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!context) start();
    uint8_t *file = memcpy(malloc(size + 1), data, size);
    const bool has_file = size >= KS_MAGIC_BYTES && memcmp(data, KS_MAGIC, KS_MAGIC_BYTES) == 0;
    const size_t file_size = has_file ? seal(file, size) : 0;
    karst_world *world = load(sample, file, file_size);
    if (world && file_size < size)
        tamper(karst_world_snapshot(world), data + file_size, size - file_size);
    karst_world_destroy(world);
    free(file);
    return 0;
}
