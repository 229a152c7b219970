// landscape.c: maps of the landscape's normals, hollows, heights and tint, for landscape.glsl.
//
// A fine map has a texel for each vertex around the eye. Where that cannot hold the whole
// landscape, a wide one has every second or fourth. Both are filled in blocks, and only those that
// an edit touched are filled again.
#include <karst/landscape.h>
#include <karst/tint.h>
#include <string.h>

#include "beyond.h"
#include "state.h"

#define BLOCK KR_LAND_BLOCK
#define APRON 3 // The texels around a block that its hollows are measured against.
#define SPAN (BLOCK + 2 * APRON)
#define MOST_STRIDE 4
#define MIP_LEVELS 6
#define HURRIED_BLOCKS 16 // Filled in one frame that is in a hurry.

// One array has a layer of each of these for each map. Heights need half the bytes and no mip
// levels, so they have an array of their own.
enum { RELIEF, TINT };

typedef struct scratch {
    // The vertices that were read: heights, or three bytes of tint.
    uint16_t read[2 * SPAN * MOST_STRIDE * SPAN * MOST_STRIDE];
    uint16_t heights[SPAN][SPAN];
    uint8_t texels[BLOCK][BLOCK][4];
} scratch;

static int32_t within(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}

void kr_landscape_free_maps(kr_landscape *land) {
    glDeleteTextures(2, (const GLuint[]){land->texture, land->heights});
    land->texture = land->heights = 0;
}

// What has changed.

static void mark_stale(void *user, const karst_dirty *dirty) {
    karst_renderer *renderer = user;
    kr_landscape *land = &renderer->landscape;
    if (dirty->kinds & (KARST_CHANGE_HEIGHTS | KARST_CHANGE_WEIGHTS))
        renderer->horizon.stale = true;
    if (!(dirty->kinds & (KARST_CHANGE_HEIGHTS | KARST_CHANGE_TINT)) || !land->texture) return;

    // Texels beyond the rim repeat it, but no ground lies there to read them.
    const karst_rect rect = dirty->rect;
    for (kr_land_map *map = land->maps; map < land->maps + land->map_count; map++) {
        const int32_t reach = APRON * map->stride, width = BLOCK * map->stride;
        const int32_t x1 = rect.x + rect.width + reach - map->x;
        const int32_t z1 = rect.z + rect.height + reach - map->z;
        for (int32_t z = within(rect.z - reach - map->z, 0, INT32_MAX) / width;
             z < KR_LAND_BLOCKS && z * width < z1; z++)
            for (int32_t x = within(rect.x - reach - map->x, 0, INT32_MAX) / width;
                 x < KR_LAND_BLOCKS && x * width < x1; x++)
                map->fresh[z][x] = false;
    }
}

static bool has_same_layout(const karst_world_info *a, const karst_world_info *b) {
    return memcmp(&a->vertices, &b->vertices, sizeof a->vertices) == 0 && a->low_m == b->low_m &&
           a->high_m == b->high_m && a->spacing_x_m == b->spacing_x_m &&
           a->spacing_z_m == b->spacing_z_m && a->origin_x_m == b->origin_x_m &&
           a->origin_z_m == b->origin_z_m;
}

karst_result karst_renderer_set_landscape(karst_renderer *renderer, const karst_snapshot *snapshot,
                                          karst_error *error) {
    kr_landscape *land = &renderer->landscape;
    if (snapshot == land->snapshot) return KARST_OK;
    karst_world_info info = {.size = sizeof info};
    if (snapshot) karst_snapshot_info(snapshot, &info);
    const bool has_tint = snapshot && karst_snapshot_has_tint(snapshot);
    const bool is_like = snapshot && land->snapshot && has_same_layout(&info, &land->info);
    if (is_like) {
        KR_TRY(karst_snapshot_dirty(land->snapshot, snapshot, mark_stale, renderer, error));
        if (kr_sea_level(snapshot) != kr_sea_level(land->snapshot)) renderer->horizon.stale = true;
    } else {
        kr_horizon_free(renderer);
    }
    if (!is_like || has_tint != land->has_tint) kr_landscape_free_maps(land);
    karst_snapshot_release(land->snapshot);
    land->snapshot = karst_snapshot_retain(snapshot);
    land->info = info;
    land->has_tint = has_tint;
    return KARST_OK;
}

