// commands.c: the table of commands, and what each does with its parsed line.
#include <karst/save.h>
#include <stdio.h>
#include <string.h>

#include "backup.h"
#include "command.h"
#include "info.h"
#include "lua/interpreter.h"
#include "merging.h"
#include "op_export.h"
#include "op_import.h"
#include "op_new.h"
#include "op_render.h"
#include "system.h"
#include "terminal.h"

// Takes the world, which is NULL if making it failed with `result`.
static karst_result save_made(const invocation *call, karst_world *world, karst_result result,
                              karst_error *error) {
    if (result != KARST_OK) return result;
    karst_save_def def = karst_save_def_default();
    def.progress = call->progress;
    result = backup_replaced(karst_world_snapshot(world), call->output, error);
    if (result == KARST_OK)
        result = karst_snapshot_save(karst_world_snapshot(world), call->output, &def, error);
    karst_world_info info = {.size = sizeof info};
    karst_snapshot_info(karst_world_snapshot(world), &info);
    karst_world_destroy(world);
    if (result == KARST_OK)
        printf("%s: %d x %d vertices, %.6g x %.6g m, ground from %.1f to %.1f m\n", call->output,
               (int)info.vertices.width, (int)info.vertices.height,
               info.bounds.max.x - info.bounds.min.x, info.bounds.max.z - info.bounds.min.z,
               info.bounds.min.y, info.bounds.max.y);
    return result;
}

// Someone who hopes to convert a file must not get a world under an image's name, or over one.
static bool names_a_world(invocation *call) {
    if (!karst_path_is_heightmap(call->output) && !karst_path_is_mesh(call->output)) return true;
    command_misused(call, "this writes a world, so give -o a name like W.karst; karst export "
                          "makes images and meshes of that");
    return false;
}

static karst_result run_new(invocation *call, karst_error *error) {
    new_request request = new_request_default();
    if (!command_parse(call, new_options, &request) || !names_a_world(call)) return KARST_OK;
    request.def.memory_bytes = call->memory_bytes;
    request.def.scratch_path = call->output;
    karst_world *world = NULL;
    const karst_result result = new_world(call->context, &request, call->progress, &world, error);
    return save_made(call, world, result, error);
}

static karst_result run_import(invocation *call, karst_error *error) {
    import_request request = import_request_default(NULL, terminal_progress());
    if (!command_parse(call, import_options, &request) || !names_a_world(call)) return KARST_OK;
    if (import_check(&request, error) != KARST_OK) return command_misused(call, error->message);
    request.read.context = call->context;
    request.read.memory_bytes = call->memory_bytes;
    request.read.scratch_path = call->output;
    karst_world *world;
    const karst_result result =
        import_world(call->operands, call->operand_count, &request, &world, error);
    return save_made(call, world, result, error);
}

static karst_result run_script(invocation *call, karst_error *error) {
    if (!command_parse(call, NULL, NULL)) return KARST_OK;
    const size_t first = call->code ? 0 : 1;
    const script_def def = {
        call->context,      call->progress,         call->code ? NULL : call->operands[0],
        call->code,         call->operands + first, call->operand_count - first,
        &call->memory_bytes};
    return script_run(&def, error);
}

static karst_result run_export(invocation *call, karst_error *error) {
    export_request request = export_request_default(terminal_progress());
    if (!command_parse(call, export_options, &request)) return KARST_OK;
    if (export_check(call->output, &request, error) != KARST_OK)
        return command_misused(call, error->message);
    const karst_open_def def = command_opening(call);
    karst_world *world;
    karst_export_report report = {0};
    karst_result result = karst_world_open(call->operands[0], &def, &world, error);
    if (result == KARST_OK)
        result = export_world(karst_world_snapshot(world), call->output, &request, &report, error);
    karst_world_destroy(world);
    terminal_clear();
    if (result == KARST_OK && export_reports(call->output, &request))
        printf("%s: %llu triangles, %llu bytes in %llu file%s\n", call->output,
               (unsigned long long)report.triangles, (unsigned long long)report.bytes,
               (unsigned long long)report.files, report.files == 1 ? "" : "s");
    if (result == KARST_OK && request.engine >= 0)
        printf("steps.txt there says how to import it\n");
    return result;
}

