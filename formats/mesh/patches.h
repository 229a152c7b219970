// patches.h: a hole mask, and a mesh of the dug places that fits its holes.
#ifndef KF_PATCHES_H
#define KF_PATCHES_H

#include "mesh/file.h"

typedef struct kf_patches {
    const karst_snapshot *snapshot;
    karst_world_info info;
    karst_rect wanted; // The quads that are exported.
    karst_rect quads;  // Those of them that can be patched.
    uint8_t *states;   // Of `quads`, or NULL if there are none.
} kf_patches;

// Release `p` also after a failure.
karst_result kf_patches_find(kf_patches *p, const karst_snapshot *snapshot, karst_rect wanted,
                             karst_error *error);
void kf_patches_release(kf_patches *p);

// Adds a ring of quads to each patch, for an engine whose holes are a little smaller than asked.
void kf_patches_widen(kf_patches *p);

// 255 for each quad that is a hole or is patched, and 0 for the others.
karst_result kf_patches_mask(const kf_patches *p, karst_rect rect, uint8_t *mask,
                             karst_error *error);

// With no triangles there is no file.
karst_result kf_patches_write(kf_patches *p, kf_mesh_file file, karst_export_report *report,
                              karst_error *error);

#endif