// Filling a block.

// The vertices under `count` texels a side, from texel x, z on, as far as the landscape has them.
static karst_rect vertices_of(const kr_landscape *land, const kr_land_map *map, int32_t x,
                              int32_t z, int32_t count) {
    const karst_rect all = land->info.vertices;
    const int32_t last_x = all.x + all.width - 1, last_z = all.z + all.height - 1;
    karst_rect rect = {within(map->x + x * map->stride, all.x, last_x),
                       within(map->z + z * map->stride, all.z, last_z), 1, 1};
    rect.width += within(map->x + (x + count - 1) * map->stride, all.x, last_x) - rect.x;
    rect.height += within(map->z + (z + count - 1) * map->stride, all.z, last_z) - rect.z;
    return rect;
}

// Where the vertex that is nearest to a texel lies among those of `rect`.
static size_t place_in(karst_rect rect, const kr_land_map *map, int32_t x, int32_t z) {
    return (size_t)within(map->z + z * map->stride - rect.z, 0, rect.height - 1) *
               (size_t)rect.width +
           (size_t)within(map->x + x * map->stride - rect.x, 0, rect.width - 1);
}

// Uploads the texels with their mip levels, which it makes in place.
static void upload_block(scratch *work, int32_t layer, int32_t x, int32_t z) {
    uint8_t *texels = work->texels[0][0];
    glActiveTexture(GL_TEXTURE0 + KR_UNIT_LANDSCAPE);
    for (int32_t level = 0; level < MIP_LEVELS; level++) {
        const size_t side = BLOCK >> level;
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, level, x >> level, z >> level, layer, (GLsizei)side,
                        (GLsizei)side, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        uint8_t *to = texels;
        for (size_t row = 0; row < side && level + 1 < MIP_LEVELS; row += 2) {
            for (size_t i = 0; i < 2 * side; i++) {
                const uint8_t *from = texels + 4 * side * row + 8 * (i / 4) + i % 4;
                *to++ =
                    (uint8_t)((from[0] + from[4] + from[4 * side] + from[4 * side + 4] + 2) / 4);
            }
        }
    }
}

static uint8_t signed_byte(float value) {
    return (uint8_t)(128.5F + 127.0F * (value < -1.0F ? -1.0F : value > 1.0F ? 1.0F : value));
}

// The normal's x and z, and how steeply the ground around rises over each texel.
static void paint_relief(const kr_landscape *land, const kr_land_map *map, scratch *work) {
    const double step_m = (land->info.high_m - land->info.low_m) / 65535.0 / map->stride;
    const float per_x = (float)(step_m / land->info.spacing_x_m);
    const float per_z = (float)(step_m / land->info.spacing_z_m);
    for (int32_t j = 0; j < BLOCK; j++) {
        for (int32_t i = 0; i < BLOCK; i++) {
            const uint16_t *h = &work->heights[j + APRON][i + APRON];
            const float east = 0.5F * per_x * (float)(h[-1] - h[1]);
            const float south = 0.5F * per_z * (float)(h[-SPAN] - h[SPAN]);
            const float up = 1.0F / sqrtf(1.0F + east * east + south * south);
            float hollow = 0.0F;
            for (int32_t reach = 1; reach <= APRON; reach += APRON - 1)
                hollow += (per_x * (float)(h[-reach] + h[reach] - 2 * *h) +
                           per_z * (float)(h[-reach * SPAN] + h[reach * SPAN] - 2 * *h)) /
                          (float)reach;
            uint8_t *texel = work->texels[j][i];
            texel[0] = signed_byte(east * up);
            texel[1] = signed_byte(south * up);
            texel[2] = signed_byte(0.5F * hollow * up);
            texel[3] = 255;
        }
    }
}

