// api_erosion.c: reads and clears the maps of flow, wear and deposit.
#include <karst/erosion.h>

#include "land/erosion_maps.h"
#include "world/world.h"

karst_result karst_snapshot_read_erosion(const karst_snapshot *snapshot, karst_erosion_map map,
                                         karst_rect rect, float *values, karst_error *error) {
    if ((uint32_t)map >= KS_EROSION_MAPS)
        return KS_FAIL(error, KARST_ERR_ARGUMENT, "map is %d, which is none of its choices",
                       (int)map);
    const ks_plane plane = ks_erosion_plane(ks_layout_of(snapshot), (int32_t)map);
    KS_TRY(ks_array_check(rect, plane.extent, values, error));
    for (int32_t z = rect.z; z < rect.z + rect.height; z++) {
        for (int32_t x = rect.x; x < rect.x + rect.width; x += KS_TILE) {
            const int32_t count = ks_min(KS_TILE, rect.x + rect.width - x);
            uint16_t stored[KS_TILE];
            ks_plane_read(snapshot, &plane, (karst_rect){x, z, count, 1}, stored);
            for (int32_t i = 0; i < count; i++)
                *values++ = (float)ks_erosion_value(plane.layer, stored[i]);
        }
    }
    return ks_reads_check(snapshot->context, KARST_OK, error);
}

karst_result karst_world_clear_erosion(karst_world *world, karst_error *error) {
    karst_snapshot *draft;
    KS_TRY(ks_world_begin(world, &draft, error));
    ks_put_tree(draft, KS_EROSION, NULL);
    return ks_world_finish(world, draft, KARST_OK, "Clear erosion maps", error);
}
