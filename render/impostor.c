// impostor.c: an atlas of a model's portraits, which stands in for it from afar. plants.glsl knows
// the same layout.
#include "flora.h"

#define TURNS 8
#define TILTS 4
#define TILT_STEP_DEG 28.0
#define SIDE 128
#define LAST_LEVEL 5 // At which a portrait is 4 pixels wide.
#define ROW_BYTES ((size_t)4 * SIDE)
#define PORTRAIT_BYTES (ROW_BYTES * SIDE)

typedef struct baking {
    karst_context *context;
    const karst_model *model;
    kr_cutout atlas;
    bool done[TURNS * TILTS];
} baking;

static void portray(void *user, size_t index, int32_t lane) {
    (void)lane;
    baking *job = user;
    const size_t column = index % TURNS, row = index / TURNS;
    uint8_t *colors = karst_context_allocate(job->context, 2, PORTRAIT_BYTES);
    job->done[index] = colors && karst_model_rasterize(job->model, (double)column * 360.0 / TURNS,
                                                       (double)row * TILT_STEP_DEG, SIDE, colors,
                                                       colors + PORTRAIT_BYTES, NULL) == KARST_OK;
    for (size_t y = 0; job->done[index] && y < SIDE; y++) {
        const size_t at = ((row * SIDE + y) * TURNS + column) * ROW_BYTES;
        memcpy(job->atlas.colors + at, colors + y * ROW_BYTES, ROW_BYTES);
        memcpy(job->atlas.normals + at, colors + PORTRAIT_BYTES + y * ROW_BYTES, ROW_BYTES);
    }
    karst_context_free(job->context, colors);
}

static karst_result bake(karst_renderer *renderer, kr_model *model, karst_error *error) {
    const size_t bytes = PORTRAIT_BYTES * TURNS * TILTS;
    uint8_t *pixels = karst_context_allocate(renderer->context, 2, bytes);
    if (!pixels) return KR_NO_MEMORY(error);
    baking job = {renderer->context,
                  model->source,
                  {pixels, pixels + bytes, TURNS * SIDE, TILTS * SIDE, LAST_LEVEL, 0.5F, false},
                  {false}};
    karst_context_for_each(renderer->context, KR_COUNT(job.done), portray, &job);
    bool done = true;
    for (size_t i = 0; i < KR_COUNT(job.done); i++) done &= job.done[i];
    karst_result result = KARST_ERR_MEMORY;
    if (done) result = kr_cutout_upload(renderer, job.atlas, model->impostor, error);
    karst_context_free(renderer->context, pixels);
    return result == KARST_OK ? KARST_OK : KR_NO_MEMORY(error);
}

karst_result kr_model_bind_impostor(karst_renderer *renderer, kr_model *model, karst_error *error) {
    if (!model->impostor[0]) KR_TRY(bake(renderer, model, error));
    kr_gl_bind(KR_UNIT_PLANT, GL_TEXTURE_2D, model->impostor[0]);
    kr_gl_bind(KR_UNIT_PLANT_NORMALS, GL_TEXTURE_2D, model->impostor[1]);
    return KARST_OK;
}
