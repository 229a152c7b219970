// Lets what a dig cuts loose fall, and tells of it in the events that a replica would give.
#ifndef DIGGER_FALLS_H
#define DIGGER_FALLS_H

#include <karst/rubble.h>
#include <karst/sync.h>

#define DETACH_M3 500.0
#define MOST_FALLS 64 // More are not drawn until they land.

typedef struct fall {
    const karst_piece *piece; // NULL for a free place.
    uint64_t id;
    bool told;
} fall;

// Start from all zeros. An event's id is a place in `list`.
typedef struct falls {
    karst_rubble *rubble;
    fall list[MOST_FALLS];
} falls;

typedef karst_result falls_fn(void *user, const karst_piece_event *event, karst_error *error);

karst_result falls_add(falls *f, karst_world *world, const karst_edit_report *report,
                       karst_error *error);
// `shown` is the view's snapshot, or NULL on a server.
karst_result falls_update(falls *f, karst_world *world, const karst_snapshot *shown, double seconds,
                          falls_fn *tell, void *user, karst_error *error);
bool falls_any(const falls *f);
void falls_stop(falls *f);

#endif
