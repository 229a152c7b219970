// diff.c: says in words how two worlds differ: thing by thing, and patch by patch.
#include "field/brick.h"
#include "foliage/plants.h"
#include "land/stack.h"
#include "merge/merge.h"
#include "merge/patches.h"
#include "water/levels.h"
#include "world/world.h"

typedef struct telling {
    const karst_snapshot *before, *after;
    karst_difference_fn *listener;
    void *user;
    size_t count; // Of what has been told.
    const ks_stored *stored;
    ks_diff_patches patches;
} telling;

static void tell(telling *t, karst_box box, ks_words what) {
    const karst_box placed = ks_box_on_land(t->after, box);
    t->listener(t->user,
                &(karst_difference){placed.min, placed.max, what.text, !ks_box_empty(box), 0});
    t->count++;
}

// Adds an item to a list that commas separate.
static void append(ks_words *list, ks_words item) {
    *list = ks_say("%.250s%s%.140s", list->text, list->text[0] ? ", " : "", item.text);
}

static const char *verb_for(bool before, bool after) {
    return !before ? "added" : !after ? "removed" : "changed";
}

// Things.

static ks_words changed_fields(const telling *t, ks_channel channel, int32_t id) {
    ks_words names = {""};
    ks_record_def defs[2], parts[2];
    if (!ks_record_def_read(t->before, channel, id, &defs[0]) ||
        !ks_record_def_read(t->after, channel, id, &defs[1]))
        return names;
    const karst_params params = ks_record_params(channel);
    for (karst_option each = {.size = sizeof each}; karst_params_next(params, &each);) {
        memset(parts, 0, sizeof parts);
        for (int32_t i = 0; i < 2; i++)
            karst_params_copy((karst_params){&each.param, 1}, &defs[i], &parts[i]);
        if (memcmp((uint8_t *)&parts[0], (uint8_t *)&parts[1], sizeof *parts) != 0)
            append(&names, ks_say("%s", each.param.name));
    }
    return names;
}

static bool tell_thing(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    telling *t = user;
    const ks_channel channel = t->stored->channel;
    const ks_policy *policy = ks_policy_of(channel);
    const bool one_of_many = policy->x || policy->keys == KS_KEYS_NAMES;
    const ks_words fields = changed_fields(t, channel, key.x);
    tell(t,
         ks_box_join(ks_record_box(t->before, channel, key.x),
                     ks_record_box(t->after, channel, key.x)),
         ks_say("%.290s %s%s%.90s", ks_say_block(channel, key, after ? after : before).text,
                one_of_many ? verb_for(before, after) : "changed", fields.text[0] ? ": " : "",
                fields.text));
    return true;
}

static void tell_layers(telling *t) {
    const ks_stack *stacks[] = {ks_stack_of(t->before), ks_stack_of(t->after)};
    const size_t count = t->count;
    for (int32_t id = 0; id < KARST_MAX_LAYERS; id++) {
        const int32_t was = ks_stack_position(stacks[0], id), is = ks_stack_position(stacks[1], id);
        const ks_layer *old = was < 0 ? NULL : &stacks[0]->layers[was];
        const ks_layer *now = is < 0 ? NULL : &stacks[1]->layers[is];
        if ((!old && !now) ||
            (old && now && memcmp((const uint8_t *)old, (const uint8_t *)now, sizeof *old) == 0))
            continue;
        tell(t, ks_box_none(),
             ks_say("%.300s %s", ks_say_named("layer", (now ? now : old)->name).text,
                    verb_for(old, now)));
    }
    if (t->count == count) tell(t, ks_box_none(), ks_say("the order of the layers changed"));
}

static bool tell_water_record(void *user, ks_key key, const ks_block *before,
                              const ks_block *after) {
    telling *t = user;
    karst_source_def def = {.size = sizeof def};
    if (key.y == KS_RECORD_SETTINGS) tell(t, ks_box_none(), ks_say("water settings changed"));
    if (key.y == KS_RECORD_SOURCE &&
        karst_snapshot_source(after ? t->after : t->before, key.x, &def))
        tell(t, (karst_box){def.at, def.at},
             ks_say("%s %d %s", def.kind == KARST_SOURCE_DRAIN ? "drain" : "spring", (int)key.x,
                    verb_for(before, after)));
    return true;
}

// Patches.

