// detach.h: takes out of a draft what an edit has left joined to nothing.
#ifndef KS_PIECES_DETACH_H
#define KS_PIECES_DETACH_H

#include <karst/volume.h>

#include "pieces/cut.h"
#include "pieces/piece.h"

typedef struct ks_detaching {
    ks_cut_rules rules;
    ks_span samples;       // Where to look.
    bool holds_change;     // Nothing outside `samples` differs from `rules.since`.
    int32_t crumb_samples; // Loose ground of up to this many samples is only cleared.
} ks_detaching;

// Checks the volume of the largest piece to take.
karst_result ks_detach_check(double detach_m3, karst_error *error);

// Checks a definition.
karst_result ks_detaching_of(const karst_snapshot *now, const karst_detach_def *def,
                             ks_detaching *how, karst_error *error);

// Adds to `tally`, and to `pieces` unless that is NULL. It fails only for lack of memory.
karst_result ks_detach(karst_snapshot *draft, const ks_detaching *how, ks_tally *tally,
                       ks_piece_list *pieces, karst_error *error);

#endif
