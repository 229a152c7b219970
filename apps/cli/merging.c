// merging.c: opens the worlds of a merge or a diff, and prints its places.
#include "merging.h"

#include <karst/export.h>
#include <karst/heightmap.h>
#include <karst/merge.h>
#include <karst/save.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backup.h"
#include "system.h"
#include "terminal.h"

// As with diff3: 1 means that the result has conflicts, so a failure must be told from that.
enum { EXIT_CONFLICTS = 1, EXIT_TROUBLE = 2 };

static const char *const sides[] = {"ours", "theirs", NULL};

static karst_result open_worlds(const invocation *call, const char *const *paths, size_t count,
                                karst_world **worlds, karst_error *error) {
    karst_open_def def = command_opening(call);
    def.history = false;
    karst_result result = KARST_OK;
    for (size_t i = 0; result == KARST_OK && i < count; i++)
        result = karst_world_open(paths[i], &def, &worlds[i], error);
    terminal_clear();
    return result;
}

// A box that reaches down to the world's floor stands for any height.
static void print_place(const karst_world *world, karst_point min, karst_point max) {
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(karst_world_snapshot(world), &info);
    printf(" at x %.1f to %.1f", min.x, max.x);
    if (min.y > info.floor_m) printf(", y %.1f to %.1f", min.y, max.y);
    printf(", z %.1f to %.1f", min.z, max.z);
}

// Merging.

typedef struct merge_request {
    int32_t prefer;
    option_list except;
    karst_bool force;
} merge_request;

static const option merge_items[] = {
    {"prefer", OPTION_CHOICE, offsetof(merge_request, prefer),
     .help = "whose work stays in a conflict (default ours)", .choices = sides},
    {"except", OPTION_LIST, offsetof(merge_request, except), "N",
     .help = "settle the conflict of this number for the other side; may be repeated"},
    {"force", OPTION_SWITCH, offsetof(merge_request, force),
     .help = "merge even a side that looks like another map"},
};

static const option_table merge_options[] = {{OPTION_ITEMS(merge_items)}, {0}};

typedef struct listing {
    const karst_world *world;
    int32_t count;
} listing;

static void print_conflict(void *user, const karst_conflict *conflict) {
    listing *list = user;
    printf("conflict %d: %s", (int)++list->count, conflict->what);
    if (conflict->placed) print_place(list->world, conflict->min, conflict->max);
    printf("; kept %s\n", sides[conflict->side]);
}

static bool read_exceptions(const option_list *list, int32_t *numbers) {
    for (size_t i = 0; i < list->count; i++) {
        char *end;
        const long long number = strtoll(list->items[i], &end, 10);
        if (*end || number < 1 || number > INT32_MAX) return false;
        numbers[i] = (int32_t)number - 1;
    }
    return true;
}

static karst_result merge_files(const invocation *call, const karst_merge_def *def,
                                karst_world *worlds[3], size_t *conflicts, karst_error *error) {
    karst_result result = open_worlds(call, call->operands, 3, worlds, error);
    if (result == KARST_OK)
        result = karst_world_merge(worlds[1], karst_world_snapshot(worlds[0]),
                                   karst_world_snapshot(worlds[2]), def, print_conflict,
                                   &(listing){worlds[1], 0}, conflicts, error);
    if (result == KARST_OK && !system_same_file(call->operands[1], call->output))
        result = backup_replaced(karst_world_snapshot(worlds[1]), call->output, error);
    if (result != KARST_OK) return result;
    karst_save_def save = karst_save_def_default();
    save.progress = call->progress;
    return karst_world_save(worlds[1], call->output, &save, false, error);
}

karst_result run_merge(invocation *call, karst_error *error) {
    merge_request request = {.prefer = KARST_SIDE_OURS};
    int32_t exceptions[COUNT(request.except.items)];
    if (!command_parse(call, merge_options, &request)) return KARST_OK;
    if (!read_exceptions(&request.except, exceptions))
        return command_misused(call, "--except takes the number of a conflict, from 1");
    if (karst_path_is_heightmap(call->output) || karst_path_is_mesh(call->output))
        return command_misused(call, "this writes a world, so give -o a name like W.karst");
    karst_merge_def def = karst_merge_def_default();
    def.prefer = (karst_side)request.prefer;
    def.force = request.force;
    def.exceptions = exceptions;
    def.exception_count = request.except.count;

    karst_world *worlds[3] = {NULL};
    size_t conflicts = 0;
    const karst_result result = merge_files(call, &def, worlds, &conflicts, error);
    for (size_t i = 0; i < COUNT(worlds); i++) karst_world_destroy(worlds[i]);
    terminal_clear();
    if (result != KARST_OK) terminal_error(error->message);
    call->status = result != KARST_OK ? EXIT_TROUBLE : conflicts ? EXIT_CONFLICTS : EXIT_SUCCESS;
    return result;
}

// Diffing.

static void print_difference(void *user, const karst_difference *difference) {
    printf("%s", difference->what);
    if (difference->placed) print_place(user, difference->min, difference->max);
    printf("\n");
}

// Git gives the path, then the file, hash and mode of the old and of the new; for a rename, two
// more. A side that does not exist has the mode ".". For a file with conflicts it gives only the
// path.
karst_result run_diff(invocation *call, karst_error *error) {
    if (!command_parse(call, NULL, NULL)) return KARST_OK;
    const char *const *words = call->operands;
    if (call->operand_count == 1 && getenv("GIT_DIFF_PATH_COUNTER")) {
        printf("diff --karst %s\nworld unmerged\n", words[0]);
        return KARST_OK;
    }
    const bool by_git = call->operand_count == 7 || call->operand_count == 9;
    if (!by_git && call->operand_count != 2) return command_misused(call, "name two worlds");
    if (by_git) {
        const bool added = strcmp(words[3], ".") == 0, removed = strcmp(words[6], ".") == 0;
        printf("diff --karst %s\n", words[0]);
        if (added || removed) {
            printf("world %s\n", added ? "added" : "removed");
            return KARST_OK;
        }
    }
    const char *const paths[] = {words[by_git ? 1 : 0], words[by_git ? 4 : 1]};
    karst_world *worlds[2] = {NULL};
    karst_result result = open_worlds(call, paths, 2, worlds, error);
    if (result == KARST_OK)
        result =
            karst_snapshot_diff(karst_world_snapshot(worlds[0]), karst_world_snapshot(worlds[1]),
                                print_difference, worlds[1], error);
    for (size_t i = 0; i < COUNT(worlds); i++) karst_world_destroy(worlds[i]);
    return result;
}
