// flora.h: what drawing plants and ground cover share.
//
// Uploads keep their plants in ordinary memory. Each pass sorts those that it sees into bins, one
// for each model and level, and draws a bin with one call for each material.
#ifndef KR_FLORA_H
#define KR_FLORA_H

#include <karst/cover.h>
#include <karst/model.h>
#include <karst/paging.h>

#include "state.h"

#define KR_FILL 0.5 // About how much of its outline's rectangle a plant covers.

// After a model's levels come its impostor as a quad, and as a point.
enum { KR_BIN_QUADS = KARST_MAX_MODEL_LEVELS, KR_BIN_POINTS, KR_BINS };

typedef struct kr_instance {
    float position[3], scale, rotation[4];
    uint8_t tint[4]; // 128 leaves the colour alone. The last is a random number.
} kr_instance;

typedef struct kr_instances {
    kr_instance *items;
    size_t count, capacity;
} kr_instances;

typedef struct kr_model {
    struct kr_model *next;
    karst_plant_kind kind; // That it was made for.
    bool is_stale;         // Its folder is no longer the world's, or it is to be read again.
    bool is_used;          // Only while the unused are sought.
    karst_model *source;
    double middle_m, half_height_m, size_m, reach_m;
    bool has_leaves;
    GLuint layout, vertices, indices, *images; // Made when a frame first needs them,
    GLuint impostor[2];                        // and these too: colours, then normals.
    kr_instances bins[KR_BINS];
} kr_model;

// Plants of one model that stand near each other, in a random order.
typedef struct kr_stand {
    kr_model *model;
    karst_box bounds;
    kr_instance *instances;
    uint32_t count;
    float scale; // The largest.
} kr_stand;

typedef struct kr_flora {
    char folder[4096];
    kr_model *models;
    GLuint stream, sprite_layout;
    GLuint white, flat; // For a material that lacks an image, or a normal map.
    bool has_new_model; // Since the last sweep.
    struct kr_plots *plots;
    struct kr_cover *cover;
} kr_flora;

// The middle and the radius of a ball around an instance, whichever way it leans.
static inline karst_point kr_instance_middle(const kr_instance *instance, const kr_model *model) {
    const karst_point axis = kr_point_of(instance->rotation),
                      up = {0.0, model->middle_m * instance->scale, 0.0};
    const karst_point turned =
        kr_along(up, kr_outer(axis, kr_along(kr_outer(axis, up), up, instance->rotation[3])), 2.0);
    return kr_along(kr_point_of(instance->position), turned, 1.0);
}
static inline double kr_instance_reach(const kr_instance *instance, const kr_model *model) {
    return model->reach_m * instance->scale;
}

// About how many square metres it covers in a picture.
static inline double kr_model_area(const kr_model *model) {
    return KR_FILL * 2.0 * model->source->radius_m * model->size_m;
}

// models.c
karst_result kr_flora_need(karst_renderer *renderer, karst_error *error);
// Finds or loads it. It lasts until kr_models_sweep() finds no upload that uses it.
karst_result kr_model_for(karst_renderer *renderer, const karst_plant_kind *kind, kr_model **model,
                          karst_error *error);
void kr_models_sweep(karst_renderer *renderer);
karst_result kr_model_bind_mesh(karst_renderer *renderer, kr_model *model, karst_error *error);

// impostor.c
karst_result kr_model_bind_impostor(karst_renderer *renderer, kr_model *model, karst_error *error);

// cutout.c
typedef struct kr_cutout {
    uint8_t *colors, *normals; // Both are overwritten. `normals` may be NULL.
    int32_t width, height, last_level;
    float cutoff; // 0 if it is opaque.
    bool is_data; // `colors` holds normals or roughness, which are not averaged as light.
} kr_cutout;

// Makes one texture or two, with mipmaps that cover as much as the image does.
karst_result kr_cutout_upload(karst_renderer *renderer, kr_cutout image, GLuint *textures,
                              karst_error *error);

// plants.c
// Gives an instance its own shade, which depends only on where it stands.
void kr_instance_vary(kr_instance *instance, const kr_model *model, karst_point origin);
bool kr_instances_reserve(karst_context *context, kr_instances *list, size_t more);

typedef struct kr_reading {
    karst_box box;  // Without its east and south faces.
    double pixel_m; // Plants that cover less than its square are thinned.
    double least_m; // Gets the side of the square that the smallest covers,
    size_t read;    // and how many stand there.
} kr_reading;

// The caller frees the item's `stands`.
karst_result kr_plants_read(karst_renderer *renderer, const karst_snapshot *snapshot,
                            kr_reading *request, kr_item *item, karst_error *error);

// plots.c. The plots may be NULL.
const kr_item *kr_plots_item(const struct kr_plots *self, size_t index); // NULL past the last.
const karst_snapshot *kr_plots_snapshot(const struct kr_plots *self);
void kr_plots_forget(struct kr_plots *self); // The next frame reads them again.
void kr_plots_destroy(karst_renderer *renderer);

// The uploads of every kind and then the plots. NULL past the last.
static inline const kr_item *kr_flora_item(const karst_renderer *renderer, size_t index) {
    return index < renderer->item_count
               ? renderer->items[index]
               : kr_plots_item(renderer->flora->plots, index - renderer->item_count);
}

// plants_draw.c
// Bins one instance if the pass sees it. `offset` is from the frame's anchor to its origin. False
// without memory.
bool kr_instance_bin(const kr_frame *frame, const kr_pass *pass, kr_model *model,
                     kr_instance instance, karst_point offset, bool is_cover);

// cover.c
karst_result kr_cover_bin(kr_frame *frame, const kr_pass *view);
void kr_cover_mark_models(const struct kr_cover *cover);
void kr_cover_forget(karst_renderer *renderer); // Its tiles and models, which grow again.
void kr_cover_destroy(karst_renderer *renderer);

// As karst_renderer_upload_plants_in(), for plants that are not in the snapshot but are of its
// kinds.
karst_result kr_plants_upload_list(karst_renderer *renderer, uint64_t id,
                                   const karst_snapshot *snapshot, const karst_plant *plants,
                                   size_t count, karst_error *error);

#endif
