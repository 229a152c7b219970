// hills.c: lets a road tunnel through a hill that is a modifier.
// No cutting can lower such a hill, so the tube runs through all of its box, in and out of the air.
#include "tools/modifiers/frame.h"
#include "tools/roads/roads.h"

karst_box ks_hill_box(const karst_snapshot *snapshot, int32_t id) {
    karst_modifier_def def = karst_modifier_def_default(KARST_MODIFIER_BALL);
    karst_box own, box = ks_box_none();
    if (!karst_snapshot_modifier(snapshot, id, &def) || def.hidden ||
        def.mode != KARST_MODIFIER_ADD || !karst_snapshot_modifier_box(snapshot, id, &own))
        return box;
    const ks_frame frame = ks_frame_of(&def);
    for (int32_t corner = 0; corner < 8; corner++) {
        const karst_point at =
            ks_frame_place(&frame, (karst_point){corner & 1 ? own.max.x : own.min.x,
                                                 corner & 2 ? own.max.y : own.min.y,
                                                 corner & 4 ? own.max.z : own.min.z});
        box = ks_box_join(box, (karst_box){at, at});
    }
    return box;
}

static void bore_hill(ks_survey *survey, const ks_line *line, karst_box hill) {
    for (int32_t c = line->first_chunk; c < line->end_chunk; c++) {
        const ks_chunk *chunk = &survey->chunks.items[c];
        if (!ks_boxes_touch(ks_box_upright(ks_box_grow(chunk->box, chunk->half)), hill)) continue;
        for (int32_t i = chunk->first; i < chunk->end; i++) {
            ks_station *piece = &survey->stations.items[i];
            if (piece->is.bridge || piece->next < 0) continue;

            // The hill must stand in the road's way, and rise far enough over it.
            const double half = ks_fmax(piece->is.half, ks_piece_end(survey, piece)->half);
            karst_box way = ks_box_grow(ks_piece_box(survey, piece), half);
            way.min.y = piece->is.at.y;
            way.max.y = piece->is.at.y + ks_tunnel_height_m(line->record, half);
            if (ks_boxes_touch(way, hill) && hill.max.y - way.min.y > line->record->tunnel_under_m)
                piece->is.bored = true;
        }
    }
}

void ks_survey_bore_hills(const karst_snapshot *snapshot, karst_box window, ks_survey *survey) {
    bool may_tunnel = false;
    for (size_t i = 0; i < survey->lines.count; i++)
        may_tunnel |= survey->lines.items[i].record->tunnel_under_m > 0.0;
    for (int32_t id = 0; may_tunnel && (id = karst_snapshot_next_modifier(snapshot, id)) != 0;) {
        const karst_box hill = ks_hill_box(snapshot, id);
        if (!ks_boxes_touch(hill, window)) continue;
        for (size_t i = 0; i < survey->lines.count; i++)
            if (survey->lines.items[i].record->tunnel_under_m > 0.0)
                bore_hill(survey, &survey->lines.items[i], hill);
    }
}