// x and z are its first texel.
static karst_result fill_block(const kr_landscape *land, int32_t which, int32_t x, int32_t z,
                               scratch *work, karst_error *error) {
    const kr_land_map *map = &land->maps[which];
    karst_rect rect = vertices_of(land, map, x - APRON, z - APRON, SPAN);
    KR_TRY(karst_snapshot_read_heights(land->snapshot, rect, work->read, error));
    for (int32_t j = 0; j < SPAN; j++)
        for (int32_t i = 0; i < SPAN; i++)
            work->heights[j][i] = work->read[place_in(rect, map, x - APRON + i, z - APRON + j)];
    paint_relief(land, map, work);
    upload_block(work, RELIEF * land->map_count + which, x, z);

    uint8_t *code = work->texels[0][0];
    for (int32_t j = 0; j < BLOCK; j++) {
        for (int32_t i = 0; i < BLOCK; i++) {
            *code++ = (uint8_t)(work->heights[j + APRON][i + APRON] >> 8);
            *code++ = (uint8_t)work->heights[j + APRON][i + APRON];
        }
    }
    glActiveTexture(GL_TEXTURE0 + KR_UNIT_HEIGHTS);
    glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, x, z, which, BLOCK, BLOCK, 1, GL_RG, GL_UNSIGNED_BYTE,
                    work->texels);
    if (!land->has_tint) return KARST_OK;

    uint8_t *tint = (uint8_t *)work->read;
    rect = vertices_of(land, map, x, z, BLOCK);
    KR_TRY(karst_snapshot_read_tint(land->snapshot, rect, tint, error));
    for (int32_t j = 0; j < BLOCK; j++)
        for (int32_t i = 0; i < BLOCK; i++)
            memcpy(work->texels[j][i], tint + 3 * place_in(rect, map, x + i, z + j), 3);
    upload_block(work, TINT * land->map_count + which, x, z);
    return KARST_OK;
}

// Placing the maps.

static karst_result create_maps(kr_frame *frame) {
    kr_landscape *land = &frame->renderer->landscape;
    const karst_rect all = land->info.vertices;
    const int32_t longest = all.width > all.height ? all.width : all.height;
    const int32_t most = within(frame->renderer->max_side / BLOCK, 1, KR_LAND_BLOCKS);
    land->side = BLOCK * within((longest + BLOCK - 1) / BLOCK, 1, most);
    land->map_count = longest > land->side ? 2 : 1;
    land->maps[0] = (kr_land_map){.stride = 1};
    land->maps[1] = (kr_land_map){.stride = longest > 2 * land->side ? MOST_STRIDE : 2};

    land->texture = kr_gl_texture(KR_UNIT_LANDSCAPE, GL_TEXTURE_2D_ARRAY, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAX_LEVEL, MIP_LEVELS - 1);
    for (GLint level = 0; level < MIP_LEVELS; level++)
        glTexImage3D(GL_TEXTURE_2D_ARRAY, level, GL_RGBA8, land->side >> level, land->side >> level,
                     land->map_count * (TINT + land->has_tint), 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    land->heights = kr_gl_texture(KR_UNIT_HEIGHTS, GL_TEXTURE_2D_ARRAY, GL_NEAREST);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RG8, land->side, land->side, land->map_count, 0, GL_RG,
                 GL_UNSIGNED_BYTE, NULL);
    const karst_result result = kr_gl_check("making the landscape's maps", frame->error);
    if (result != KARST_OK) kr_landscape_free_maps(land);
    return result;
}

// The first vertex on one axis of a map that is centred on the eye, but stays on the landscape.
static int32_t centred(double eye, int32_t first, int32_t count, int32_t width) {
    return (int32_t)kr_within(round(eye - 0.5 * width), first, first + fmax(count - width, 0));
}

