// horizon.c: uploads and draws what lies beyond the rim: made-up ground, and the sea.
#include <string.h>

#include "beyond.h"
#include "state.h"

#define SEA_RINGS 7

void kr_horizon_free(karst_renderer *renderer) {
    kr_item_empty(renderer, &renderer->horizon.ground);
    kr_item_empty(renderer, &renderer->horizon.sea);
    memset(&renderer->horizon, 0, sizeof renderer->horizon);
}

// The two triangles between two rings of `around` vertices, after vertex i of the inner one.
static uint32_t *add_quad(uint32_t *to, int32_t around, int32_t ring, int32_t i) {
    const int32_t inner = ring * around, outer = inner + around, next = (i + 1) % around;
    const int32_t corners[6] = {inner + i,    inner + next, outer + i,
                                inner + next, outer + next, outer + i};
    for (size_t k = 0; k < 6; k++) *to++ = (uint32_t)corners[k];
    return to;
}

// Sector by sector, so that those out of view can be left out.
static karst_result upload_ground(karst_renderer *renderer, const kr_beyond *made,
                                  karst_error *error) {
    kr_horizon *horizon = &renderer->horizon;
    const size_t count = 6 * (size_t)made->around * (size_t)(made->rings - 1);
    uint32_t *indices = karst_context_allocate(renderer->context, count, sizeof *indices);
    if (!indices) return KR_NO_MEMORY(error);
    const int32_t width = made->around / KR_SECTORS;
    uint32_t *to = indices;
    for (int32_t sector = 0; sector < KR_SECTORS; sector++) {
        const uint32_t *first = to;
        for (int32_t ring = 0; ring + 1 < made->rings; ring++)
            for (int32_t i = sector * width; i < (sector + 1) * width; i++)
                to = add_quad(to, made->around, ring, i);
        karst_box bounds = kr_no_bounds();
        for (; first < to; first += 2) {
            const karst_point at =
                kr_along(made->origin, kr_point_of(made->vertices[*first].position), 1.0);
            bounds = kr_bounds_join(bounds, (karst_box){at, at});
        }
        horizon->sectors[sector] = bounds;
    }

    kr_item *item = &horizon->ground;
    const size_t stride = sizeof *made->vertices;
    item->origin = made->origin;
    item->index_count = (uint32_t)count;
    glGenVertexArrays(1, &item->layout);
    glBindVertexArray(item->layout);
    item->vertices = kr_gl_buffer(GL_ARRAY_BUFFER, made->vertices,
                                  (size_t)made->around * (size_t)made->rings * stride);
    item->indices = kr_gl_buffer(GL_ELEMENT_ARRAY_BUFFER, indices, count * sizeof *indices);
    kr_gl_attribute(0, 3, GL_FLOAT, false, stride, 0, 0);
    kr_gl_attribute(1, 3, GL_FLOAT, false, stride, offsetof(kr_beyond_vertex, normal), 0);
    kr_gl_attribute(2, 4, GL_UNSIGNED_BYTE, true, stride, offsetof(kr_beyond_vertex, weights), 0);
    karst_context_free(renderer->context, indices);
    memcpy(horizon->materials, made->materials, sizeof horizon->materials);
    for (size_t i = 0; i < 4; i++) renderer->palette.used[made->materials[i]] = true;
    return KARST_OK;
}

// Frames around the map, each wider than the last, since one would be too coarse for floats nearby.
static karst_result upload_sea(karst_renderer *renderer, double level_m, karst_error *error) {
    const karst_box land = renderer->landscape.info.bounds;
    const karst_point half = kr_times(kr_bounds_size(land), 0.5);
    float positions[SEA_RINGS][4][3] = {0}, depths[SEA_RINGS][4];
    uint32_t indices[(SEA_RINGS - 1) * 4 * 6], *to = indices;
    for (int32_t ring = 0; ring < SEA_RINGS; ring++) {
        // The first overlaps the map's own sea a little, so that no crack shows.
        const double out_m =
            ring ? 5.0 * KR_BEYOND_REACH_M * pow(8.0, ring + 1 - SEA_RINGS) : -0.05;
        for (int32_t i = 0; i < 4; i++) {
            positions[ring][i][0] = (float)((half.x + out_m) * (i == 1 || i == 2 ? 1 : -1));
            positions[ring][i][2] = (float)((half.z + out_m) * (i >= 2 ? 1 : -1));
            depths[ring][i] = 100.0F; // The ground under it says where it is shallower.
            if (ring + 1 < SEA_RINGS) to = add_quad(to, 4, ring, i);
        }
    }
    karst_water_mesh sea = {.origin = kr_bounds_middle(land),
                            .vertex_count = 4 * SEA_RINGS,
                            .index_count = KR_COUNT(indices),
                            .positions = positions[0][0],
                            .depths = depths[0],
                            .indices = indices};
    sea.origin.y = level_m;
    KR_TRY(kr_water_fill(renderer, &sea, &renderer->horizon.sea, error));
    renderer->horizon.sea.shown = true;
    return KARST_OK;
}

karst_result kr_horizon_prepare(kr_frame *frame) {
    karst_renderer *renderer = frame->renderer;
    kr_horizon *horizon = &renderer->horizon;
    if (!frame->is_open) return KARST_OK;
    static const int32_t finenesses[] = {48, 128, 256};
    const int32_t fineness = finenesses[frame->def.height > 256 ? frame->def.quality : 0];
    if (horizon->fineness == fineness && !horizon->stale) return KARST_OK;
    if (horizon->fineness && frame->def.hurry) {
        frame->report.settled = false;
        return KARST_OK;
    }

    kr_horizon_free(renderer);
    kr_beyond made;
    KR_TRY(kr_beyond_make(renderer->context, renderer->landscape.snapshot, fineness, &made,
                          frame->error));
    const karst_result result = upload_ground(renderer, &made, frame->error);
    karst_context_free(renderer->context, made.vertices);
    KR_TRY(result);
    const double sea_m = kr_sea_level(renderer->landscape.snapshot);
    if (isfinite(sea_m)) KR_TRY(upload_sea(renderer, sea_m, frame->error));
    horizon->fineness = fineness;
    return KARST_OK;
}

karst_result kr_horizon_draw(kr_frame *frame, const kr_pass *view) {
    if (!frame->is_open) return KARST_OK;
    const kr_horizon *horizon = &frame->renderer->horizon;
    const kr_program *program = NULL;
    KR_TRY(kr_program_use(frame, KR_PROGRAM_GROUND_BEYOND, &program));
    float ids[4];
    for (size_t k = 0; k < 4; k++) ids[k] = (float)horizon->materials[k] / 255.0F;
    glUniform4fv(program->materials, 1, ids);
    glUniform2f(program->part, 0.0F, 1.0F); // A surface, of the level MADE_UP.
    glBindVertexArray(horizon->ground.layout);
    kr_item_place(frame, &horizon->ground, program);
    glEnable(GL_CULL_FACE);
    const size_t count = horizon->ground.index_count / KR_SECTORS;
    for (size_t i = 0; i < KR_SECTORS; i++) {
        if (!kr_pass_sees(view, horizon->sectors[i])) continue;
        glDrawElements(GL_TRIANGLES, (GLsizei)count, GL_UNSIGNED_INT,
                       KR_OFFSET(i * count * sizeof(uint32_t)));
        kr_gl_pace(frame, view, count / 3);
    }
    glDisable(GL_CULL_FACE);
    return KARST_OK;
}