static karst_result run_render(invocation *call, karst_error *error) {
    render_request request = render_request_default(terminal_progress());
    if (!command_parse(call, render_options, &request)) return KARST_OK;
    if (render_check(call->output, error) != KARST_OK) return command_misused(call, error->message);
    const char *path = call->operands[0];
    const karst_open_def def = command_opening(call);
    karst_world *world;
    karst_result result = karst_world_open(path, &def, &world, error);
    if (result == KARST_OK)
        result = render_world(karst_world_snapshot(world), call->output, &request, error);
    karst_world_destroy(world);
    return result;
}

static karst_result run_check(invocation *call, karst_error *error) {
    if (!command_parse(call, NULL, NULL)) return KARST_OK;
    const karst_open_def def = command_opening(call);
    for (size_t i = 0; i < call->operand_count; i++) {
        if (karst_file_check(call->operands[i], &def, error) == KARST_OK) {
            printf("%s: ok\n", call->operands[i]);
        } else {
            terminal_error(error->message);
            call->status = EXIT_FAILED;
        }
    }
    return KARST_OK;
}

static karst_result run_edit(invocation *call, karst_error *error) {
    if (!command_parse(call, NULL, NULL)) return KARST_OK;
    char threads[32], memory[32];
    snprintf(threads, sizeof threads, "--threads=%d", (int)karst_context_threads(call->context));
    snprintf(memory, sizeof memory, "--memory=%d", (int)call->memory_mib);
    const char *arguments[5] = {NULL}, **next = arguments + 1;
    if (call->threads) *next++ = threads;
    if (call->memory_mib) *next++ = memory;
    *next = call->operands[0];
    return system_become(call->program, "karst-editor", arguments, error);
}

const command commands[] = {
    {"new", "-o W.karst [OPTION...]", "make a world from a preset", NULL, 0, 0, .writes = true,
     .run = run_new},
    {"import", "FILE... -o W.karst [OPTION...]", "make a world from a heightmap or a set of tiles",
     "a heightmap", 1, SIZE_MAX, .writes = true, .run = run_import},
    {"info", "FILE... [OPTION...]",
     "describe a heightmap, a set of tiles, a world or a change file", "a file", 1, SIZE_MAX,
     .run = run_info},
    {"run", "SCRIPT.lua [ARG...]   or   karst run -e CODE [ARG...]", "run a Lua script",
     "a script, or give -e CODE", 1, SIZE_MAX, .has_code = true, .run = run_script},
    {"export", "W.karst -o OUT.EXT [OPTION...]   or   karst export W.karst -o FOLDER --for ENGINE",
     "write a mesh (.glb, .obj, .stl), image (.png, .r16, .raw, .tif, .exr), plants (.csv) or an "
     "engine's folder",
     "a world", 1, 1, .writes = true, .run = run_export},
    {"render", "W.karst -o OUT.png [OPTION...]", "draw a picture, with no display needed",
     "a world", 1, 1, .writes = true, .run = run_render},
    {"check", "W.karst...", "verify world files and change files, and name what is damaged",
     "a world", 1, SIZE_MAX, .run = run_check},
    {"diff", "OLD.karst NEW.karst", "say what has changed between two worlds, and where",
     "two worlds", 1, 9, .run = run_diff},
    {"merge", "BASE OURS THEIRS -o OUT.karst [OPTION...]",
     "combine what two people have done to one world; exit 1 for conflicts",
     "three worlds: the base, ours and theirs", 3, 3, .writes = true, .in_place = 2,
     .run = run_merge},
    {"edit", "[FILE]", "open the editor", NULL, 0, 1, .run = run_edit},
    {0},
};
