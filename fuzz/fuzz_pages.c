// fuzz_pages.c: the directories and pages of a large file, past their checksums.
// An input is a list of patches to a sound file. Its checksums are mended from the pages up, and it
// is opened with room for few pages. What the patches have touched is read. Slower work is done for
// a share of the inputs, chosen by their hash so that their mutations are mostly quick again.
#include <errno.h>
#include <karst/karst.h>

#include "fuzzer.h"
#include "land/tile_work.h"
#include "save/page_file.h"
#include "world/world.h"

#define ROOM (128U << 10)
#define HEAD (3 * KS_SLOT_SPACING_LARGE)

static karst_context *context;
static uint8_t sound[ROOM], patched[ROOM],
    file[ROOM]; // The second before its checksums are mended.
static size_t sound_size, file_size;

// One file in memory, and no other can be made.

static int open_file(void *user, const char *path, void **handle, uint64_t *bytes) {
    (void)user, (void)path;
    *handle = file;
    *bytes = file_size;
    return 0;
}

static int update_file(void *user, const char *path, void **handle) {
    uint64_t bytes;
    return open_file(user, path, handle, &bytes);
}

static int create_file(void *user, const char *path, void **handle) {
    (void)user, (void)path, (void)handle;
    return EROFS;
}

static int read_file(void *user, void *handle, uint64_t offset, void *data, size_t bytes) {
    (void)user, (void)handle;
    fuzz_require(offset + bytes <= file_size);
    memcpy(data, file + offset, bytes);
    return 0;
}

static int write_file(void *user, void *handle, uint64_t offset, const void *data, size_t bytes) {
    (void)user, (void)handle;
    if (offset + bytes > ROOM) return ENOSPC;
    memcpy(file + offset, data, bytes);
    if (offset + bytes > file_size) file_size = offset + bytes;
    return 0;
}

static int do_nothing(void *user, void *handle) {
    (void)user, (void)handle;
    return 0;
}

static karst_result dig(karst_world *world, double x) {
    const karst_dig_def def = karst_dig_def_default(karst_ball((karst_point){x, 0, 9}, 0.4));
    return karst_world_dig(world, &def, NULL, NULL);
}

// Flat ground makes a small file, though it has tiles enough to get every derived channel. The
// paint is thinned out near the origin, so that the pages which are used there are small.
static void start(void) {
    karst_files files = karst_files_default();
    files.open = open_file, files.update = update_file, files.create = create_file;
    files.read = read_file, files.write = write_file;
    files.sync = files.close = do_nothing;
    context = fuzz_context(&files);
    karst_world *world = fuzz_flat_world(context, 144 * KS_TILE, 0.25);
    karst_snapshot *draft;
    fuzz_must(ks_world_begin(world, &draft, NULL));
    fuzz_require(ks_erase_keys(draft, KS_WEIGHTS, (ks_span){{1, 0, 0}, {63, 255, 63}}));
    fuzz_must(ks_world_commit(world, draft, KARST_OK, KS_COMMIT_LOAD, "Thin out", NULL));
    fuzz_must(karst_world_write_heights(world, (karst_rect){0, 0, 2, 1}, (uint16_t[]){33000, 32000},
                                        NULL));
    fuzz_must(karst_world_write_holes(world, (karst_rect){5, 5, 1, 1}, (uint8_t[]){1}, NULL));
    fuzz_must(dig(world, 9));

    void *data;
    fuzz_must(
        karst_snapshot_save_memory(karst_world_snapshot(world), NULL, &data, &sound_size, NULL));
    fuzz_require(sound_size <= ROOM / 2);
    memcpy(sound, data, sound_size);
    karst_context_free(context, data);
    karst_world_destroy(world);
    ks_file_root root;
    memcpy(&root, sound + KS_SLOT_SPACING_LARGE, sizeof root);
    fuzz_require(root.flags & KS_ROOT_DERIVED);
}

// Mends the checksum of the pack whose description lies at `at`, after those of all below it.
static void seal_pack(size_t at, int32_t depth, int32_t *budget) {
    ks_pack pack;
    memcpy(&pack, file + at, sizeof pack);
    if (--*budget < 0 || pack.offset > file_size || pack.stored_bytes > file_size - pack.offset)
        return;
    for (size_t i = 0;
         ks_is_directory(&pack) && depth < 8 && i < pack.stored_bytes / sizeof(ks_page_entry); i++)
        seal_pack(pack.offset + i * sizeof(ks_page_entry), depth + 1, budget);
    pack.checksum = ks_checksum(file + pack.offset, pack.stored_bytes);
    memcpy(file + at, &pack, sizeof pack);
}

