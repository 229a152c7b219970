// talus_grids.c: takes a slide to a coarser grid, and brings back what moved there.
#include "tools/volume/talus.h"

// Whether a bed's floor stands over those on both sides, as a wall's does.
static bool is_sill(const ks_talus *talus, int32_t x, int32_t z, int32_t floor) {
    for (int32_t across = 0; across < 2; across++) {
        const ks_bed *a = ks_top_bed(talus, x - 2 * across, z - 2 * !across);
        const ks_bed *b = ks_top_bed(talus, x + 2 * across, z + 2 * !across);
        if (a && b && floor > ks_max(a->floor, b->floor)) return true;
    }
    return false;
}

// False if the four beds do not make one room, or if averaging them would lower a wall. Then
// nothing passes there on the coarser grid.
static bool join_beds(const ks_talus *talus, int32_t x, int32_t z, int32_t slack, ks_bed *sum) {
    int32_t highest_floor = INT32_MIN, lowest_roof = INT32_MAX;
    for (int32_t i = 0; i < 4; i++) {
        const ks_bed *part = ks_top_bed(talus, x + (i & 1), z + (i >> 1));
        if (!part || is_sill(talus, x + (i & 1), z + (i >> 1), part->floor - slack)) return false;
        highest_floor = ks_max(highest_floor, part->floor);
        lowest_roof = ks_min(lowest_roof, part->roof);

        // A surface that was read may lie a little under its floor.
        sum->floor += ks_min(part->floor, part->top);
        sum->roof += part->roof;
        sum->top += part->top;
        sum->stirred |= part->stirred;
    }
    sum->start = sum->lowest = sum->top;
    return highest_floor < lowest_roof;
}

bool ks_talus_coarsen(karst_context *context, const ks_talus *talus, ks_talus *coarse) {
    *coarse = (ks_talus){.width = talus->width / 2, .depth = talus->depth / 2, .finer = talus};
    const int32_t columns = coarse->width * coarse->depth;
    coarse->first_beds =
        ks_alloc(context, KARST_OWNER_SCRATCH, (size_t)columns + 1, sizeof(int32_t));
    if (!coarse->first_beds || !KS_RESERVE(context, coarse->beds, (size_t)columns)) return false;

    // A floor may be uneven by a cell, in the finer grid's heights.
    int32_t slack = KS_BED_CELL;
    for (const ks_talus *each = talus->finer; each; each = each->finer) slack *= 4;

    for (int32_t column = 0; column < columns; column++) {
        coarse->first_beds[column] = (int32_t)coarse->beds.count;
        ks_bed bed = {.column = column};
        if (join_beds(talus, 2 * (column % coarse->width), 2 * (column / coarse->width), slack,
                      &bed))
            coarse->beds.items[coarse->beds.count++] = bed;
    }
    coarse->first_beds[columns] = (int32_t)coarse->beds.count;
    return true;
}

// Lays ground evenly on four beds, or takes it if `amount` is below zero, as far as each has room.
static void share_out(ks_bed *const parts[4], uint8_t material, int32_t amount) {
    for (int32_t i = 0; amount; i = (i + 1) & 3) {
        ks_bed *bed = parts[i];
        const int32_t even = (amount + (amount > 0 ? 3 - i : i - 3)) / (4 - i);
        const int32_t own =
            ks_clamp(even, ks_min(bed->floor - bed->top, 0), ks_max(bed->roof - bed->top, 0));
        amount -= own;
        if (own > 0) ks_bed_receive(bed, material, own);
        if (own >= 0) continue;
        bed->top += own;
        bed->lowest = ks_min(bed->lowest, bed->top);
        bed->stirred = true;
    }
}

void ks_talus_refine(const ks_talus *coarse) {
    for (size_t i = 0; i < coarse->beds.count; i++) {
        const ks_bed *bed = &coarse->beds.items[i];
        const int32_t x = 2 * (bed->column % coarse->width), z = 2 * (bed->column / coarse->width);
        ks_bed *parts[4];
        for (int32_t k = 0; k < 4; k++)
            parts[k] = ks_top_bed(coarse->finer, x + (k & 1), z + (k >> 1));
        share_out(parts, 0, bed->lowest - bed->start);
        share_out(parts, bed->laid, bed->top - bed->lowest);
    }
}
