// tally.h: counts what an edit changed, from the worlds before and after it, so that an undo is
// counted like any other.
#ifndef EDITOR_TALLY_H
#define EDITOR_TALLY_H

#include "editor.h"

// Starts as zeros.
typedef struct tally {
    uint64_t tiles, bricks;
    uint64_t counted, samples; // So many of the bricks have been read, and hold so many changes.
    double reach_m;            // From the edit's place to its furthest brick.
    uint64_t number, version;  // Of the edit, and of the world after it.
    GArray *places;            // A point in each brick.
} tally;

// Counts for a moment. Returns whether there is more to do.
bool tally_update(tally *self, const last_edit *edit);

#endif
