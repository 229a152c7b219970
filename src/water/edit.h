// edit.h: a call that adds or removes water, or changes a source, as data that can be kept.
#ifndef KS_WATER_EDIT_H
#define KS_WATER_EDIT_H

#include "water/records.h"

typedef struct ks_water_edit ks_water_edit;

// `moved_m3` gets what it has added or removed.
typedef karst_result ks_water_edit_fn(karst_snapshot *draft, const ks_water_edit *edit,
                                      double *moved_m3, karst_error *error);

// Each kind reads only the fields that it needs.
struct ks_water_edit {
    ks_water_edit_fn *apply;
    karst_point at;
    karst_box box;
    double volume_m3; // For a basin, the most.
    double level_m;
    int32_t id;
    ks_water_source source;
};

ks_water_edit_fn ks_water_edit_pour, ks_water_edit_fill, ks_water_edit_pump, ks_water_edit_clear,
    ks_water_edit_put_source, ks_water_edit_remove_source;

// What ks_water_edit_fill would do.
karst_result ks_water_edit_try_fill(const karst_snapshot *snapshot, const ks_water_edit *edit,
                                    double *moved_m3, karst_error *error);

#endif
