// palette.h: the surfaces of one snapshot.
#ifndef KA_PALETTE_H
#define KA_PALETTE_H

#include "material/maps.h"

#define KA_MATERIAL_IDS 256

struct karst_palette {
    const karst_snapshot *snapshot;
    bool has_tint;
    ka_gamma gamma;
    karst_surface *macro;
    karst_surface *surfaces[KA_MATERIAL_IDS]; // The first stands in for those that are NULL.
};

#endif