// Moves a map if it is new, or if the eye has left its middle. That fills all of it again.
static bool follow_eye(kr_frame *frame, kr_land_map *map, bool is_new) {
    const kr_landscape *land = &frame->renderer->landscape;
    const karst_world_info *info = &land->info;
    const int32_t width = land->side * map->stride;
    const int32_t x = centred((frame->sight.eye.x - info->origin_x_m) / info->spacing_x_m,
                              info->vertices.x, info->vertices.width, width);
    const int32_t z = centred((frame->sight.eye.z - info->origin_z_m) / info->spacing_z_m,
                              info->vertices.z, info->vertices.height, width);
    const double strayed = fmax(fabs((double)x - map->x), fabs((double)z - map->z)) / width;
    if (!is_new && strayed < 0.2) return false;
    if (!is_new && frame->def.hurry) {
        frame->report.settled = false;
        return false;
    }
    *map = (kr_land_map){.x = x, .z = z, .stride = map->stride};
    return true;
}

static karst_result refresh(kr_frame *frame, int32_t which, bool is_new, scratch **work) {
    kr_landscape *land = &frame->renderer->landscape;
    kr_land_map *map = &land->maps[which];
    const bool moved = follow_eye(frame, map, is_new);

    // A block that lies wholly beyond the rim, and not next to it, is never read.
    const karst_rect all = land->info.vertices;
    const int32_t blocks = land->side / BLOCK, width = BLOCK * map->stride;
    const int32_t across = within((all.x + all.width - map->x) / width + 2, 0, blocks);
    const int32_t down = within((all.z + all.height - map->z) / width + 2, 0, blocks);
    int32_t allowed = frame->def.hurry && !moved ? HURRIED_BLOCKS : INT32_MAX;
    for (int32_t i = 0; i < across * down; i++) {
        bool *fresh = &map->fresh[i / across][i % across];
        if (*fresh) continue;
        if (allowed-- == 0) {
            frame->report.settled = false;
            break;
        }
        if (!*work) *work = karst_context_allocate(frame->renderer->context, 1, sizeof **work);
        if (!*work) return KR_NO_MEMORY(frame->error);
        KR_TRY(
            fill_block(land, which, i % across * BLOCK, i / across * BLOCK, *work, frame->error));
        *fresh = true;
    }
    return KARST_OK;
}

static void describe(kr_frame *frame) {
    const kr_landscape *land = &frame->renderer->landscape;
    const karst_world_info *info = &land->info;
    const karst_point eye = frame->sight.eye;
    for (int32_t i = 0; i < land->map_count; i++) {
        // A vertex lies in the middle of its texel.
        const kr_land_map *map = &land->maps[i];
        const double per_vertex = 1.0 / (land->side * map->stride), half = 0.5 / land->side;
        const double x = (eye.x - info->origin_x_m) / info->spacing_x_m - map->x;
        const double z = (eye.z - info->origin_z_m) / info->spacing_z_m - map->z;
        kr_set4(frame->uniforms.land_maps[i],
                kr_point(per_vertex / info->spacing_x_m, per_vertex / info->spacing_z_m,
                         x * per_vertex + half),
                z * per_vertex + half);
    }
    kr_set4(frame->uniforms.land,
            kr_point(info->low_m - eye.y, info->high_m - info->low_m, land->map_count), land->side);
    if (land->has_tint) frame->features |= KR_FEATURE_TINT;
}

karst_result kr_landscape_bind(kr_frame *frame) {
    kr_landscape *land = &frame->renderer->landscape;
    // Low quality uses only the tint.
    if (!land->snapshot || (frame->def.quality == KARST_QUALITY_LOW && !land->has_tint))
        return KARST_OK;
    const bool is_new = !land->texture;
    if (is_new) KR_TRY(create_maps(frame));
    kr_gl_bind(KR_UNIT_LANDSCAPE, GL_TEXTURE_2D_ARRAY, land->texture);
    kr_gl_bind(KR_UNIT_HEIGHTS, GL_TEXTURE_2D_ARRAY, land->heights);
    scratch *work = NULL;
    karst_result result = KARST_OK;
    for (int32_t i = 0; i < land->map_count && result == KARST_OK; i++)
        result = refresh(frame, i, is_new, &work);
    karst_context_free(frame->renderer->context, work);
    if (result != KARST_OK && is_new) kr_landscape_free_maps(land);
    describe(frame);
    return result;
}
