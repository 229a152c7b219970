// dab_target.c: reads what a tool changes, and stores a patch's changes on the active layer.
#include <string.h>

#include "land/rule_paint.h"
#include "tools/landscape/dab.h"

void ks_dab_read(const ks_dab_patch *patch, karst_rect rect, uint16_t *values) {
    const ks_dab *dab = patch->dab;
    if (dab->tool->target == KS_TARGET_HEIGHTS) {
        ks_ground_read(patch->snapshot, rect, values);
        return;
    }
    // Bytes are read into the same array and widened from the back.
    uint8_t *bytes = (uint8_t *)values;
    const ks_plane mask = ks_mask_plane(dab->layout);
    if (dab->tool->target == KS_TARGET_MASK)
        ks_plane_read(patch->snapshot, &mask, rect, bytes);
    else
        ks_paint_tile_read(patch->snapshot, dab->layer->id, dab->def->material, rect, bytes);
    for (size_t i = ks_rect_area(rect); i-- > 0;) values[i] = bytes[i];
}

void ks_dab_read_start(const ks_dab_patch *patch, uint16_t *values) {
    ks_dab_patch start = *patch;
    start.snapshot = patch->dab->start;
    ks_dab_read(&start, patch->rect, values);
}

// Names the fractions of what the dab's tool changes.
static ks_key target_key(const ks_dab *dab, ks_key tile) {
    switch (dab->tool->target) {
    case KS_TARGET_MASK: return ks_fractions_key(tile, 0, KS_FRACTIONS_OF_MASK);
    case KS_TARGET_PAINT: return ks_fractions_key(tile, dab->layer->id, dab->def->material);
    default: return ks_fractions_key(tile, dab->layer->id, KS_FRACTIONS_OF_HEIGHTS);
    }
}

static ks_key mixing_key(const ks_dab *dab, ks_key tile) {
    return ks_fractions_key(tile, dab->layer->id, KS_FRACTIONS_OF_MIXING);
}

bool ks_dab_add_fractions(const ks_dab *dab, ks_key tile) {
    const karst_tool tool = dab->def->tool;
    const bool mixes = dab->def->paint && (tool == KARST_TOOL_ERASE || tool == KARST_TOOL_PASTE);
    return ks_fractions_add(dab->fractions, dab->start, target_key(dab, tile)) &&
           (!mixes || ks_fractions_add(dab->fractions, dab->start, mixing_key(dab, tile)));
}

// From the patch's first vertex on, or NULL.
static float *fractions_at(const ks_dab_patch *patch, ks_key key) {
    float *tile = patch->dab->fractions ? ks_fractions_find(patch->dab->fractions, key) : NULL;
    return tile ? tile + ks_dab_index(patch, 0, 0) : NULL;
}

static float *fractions_of(const ks_dab_patch *patch) {
    return fractions_at(patch, target_key(patch->dab, patch->tile));
}

// Takes a new block of heights. Nothing beyond the rim weighs anything, which leaves only a level
// tile to be packed.
static bool write_bare_heights(const ks_dab_patch *patch, ks_block *block) {
    uint16_t *heights = ks_block_bytes(block);
    // If each height equals the next, all are equal.
    const bool level = memcmp(heights, heights + 1, block->size - sizeof *heights) == 0;
    if (!level) return ks_writes_block(patch->writes, KS_HEIGHTS, patch->tile, block);
    const ks_plane plane = ks_heights_plane(patch->dab->layout);
    const bool ok = ks_writes_tile(patch->writes, &plane, patch->tile, heights);
    ks_block_release(patch->snapshot->context, block);
    return ok;
}

static bool is_bare(const ks_dab_patch *patch) {
    return !patch->dab->layer->id && !ks_heights_covered(patch->snapshot, patch->tile);
}