static void seal(void) {
    ks_file_root root;
    memcpy(&root, file + KS_SLOT_SPACING_LARGE, sizeof root);
    int32_t budget = 1000;
    for (size_t i = 0; i < root.pack_count; i++)
        seal_pack(root.index_offset + i * sizeof(ks_pack), 0, &budget);
    root.index_checksum = ks_checksum(file + root.index_offset, root.pack_count * sizeof(ks_pack));
    root.flags |= KS_ROOT_IN_PLACE; // So that sizes need not add up to the file's.
    ks_root_seal(&root);
    memcpy(file + KS_SLOT_SPACING_LARGE, &root, sizeof root);
    memcpy(file + 2 * KS_SLOT_SPACING_LARGE, &root, sizeof root);
}

static bool is_patched(uint64_t offset, uint64_t bytes) {
    return offset > sound_size || bytes > sound_size - offset ||
           memcmp(patched + offset, sound + offset, bytes) != 0;
}

// Reads every directory, and each page whose bytes or whose entry have been patched.
static void read_patched(const ks_tree *stub, bool entry_is_patched) {
    const ks_page *page = ks_tree_page(stub);
    if (!page) return;
    const ks_pack pack = ks_entry_of_page(page).pack;
    if (!page->is_directory && !entry_is_patched && !is_patched(pack.offset, pack.stored_bytes))
        return;
    const ks_tree *children[64];
    const ks_scope scope = ks_scope_open(context);
    const int32_t count = ks_tree_children(stub, children);
    ks_scope_forgive(&scope);
    for (int32_t i = 0; page->is_directory && i < count; i++)
        read_patched(children[i], is_patched(pack.offset + (size_t)i * sizeof(ks_page_entry),
                                             sizeof(ks_page_entry)));
}

// The entry of a channel's top branch is written right after that branch.
static void read_channels(const karst_snapshot *snapshot) {
    for (int32_t i = 0; i < KS_CHANNEL_COUNT; i++) {
        const ks_page *top = ks_tree_page(snapshot->trees[i]);
        if (!top) continue;
        const ks_pack pack = ks_entry_of_page(top).pack;
        read_patched(snapshot->trees[i],
                     is_patched(pack.offset + pack.stored_bytes, sizeof(ks_page_entry)));
    }
}

static void use(karst_world *world) {
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(snapshot, &info);
    karst_snapshot_height(snapshot, 1, 1);
    float overview[4];
    karst_snapshot_read_overview(snapshot, 9, (karst_rect){0, 0, 2, 2}, 0, overview, NULL);
    karst_snapshot_read_overview(snapshot, 9, (karst_rect){0, 0, 2, 2}, KARST_GRASS, overview,
                                 NULL);
    karst_context_check_reads(context, NULL);
    dig(world, 10);
}

// What was saved is what opens.
static void save(karst_world *world, const karst_open_def *def) {
    karst_world *again;
    karst_world_set_data(world, "a", "b", 1, NULL);
    if (karst_world_save_in_place(world, NULL, NULL) != KARST_OK ||
        karst_world_open("w", def, &again, NULL) != KARST_OK)
        return;
    fuzz_require(karst_snapshot_hash(karst_world_snapshot(again)) ==
                 karst_snapshot_hash(karst_world_snapshot(world)));
    karst_world_destroy(again);
}

// With no cap, all directories are listed and then the pages are read as any packs are.
static bool stop_at_the_packs(void *user, const char *task, double done) {
    (void)user, (void)task, (void)done;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!context) start();
    const uint64_t lot = ks_checksum(data, size);
    memcpy(patched, sound, file_size = sound_size);
    for (uint16_t place; size >= 4; data += 4, size -= 4) {
        memcpy(&place, data + 1, sizeof place);
        uint8_t *byte = patched + HEAD + place % (file_size - HEAD);
        *byte = data[0] % 2 ? data[3] : (uint8_t)(*byte + data[3]);
    }
    memcpy(file, patched, file_size);
    seal();

    karst_open_def def = karst_open_def_default();
    def.context = context;
    def.max_bytes = FUZZ_MAX_BYTES / 4;
    def.memory_bytes = lot % 16 == 1 ? 0 : 1 << 20;
    if (!def.memory_bytes) def.progress.report = stop_at_the_packs;
    karst_world *world;
    if (karst_world_open("w", &def, &world, NULL) == KARST_OK) {
        read_channels(karst_world_snapshot(world));
        if (lot % 32 == 0) use(world);
        if (lot % 4 == 0) save(world, &def);
    }
    karst_world_destroy(world);
    karst_context_check_reads(context, NULL);
    return 0;
}