static void measure_heights(const telling *t, const ks_block *const blocks[2], double *amounts) {
    const ks_layout *layouts[] = {ks_layout_of(t->before), ks_layout_of(t->after)};
    uint16_t heights[2][KS_TILE_AREA];
    for (int32_t i = 0; i < 2; i++) {
        const ks_plane plane = ks_heights_plane(layouts[i]);
        ks_tile_unpack(&plane, blocks[i], heights[i]);
    }
    for (int32_t i = 0; i < KS_TILE_AREA; i++) {
        const double rise_m =
            ks_height_m(layouts[1], heights[1][i]) - ks_height_m(layouts[0], heights[0][i]);
        amounts[KS_MORE] = ks_fmax(amounts[KS_MORE], rise_m);
        amounts[KS_LESS] = ks_fmax(amounts[KS_LESS], -rise_m);
    }
}

static void measure_brick(const ks_block *const blocks[2], double *amounts) {
    ks_brick_planes was, is;
    ks_brick_unpack(blocks[0], &was);
    ks_brick_unpack(blocks[1], &is);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const int32_t rise =
            is.plane[KS_LO][i] - was.plane[KS_LO][i] + is.plane[KS_HI][i] - was.plane[KS_HI][i];
        if (rise)
            amounts[rise > 0 ? KS_MORE : KS_LESS]++;
        else if (is.plane[KS_MATERIAL][i] != was.plane[KS_MATERIAL][i])
            amounts[KS_OTHERWISE]++;
    }
}

static void measure_plants(const ks_block *const blocks[2], double *amounts) {
    const ks_plant *plants = ks_block_data(blocks[1]);
    for (size_t i = 0; i < ks_plant_count(blocks[1]); i++) {
        const ks_plant *old = ks_plant_find(blocks[0], plants[i].id);
        if (!old)
            amounts[KS_MORE]++;
        else if (memcmp((const uint8_t *)old, (const uint8_t *)&plants[i], sizeof *old) != 0)
            amounts[KS_OTHERWISE]++;
    }
    amounts[KS_LESS] =
        (double)ks_plant_count(blocks[0]) + amounts[KS_MORE] - (double)ks_plant_count(blocks[1]);
}

// Work in a layer is told as what it shows, unless it shows nothing, as in a hidden one.
static bool shows_otherwise(const telling *t, ks_key key) {
    const bool heights = t->stored->channel == KS_LAYER_HEIGHTS;
    const ks_channel shown = heights ? KS_HEIGHTS : KS_WEIGHTS;
    const ks_key tile = {key.x, heights ? 0 : key.y & 255, key.z};
    return key.y < (heights ? 1 : 256) ||
           !ks_block_equal(ks_get(t->before, shown, tile), ks_get(t->after, shown, tile));
}

static bool is_of_layers(ks_channel channel) {
    return channel == KS_LAYER_HEIGHTS || channel == KS_LAYER_WEIGHTS;
}

static bool add_block(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    telling *t = user;
    const ks_channel channel = t->stored->channel;
    if (is_of_layers(channel) && shows_otherwise(t, key)) return true;
    ks_diff_patch patch = {{key.x, channel == KS_BRICKS ? key.y : 0, key.z},
                           t->stored->extent ? t->stored->extent(t->after, key, before, after)
                                             : karst_box_all(),
                           {0.0}};
    const ks_block *const blocks[] = {before, after};
    if (channel == KS_HEIGHTS) measure_heights(t, blocks, patch.amounts);
    if (channel == KS_BRICKS) measure_brick(blocks, patch.amounts);
    if (channel == KS_PLANTS) measure_plants(blocks, patch.amounts);
    return ks_diff_patches_add(&t->patches, patch);
}

static bool add_water(void *user, ks_key tile) {
    telling *t = user;
    const ks_water_grid grid = ks_water_grid_of(t->after);
    const ks_span columns = {{tile.x * KS_WATER_EDGE, 0, tile.z * KS_WATER_EDGE},
                             {(tile.x + 1) * KS_WATER_EDGE, 0, (tile.z + 1) * KS_WATER_EDGE}};
    ks_diff_patch patch = {tile, ks_samples_box(columns, grid.column_m), {0.0}};
    patch.box.min.y = karst_box_all().min.y;
    patch.box.max.y = karst_box_all().max.y;
    if (karst_snapshot_water_volume(t->after, patch.box) ==
        karst_snapshot_water_volume(t->before, patch.box))
        return true;
    return ks_diff_patches_add(&t->patches, patch);
}