// A common path, so the tile is changed in its new block.
static bool change_bare_heights(const ks_dab_patch *patch, float gain) {
    karst_context *context = patch->snapshot->context;
    const ks_plane plane = ks_heights_plane(patch->dab->layout);
    ks_block *block = ks_block_new(context, KARST_OWNER_TILES, KS_TILE_AREA * sizeof(uint16_t));
    if (!block) return false;
    uint16_t *heights = ks_block_bytes(block);
    ks_tile_unpack(&plane, ks_get(patch->snapshot, KS_HEIGHTS, patch->tile), heights);
    patch->writes->clamped += KS_KERNEL_WITH_AVX512(context->simd, ks_move_heights)(
        patch->values, gain, patch->rect.width, patch->rect.height, fractions_of(patch),
        heights + ks_dab_index(patch, 0, 0));
    return write_bare_heights(patch, block);
}

bool ks_dab_can_press(const ks_dab_patch *patch, float gain) {
    if (fabsf(gain) > KS_MAX_PRESS || !ks_dab_is_circle(patch->dab, patch->snapshot) ||
        !is_bare(patch))
        return false;
    const ks_block *old = ks_get(patch->snapshot, KS_HEIGHTS, patch->tile);
    return old && old->size == KS_TILE_AREA * sizeof(uint16_t);
}

bool ks_dab_press(const ks_dab_patch *patch, float gain) {
    const ks_dab *dab = patch->dab;
    karst_context *context = patch->snapshot->context;
    // A page that could not be read has failed the edit already.
    const ks_block *old = ks_get(patch->snapshot, KS_HEIGHTS, patch->tile);
    ks_block *block = old ? ks_block_new(context, KARST_OWNER_TILES, old->size) : NULL;
    if (!block) return false;
    const karst_rect whole = ks_tile_rect(patch->tile), part = ks_rect_meet(patch->rect, dab->rect);
    const ks_press press = {ks_dab_circle(dab, dab->at, whole),
                            {part.x - whole.x, part.z - whole.z, part.width, part.height},
                            gain};
    float *fractions =
        dab->fractions ? ks_fractions_find(dab->fractions, target_key(dab, patch->tile)) : NULL;
    patch->writes->clamped += KS_KERNEL_WITH_NEON(context->simd, ks_press_tile)(
        &press, ks_block_data(old), fractions, ks_block_bytes(block));
    return write_bare_heights(patch, block);
}

// At full strength a layer's steps are the ground's, so the kernel for bare heights serves.
static bool change_whole_layer(const ks_dab_patch *patch, float gain) {
    const int32_t id = patch->dab->layer->id, first = ks_dab_index(patch, 0, 0);
    // Only the patch's rows of the tile are looked at.
    const int32_t from = first - first % KS_TILE, to = from + patch->rect.height * KS_TILE;
    int32_t sum[KS_TILE_AREA], own[KS_TILE_AREA];
    uint16_t was[KS_TILE_AREA], is[KS_TILE_AREA];
    ks_layers_sum(patch->snapshot, patch->tile, sum);
    ks_layer_load(patch->snapshot, id, patch->tile, own);
    for (int32_t i = from; i < to; i++) was[i] = is[i] = (uint16_t)ks_clamp(sum[i], 0, 65535);
    patch->writes->clamped +=
        KS_KERNEL_WITH_AVX512(patch->snapshot->context->simd,
                              ks_move_heights)(patch->values, gain, patch->rect.width,
                                               patch->rect.height, fractions_of(patch), is + first);

    // Where the ground moved, the layer also makes up for what the range had cut off the sum.
    for (int32_t i = from; i < to; i++) own[i] += is[i] != was[i] ? is[i] - sum[i] : 0;
    return ks_heights_emit(patch->snapshot, patch->tile, id, own, patch->writes);
}

// The layer moves by as much as makes the ground that shows move by the change.
static bool change_scaled_layer(const ks_dab_patch *patch, float gain) {
    const ks_layer *layer = patch->dab->layer;
    const float per_step = (float)(1.0 / layer->strength);
    int32_t sum[KS_TILE_AREA], own[KS_TILE_AREA];
    ks_layers_sum(patch->snapshot, patch->tile, sum);
    ks_layer_load(patch->snapshot, layer->id, patch->tile, own);
    float *fractions = fractions_of(patch);
    bool any = false;
    for (int32_t z = 0; z < patch->rect.height; z++) {
        for (int32_t x = 0; x < patch->rect.width; x++) {
            const float wanted = patch->values[z * patch->rect.width + x] * gain;
            if (wanted == 0.0F) continue;
            const int32_t at = ks_dab_index(patch, x, z), shown = ks_clamp(sum[at], 0, 65535);
            const float change = ks_clampf(wanted, (float)-shown, (float)(65535 - shown));
            patch->writes->clamped += fabsf(change - wanted) > 0.5F;
            if (change == 0.0F) continue;
            own[at] += ks_take_steps((change + (float)(shown - sum[at])) * per_step,
                                     fractions ? fractions + z * KS_TILE + x : NULL);
            any = true;
        }
    }
    return !any || ks_heights_emit(patch->snapshot, patch->tile, layer->id, own, patch->writes);
}

