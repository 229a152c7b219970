// op_new.c: the options of a new world.
#include "op_new.h"

#define AT(field) offsetof(new_request, field)

const char *const preset_names[] = {"flat", "hills", "caves", NULL};
static const char *const section_sizes[] = {"7", "15", "31", "63", "127", "255", NULL};
static const char *const section_counts[] = {"1", "2", NULL};

static const option items[] = {
    {"preset", OPTION_CHOICE, AT(preset), .help = "the ground to start from (default flat)",
     .choices = preset_names},
    {"size", OPTION_WHOLES, AT(size), "N|WxH", "vertices along x and z", .min = 2,
     .max = KARST_MAX_VERTICES, .count = 2, .separator = 'x', .square = true},
    {"spacing", OPTION_NUMBERS, AT(spacing), "M|X,Z", "metres between vertices", .min = 1e-3,
     .max = 1e6, .count = 2, .separator = ',', .square = true},
    {"range", OPTION_NUMBERS, AT(range), "LOW:HIGH", "metres of the heights 0 and 65535",
     .min = -1e7, .max = 1e7, .count = 2, .separator = ':', .rising = true},
    {"seed", OPTION_SEED, AT(seed), "N", .help = "picks one of the preset's worlds (default 1)"},
    {"origin", OPTION_NUMBERS, AT(origin), "X,Z", "where the first vertex lies (default 0,0)",
     .min = -1e9, .max = 1e9, .count = 2, .separator = ','},
    {"cell", OPTION_NUMBERS, AT(cell), "M", "metres between the finest samples (default 0.25)",
     .min = 1.0 / 64, .max = 64},
    {"section_quads", OPTION_CHOICE, AT(section), .help = "along a section's side (default 63)",
     .choices = section_sizes},
    {"sections", OPTION_CHOICE, AT(sections), .help = "along a component's side (default 1)",
     .choices = section_counts},
    {"no_filter", OPTION_SWITCH, AT(no_filter), .help = "mesh the samples without smoothing them"},
};

const option_table new_options[] = {{items, COUNT(items), 0, 0}, {0}};

new_request new_request_default(void) {
    return (new_request){.preset = KARST_PRESET_FLAT, .seed = 1, .section = -1, .sections = -1};
}

static karst_result generate(karst_world *world, const new_request *request,
                             karst_progress progress, karst_error *error) {
    const karst_snapshot *start = karst_world_snapshot(world);
    karst_generate_def def = karst_generate_def_default();
    def.progress = progress;
    karst_recipe *recipe;
    karst_result result =
        karst_recipe_create(karst_snapshot_context(start), request->seed, &recipe, error);
    if (result == KARST_OK) result = karst_recipe_add_preset(recipe, request->preset, start, error);
    if (result == KARST_OK) result = karst_world_generate(world, recipe, &def, error);
    karst_recipe_destroy(recipe);
    karst_world_clear_history(world);
    return result;
}

karst_result new_world(karst_context *context, const new_request *request, karst_progress progress,
                       karst_world **world, karst_error *error) {
    karst_world_def def = karst_world_def_default();
    karst_preset_suggest(request->preset, &def);
    def.context = context;
    def.origin_x_m = request->origin[0];
    def.origin_z_m = request->origin[1];
    def.filter = !request->no_filter;
    if (request->size[0]) {
        def.width = request->size[0];
        def.height = request->size[1];
    }
    if (request->spacing[0] > 0) {
        def.spacing_x_m = request->spacing[0];
        def.spacing_z_m = request->spacing[1];
    }
    if (request->range[0] < request->range[1]) {
        def.low_m = request->range[0];
        def.high_m = request->range[1];
    }
    if (request->cell > 0) def.cell_m = request->cell;
    if (request->section >= 0) def.section_quads = (8 << request->section) - 1;
    if (request->sections >= 0) def.sections = request->sections + 1;
    karst_result result = karst_world_create(&def, world, error);
    if (result == KARST_OK) result = generate(*world, request, progress, error);
    if (result == KARST_OK) return KARST_OK;
    karst_world_destroy(*world);
    *world = NULL;
    return result;
}