static ks_words describe_water(const telling *t, karst_box box) {
    const ks_words was = ks_say("%.6g", karst_snapshot_water_volume(t->before, box));
    const ks_words is = ks_say("%.6g", karst_snapshot_water_volume(t->after, box));
    if (strcmp(was.text, is.text) == 0) return ks_say("water moved");
    return ks_say("water changed from %s to %s m^3", was.text, is.text);
}

static ks_words describe(const telling *t, const ks_diff_patch *patch) {
    static const char *const ground[] = {"filled", "dug", "repainted"};
    static const char *const heights[] = {"raised", "lowered", ""};
    static const char *const plants[] = {"added", "removed", "moved"};
    const ks_channel channel = t->stored->channel;
    if (channel == KS_WATER) return describe_water(t, patch->box);
    ks_words how = {""};
    for (int32_t i = 0; i < KS_AMOUNTS; i++) {
        const double amount = patch->amounts[i];
        if (amount <= 0.0) continue;
        append(&how, channel == KS_BRICKS ? ks_say("%s", ground[i])
                     : channel == KS_HEIGHTS
                         ? ks_say(amount < 100.0 ? "%s by up to %.3g m" : "%s by up to %.0f m",
                                  heights[i], amount)
                         : ks_say("%.0f %s", amount, plants[i]));
    }
    const char *what = is_of_layers(channel) ? t->stored->name : ks_policy_of(channel)->what;
    if (!how.text[0]) return ks_say("%s changed", what);
    return ks_say("%s %.300s", channel == KS_PLANTS ? "plants:" : "ground", how.text);
}

static bool tell_patches(telling *t) {
    const ks_channel channel = t->stored->channel;
    t->patches = (ks_diff_patches){.context = t->after->context, .greatest = channel == KS_HEIGHTS};
    bool ok = channel == KS_WATER
                  ? ks_water_levels_changes(t->before, t->after, add_water, t)
                  : ks_tree_diff(t->before->trees[channel], t->after->trees[channel], add_block, t);
    ok = ok && ks_diff_patches_join(&t->patches);
    for (size_t i = 0; ok && i < t->patches.list.count; i++) {
        const ks_diff_patch *patch = &t->patches.list.items[i];
        if (!ks_box_empty(patch->box)) tell(t, patch->box, describe(t, patch));
    }
    ks_diff_patches_free(&t->patches);
    return ok;
}

static bool tell_channel(telling *t) {
    const ks_channel channel = t->stored->channel;
    const ks_policy *policy = ks_policy_of(channel);
    const ks_tree *before = t->before->trees[channel], *after = t->after->trees[channel];
    if (channel == KS_WATER_SETTINGS) return ks_tree_diff(before, after, tell_water_record, t);
    if (channel == KS_WATER || is_of_layers(channel)) return tell_patches(t);
    if (!policy->what || !ks_channel_differs(t->before, t->after, channel)) return true;
    if (channel == KS_LAYERS) {
        tell_layers(t);
        return true;
    }
    const bool placed = policy->keys == KS_KEYS_TILES || policy->keys == KS_KEYS_BRICKS ||
                        policy->keys == KS_KEYS_PLANTS;
    return placed ? tell_patches(t) : ks_tree_diff(before, after, tell_thing, t);
}

static karst_result check_reads(const telling *t, karst_result result, karst_error *error) {
    return ks_reads_check(t->before->context, ks_reads_check(t->after->context, result, error),
                          error);
}

karst_result karst_snapshot_diff(const karst_snapshot *before, const karst_snapshot *after,
                                 karst_difference_fn *differences, void *user, karst_error *error) {
    if (!before || !differences)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is NULL", before ? "differences" : "before");
    telling t = {before, after, differences, .user = user};
    ks_stored_cursor cursor = {ks_world_modules, 0};
    while ((t.stored = ks_stored_next(&cursor)))
        if (ks_channel_role(t.stored->channel) == KS_ROLE_CONTENT && !tell_channel(&t))
            return check_reads(&t, KS_NO_MEMORY(error), error);

    // Worlds that differ only in what users never see are still not called equal.
    cursor = (ks_stored_cursor){ks_world_modules, 0};
    while (!t.count && (t.stored = ks_stored_next(&cursor)))
        if (ks_channel_role(t.stored->channel) == KS_ROLE_CONTENT &&
            ks_channel_differs(before, after, t.stored->channel))
            tell(&t, ks_box_none(), ks_say("hidden state changed: %s", t.stored->name));
    return check_reads(&t, KARST_OK, error);
}