bool ks_dab_change_bytes(const ks_dab_patch *patch, float gain, uint8_t *bytes) {
    float *fractions = fractions_of(patch);
    bool any = false;
    for (int32_t z = 0; z < patch->rect.height; z++) {
        uint8_t *row = bytes + ks_dab_index(patch, 0, z);
        for (int32_t x = 0; x < patch->rect.width; x++) {
            const float change = patch->values[z * patch->rect.width + x] * gain;
            if (row[x] == (change > 0.0F ? 255 : 0)) continue; // It has nowhere to go.
            const int32_t by =
                ks_take_steps(change, fractions ? fractions + z * KS_TILE + x : NULL);
            const uint8_t value = (uint8_t)ks_clamp(row[x] + by, 0, 255);
            any |= value != row[x];
            row[x] = value;
        }
    }
    return any;
}

// The steps that a dab laid on each vertex. Where the base was full already they count too, since
// they cover the paint of rules. True if there are any.
static bool find_pressed(const ks_dab_patch *patch, float gain, const uint8_t *was,
                         const uint8_t *is, int16_t *pressed) {
    bool any = false;
    memset(pressed, 0, KS_TILE_AREA * sizeof *pressed);
    for (int32_t z = 0, i = 0; z < patch->rect.height; z++) {
        for (int32_t x = 0; x < patch->rect.width; x++, i++) {
            const int32_t at = ks_dab_index(patch, x, z);
            const int32_t wanted = ks_min(255, ks_round(patch->values[i] * gain));
            const int32_t gained = is[at] - was[at];
            pressed[at] = (int16_t)(is[at] == 255 ? ks_max(gained, wanted) : gained);
            any |= pressed[at] != 0;
        }
    }
    return any;
}

static bool change_paint(const ks_dab_patch *patch, float gain) {
    const int32_t id = patch->dab->layer->id, material = patch->dab->def->material;
    uint8_t was[KS_TILE_AREA], values[KS_TILE_AREA];
    int16_t pressed[KS_TILE_AREA];
    ks_paint_tile_read(patch->snapshot, id, material, ks_tile_rect(patch->tile), was);
    memcpy(values, was, sizeof was);
    bool any = ks_dab_change_bytes(patch, gain, values);
    if (!id && ks_has_paint_rules(patch->snapshot))
        any = find_pressed(patch, gain, was, values, pressed);
    if (!any) return true;
    ks_paint_tile paint;
    const bool ok = ks_paint_tile_load(patch->snapshot, id, patch->tile, &paint) &&
                    ks_paint_tile_set(&paint, material, values) &&
                    ks_paint_emit_by_hand(patch->snapshot, patch->tile, id, &paint,
                                          (ks_hand_work){&material, 1, pressed}, patch->writes);
    ks_paint_tile_free(&paint);
    return ok;
}

static bool change_mask(const ks_dab_patch *patch, float gain) {
    const ks_plane plane = ks_mask_plane(patch->dab->layout);
    uint8_t mask[KS_TILE_AREA];
    ks_tile_unpack(&plane, ks_get(patch->snapshot, KS_MASK, patch->tile), mask);
    return !ks_dab_change_bytes(patch, gain, mask) ||
           ks_writes_tile(patch->writes, &plane, patch->tile, mask);
}

bool ks_dab_change(const ks_dab_patch *patch, float gain) {
    switch (patch->dab->tool->target) {
    case KS_TARGET_PAINT: return change_paint(patch, gain);
    case KS_TARGET_MASK: return change_mask(patch, gain);
    default: break;
    }
    if (is_bare(patch)) return change_bare_heights(patch, gain);
    const ks_layer *layer = patch->dab->layer;
    return layer->strength == 1.0 ? change_whole_layer(patch, gain)
                                  : change_scaled_layer(patch, gain);
}

