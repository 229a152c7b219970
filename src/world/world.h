// world.h: a world's insides, and the one way in which it changes.
//
// Every edit has this shape, which leaves the world as it was whatever fails:
//
//     karst_snapshot *draft;
//     KS_TRY(ks_world_begin(world, &draft, error));
//     const karst_result result = ks_some_tool(draft, ..., error);
//     return ks_world_finish(world, draft, result, "Name of the step", error);
//
// A tool writes only stored channels. Finishing runs each module's `follow` and `derive`.
#ifndef KS_WORLD_H
#define KS_WORLD_H

#include "pieces/piece.h"
#include "store/module.h"
#include "world/history.h"
#include "world/origin.h"
#include "world/water_job.h"

#define KS_MAX_GROUPS 16

typedef struct ks_listener {
    karst_change_fn *call; // NULL once unsubscribed.
    void *user;
} ks_listener;

// By the context's clock: when the edit in hand began, and what all edits have taken.
typedef struct ks_commit_times {
    uint64_t began_ns, edit_ns, derive_ns;
} ks_commit_times;

struct karst_world {
    karst_context *context;
    const karst_snapshot *now;
    ks_history history;
    karst_snapshot *group_starts[KS_MAX_GROUPS]; // Copies made ahead, so cancelling cannot fail.
    int32_t group_depth;
    ks_step *group_step;
    KS_VEC(ks_listener) listeners;
    bool notifying;
    bool late_keeps[KS_MAX_GROUPS]; // Groups that a listener ended or cancelled.
    int32_t late_count;
    ks_commit_times times;
    ks_origin origin;
    ks_water_job *water_job;
    const karst_snapshot *spent_water; // The state before the last job, for the next to release.
    ks_piece_list lent_pieces;         // Those of the last report that had any.
    double detach_m3;                  // The setting of karst_world_auto_detach(),
    ks_piece_list waiting_pieces;      // and what it has taken out.
    ks_watch watch;
};

// All modules, lower layers first.
extern const ks_module *const ks_world_modules[];
extern const ks_module ks_game_data_module;

// Makes a world with no history of a whole draft, such as one read from a file and checked.
// Derives what is missing, which is less if `has_derived` says that the file held what it can.
// Takes the draft, also on failure.
karst_result ks_world_adopt(karst_snapshot *draft, bool has_derived, karst_world **world,
                            karst_error *error);

// Gives a draft of the world as it is. Fails inside a listener.
karst_result ks_world_begin(karst_world *world, karst_snapshot **draft, karst_error *error);

typedef enum ks_commit {
    KS_COMMIT_EDIT, // Water and plants follow; one undo step.
    KS_COMMIT_KEEP, // The same, but loose ground stays in spite of karst_world_auto_detach().
    KS_COMMIT_LOAD, // The draft is a whole state, so nothing follows; one undo step.
    KS_COMMIT_TICK  // Only water moved, so nothing follows; it makes no step and keeps redo.
} ks_commit;

// Takes the draft. If `result` is a failure it only drops the draft and returns that. A draft
// equal to the world succeeds without a new version, and one with the same hash without a step.
karst_result ks_world_commit(karst_world *world, karst_snapshot *draft, karst_result result,
                             ks_commit how, const char *name, karst_error *error);

static inline karst_result ks_world_finish(karst_world *world, karst_snapshot *draft,
                                           karst_result result, const char *name,
                                           karst_error *error) {
    return ks_world_commit(world, draft, result, KS_COMMIT_EDIT, name, error);
}

// Finishes a volume edit that has no row in the table of tools: checks `detach_m3` and `report`,
// takes out what the edit has cut loose, and reports.
struct ks_tally;
struct karst_edit_report;
karst_result ks_world_finish_volume(karst_world *world, karst_snapshot *draft, karst_result result,
                                    const char *name, const struct ks_tally *tally,
                                    double detach_m3, struct karst_edit_report *report,
                                    karst_error *error);

// For karst_world_auto_detach(): takes out of a draft of finished ground what has come loose since
// a snapshot. The pieces wait for the world's next version, so recall them if that does not come.
karst_result ks_world_cut_loose(karst_world *world, const karst_snapshot *since,
                                karst_snapshot *draft, karst_error *error);

// The same as an edit of its own, for the end of a stroke.
karst_result ks_world_detach_since(karst_world *world, const karst_snapshot *since,
                                   karst_error *error);

// Drops the waiting pieces that left the ground after this version.
void ks_world_recall_pieces(karst_world *world, uint64_t version);

// Brings the derived channels, which are those of `before`, up to date.
karst_result ks_world_derive(const karst_snapshot *before, karst_snapshot *draft,
                             karst_error *error);

// For undoing or loading the ground alone: gives a draft of another state the water of `from`,
// derives the draft, and lets the water follow the ground. Commit it as KS_COMMIT_LOAD.
karst_result ks_world_keep_water(const karst_world *world, const karst_snapshot *from,
                                 karst_snapshot *draft, karst_error *error);

// The last step that can fail, for a draft that does not go through ks_world_commit(): gives the
// cause if the edit was cancelled or could not read its ground, or else `result`.
karst_result ks_draft_verdict(const karst_snapshot *draft, karst_result result, karst_error *error);

// Makes a finished draft the world's state and tells the listeners. Takes the draft.
void ks_world_switch(karst_world *world, karst_snapshot *draft);
void ks_world_notify(karst_world *world, const karst_snapshot *before);

void ks_world_close_late_groups(karst_world *world);
karst_result ks_world_check_idle(const karst_world *world, karst_error *error);

// Refuses a report with no size, which would stay all zeros as if nothing had happened.
karst_result ks_report_check(const void *report, karst_error *error);

// Refuses a rectangle outside `extent`, and NULL for its values unless it is empty.
karst_result ks_array_check(karst_rect rect, karst_rect extent, const void *values,
                            karst_error *error);

// Whether two snapshots differ in what is hashed, and in the rest.
bool ks_content_differs(const karst_snapshot *a, const karst_snapshot *b);
bool ks_unhashed_differs(const karst_snapshot *a, const karst_snapshot *b);

// For assertions: names what is wrong with the trees and blocks that `draft` does not share with
// `sound`, or gives NULL. It allocates nothing but pages.
const char *ks_snapshot_fault(const karst_snapshot *sound, const karst_snapshot *draft);

#endif