// The share of its way that each vertex goes. Taken as a share of what is left, a weak dab would
// round to nothing near the goal, so with fractions it is counted in steps.
static void find_shares(const ks_dab_patch *patch, float gain, const uint8_t *gaps,
                        const uint8_t *first_gaps, uint16_t *shares) {
    float *fractions = fractions_at(patch, mixing_key(patch->dab, patch->tile));
    for (int32_t z = 0, i = 0; z < patch->rect.height; z++) {
        for (int32_t x = 0; x < patch->rect.width; x++, i++) {
            const int32_t at = ks_dab_index(patch, x, z);
            float share = patch->values[i] * gain;
            if (fractions && gaps[at]) {
                const float change =
                    ks_keep_soft(patch->dab, patch->values[i], share * (float)gaps[at],
                                 first_gaps[at] - gaps[at], first_gaps[at]);
                share = (float)ks_take_steps(change, fractions + z * KS_TILE + x) / (float)gaps[at];
            }
            shares[at] = (uint16_t)(ks_clampf(share, 0.0F, 1.0F) * KS_FULL_SHARE + 0.5F);
        }
    }
}

bool ks_dab_mix(const ks_dab_patch *patch, float gain, const ks_paint_tile *paint) {
    const ks_dab *dab = patch->dab;
    const int32_t id = dab->layer->id;
    uint8_t gaps[KS_TILE_AREA] = {0}, first_gaps[KS_TILE_AREA] = {0};
    uint16_t shares[KS_TILE_AREA] = {0};
    ks_paint_tile own = {0}, first = {0};
    bool ok = ks_paint_tile_load(patch->snapshot, id, patch->tile, &own) &&
              (!dab->fractions || ks_paint_tile_load(dab->start, id, patch->tile, &first));
    if (ok && dab->fractions) {
        ks_paint_tile_gaps(&own, paint, gaps);
        ks_paint_tile_gaps(&first, paint, first_gaps);
    }
    if (ok) find_shares(patch, gain, gaps, first_gaps, shares);
    ok = ok && ks_paint_tile_mix(&own, paint, shares) &&
         ks_paint_emit_by_hand(patch->snapshot, patch->tile, id, &own, (ks_hand_work){0},
                               patch->writes);
    ks_paint_tile_free(&own);
    ks_paint_tile_free(&first);
    return ok;
}

bool ks_prepared_kernel(const ks_dab_patch *patch) {
    return ks_dab_change(patch, 1.0F);
}

static bool erase_heights(const ks_dab_patch *patch, float gain) {
    const int32_t id = patch->dab->layer->id;
    if (!ks_get(patch->snapshot, KS_LAYER_HEIGHTS, (ks_key){patch->tile.x, id, patch->tile.z}))
        return true;
    int32_t own[KS_TILE_AREA];
    ks_layer_load(patch->snapshot, id, patch->tile, own);
    float *fractions = fractions_of(patch);
    for (int32_t z = 0; z < patch->rect.height; z++) {
        int32_t *row = own + ks_dab_index(patch, 0, z);
        for (int32_t x = 0; x < patch->rect.width; x++)
            if (row[x])
                row[x] -=
                    ks_take_steps((float)row[x] * (patch->values[z * patch->rect.width + x] * gain),
                                  fractions ? fractions + z * KS_TILE + x : NULL);
    }
    return ks_heights_emit(patch->snapshot, patch->tile, id, own, patch->writes);
}

bool ks_erase_kernel(const ks_dab_patch *patch) {
    const karst_stroke_def *def = patch->dab->def;
    const float gain = (float)def->strength;
    if (def->heights && !erase_heights(patch, gain)) return false;
    if (!def->paint || !ks_paint_covered(patch->snapshot, patch->tile)) return true;
    ks_paint_tile clear;
    const bool ok = ks_paint_tile_clear(patch->snapshot, &clear) && ks_dab_mix(patch, gain, &clear);
    ks_paint_tile_free(&clear);
    return ok;
}
