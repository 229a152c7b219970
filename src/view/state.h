// state.h: a view's insides.
//
// `entries` are what is shown. `cut`, `anchored` and `planned` are what is wanted, and run ahead.
// `marks` and `moves` name every place where the two may differ, and are cleared only by a switch.
// A group is made from them alone, so a step that fails, or a group that is cancelled, is redone.
//
// Levels change in one switch. If that takes more meshes than the host gets through in a few
// frames, they are first *staged*: handed over in batches, and kept hidden. Meanwhile edits and
// anchors are shown at the old levels, so they never wait for more than a batch.
#ifndef KS_VIEW_STATE_H
#define KS_VIEW_STATE_H

#include <karst/view.h>

#include "base/buffers.h"
#include "node/assemble.h"
#include "view/levels.h"
#include "view/read_ahead.h"

#define KS_MAX_LEVEL_CHANGES 256
#define KS_TIMER_COUNT (KARST_TIMER_SWITCH + 1)

// Why a place is marked. With no bit, only its standing among the anchors changed.
enum {
    KS_STALE_OWN = 1,
    KS_STALE_PARENT = 2,
    KS_STALE_BOX = 4, // Some bricks' samples, whose box is in the mark's six higher bytes.
    KS_STALE_ANY = 7
};

// A place is a node or a patch of water. Its meshes are numbered by karst_mesh_use; water takes
// the slot of ground that is drawn.
enum { KS_DRAWN, KS_COLLIDED, KS_SLOTS };

#define KS_WATER_PLACE ((uint64_t)1 << 63)

static inline uint64_t ks_water_patch_id(ks_key patch) {
    return KS_WATER_PLACE | ks_map_field(patch.y, 56, 7) | ks_map_field(patch.x, 28, 28) |
           ks_map_field(patch.z, 0, 28);
}

static inline ks_key ks_water_patch_of_id(uint64_t id) {
    return (ks_key){ks_map_field_of(id, 28, 28), ks_map_field_of(id, 56, 7),
                    ks_map_field_of(id, 0, 28)};
}

// What is shown at one place.
typedef struct ks_entry {
    uint64_t id;
    const ks_surface *surface; // NULL if it has no quads.
    karst_mesh_id meshes[KS_SLOTS];
    uint64_t hashes[KS_SLOTS]; // Of ground's meshes, so that none is handed over twice.
    ks_neighbours neighbours;
    float error_m; // Of the mesh that collides.
    bool leaf, anchored;
    bool seams; // Whether `surface`, or its absence, is good beside a coarser node.
} ks_entry;

typedef enum ks_progress { KS_WAITING, KS_RESERVED, KS_RUNNING, KS_FAILED, KS_DONE } ks_progress;

// What a group does to one place.
typedef struct ks_group_item {
    ks_entry next;        // Its entry after the switch. Holds a reference to the surface.
    bool build;           // The surface is to be built anew, in place of any that `next` has.
    bool built, same;     // It has been; it came out as it was.
    ks_span changed;      // The samples to patch that one for, if it has one.
    bool renew[KS_SLOTS]; // The mesh is to be replaced, if only by none.
    bool make[KS_SLOTS];  // The job has yet to make it.
    karst_mesh_id kept[KS_SLOTS]; // The mesh that stays if the new one is like it.
    bool collides;                // The job is to cache its collider.
    bool drawn_alike;             // It was a leaf, with the same neighbours.
    bool collided_alike;          // It had the same error.
    bool adopts;                  // Its drawn mesh is the one that is staged.
    bool optional;                // Only a change of levels calls for it.
    bool staged;                  // It is for a later switch.
    void *made[KS_SLOTS];         // Until it is handed over.
    ks_progress progress; // Guarded by the queue's mutex, as is all above while it is running.
    double rank;          // Lower ones are built first.
    uint64_t ns[KS_TIMER_COUNT];
} ks_group_item;

// All that one switch changes, made from one snapshot.
typedef struct ks_group {
    const karst_snapshot *snapshot; // NULL when there is no group.
    KS_VEC(ks_group_item) items;    // Those that need a job come first.
    size_t job_count;
    size_t water_count;      // Of those, the next patches of the water's queue.
    size_t handed[KS_SLOTS]; // Every item before these has been handed over.
    size_t unready[KS_SLOTS];
    bool moves;          // It shows the wanted cut.
    size_t batch_end;    // Where the backlog goes on after it.
    int32_t slow_frames; // In which jobs or a budget held it up.
    uint64_t edited_ns, mesh_bytes;
} ks_group;

// One slot of the table behind karst_mesh_id.
typedef struct ks_handle {
    karst_mesh_id id; // Its last one. 0 at first.
    void *mesh;       // NULL once its arrays are freed.
    karst_mesh_use use;
    uint32_t triangles;
    bool unready, awaited; // The latter if the group in flight waits for it.
} ks_handle;

// The patches in which the water that is shown differs from that of `snapshot`.
typedef struct ks_water_queue {
    const karst_snapshot *snapshot;
    KS_VEC(uint64_t) patches;
    ks_map queued;
    KS_VEC(ks_entry) waiting; // The first of them, handed over and hidden. It has room for all.
    size_t allowance;         // How many the host takes in a frame. 0 until that is known.
    int32_t passes;           // Groups since one last had any.
} ks_water_queue;

typedef KS_VEC(karst_mesh_id) ks_ids;
typedef struct ks_job_queue ks_job_queue;

struct karst_view {
    karst_context *context;
    karst_view_def def;
    ks_buffers buffers;
    ks_job_queue *queue;
    KS_VEC(karst_point) viewers;
    KS_VEC(karst_simplified_anchor) anchors;
    bool levels_due, anchors_due;
    karst_stage hold;

    const karst_snapshot *newest, *planned, *shown;
    bool misread; // Planning could not read some ground, so all that it concluded is in doubt.
    ks_lookout lookout;
    uint64_t newest_since_ns; // When `newest` first differed from `planned`.
    int32_t coarsest;
    uint32_t hidden; // The KS_WALL_ flags of those that no viewer can see.
    ks_cut cut;
    ks_nodes changed; // Split or joined, and not yet marked.
    ks_nodes splits;  // Made since levels were last shown.
    bool leaping;     // A viewer has jumped, and the cut is on its way to follow in one step.
    bool leapt_again; // Since levels were last shown.
    bool urgent_due;  // An edit may call for splits that cannot wait.
    bool moves_due;   // Some cannot wait to be staged.
    int32_t measured; // Nodes whose error this update has measured.
    ks_map anchored;
    ks_map marks, moves; // For edits and anchors, and for levels.

    KS_VEC(uint64_t) backlog;   // The places to stage, nearest first.
    size_t backlog_done, batch; // The latter is how many the host takes in a few frames.
    KS_VEC(ks_entry) staged;    // One that is no `leaf` has been dropped.
    ks_map staged_at;

    KS_VEC(ks_entry) entries;
    ks_map entry_at; // Indices into `entries`.
    ks_group group;
    ks_water_queue water;

    KS_VEC(ks_handle) handles;
    KS_VEC(uint32_t) free_slots;
    ks_ids shown_ids, hidden_ids;   // Of the last switch, which the host may still be reading.
    ks_ids next_shown, next_hidden; // Room for those of the next.
    ks_ids releases; // The first `released` have had their event, and go at the next update.
    size_t released;
    karst_event event;
    uint64_t event_ns, frame_ns; // When the last event was given; what the frame's have taken.
    int32_t frame_count;
    bool held_up;              // By a budget, in this frame.
    bool arrays_due;           // Those of `shown_ids` are to be freed at the next update.
    bool event_open, switched; // A frame has one switch at most.

    uint64_t ns[KS_TIMER_COUNT];
    karst_view_stats stats;
};

static inline bool ks_view_is_leaf(const karst_view *view, karst_node node) {
    return node.level <= KARST_MAX_LEVEL && ks_cut_is_split(&view->cut, ks_node_parent(node)) &&
           !ks_cut_is_split(&view->cut, node);
}

static inline ks_entry *ks_view_entry(const karst_view *view, uint64_t id) {
    const ks_map_entry *found = ks_map_find(&view->entry_at, id);
    return found ? &view->entries.items[found->number] : NULL;
}

static inline ks_entry *ks_view_staged(const karst_view *view, uint64_t id) {
    const ks_map_entry *found = ks_map_find(&view->staged_at, id);
    return found && view->staged.items[found->number].leaf ? &view->staged.items[found->number]
                                                           : NULL;
}

// How a leaf is drawn.
static inline ks_assembly ks_view_assembly(const karst_view *view, const ks_entry *entry) {
    return (ks_assembly){entry->neighbours, view->def.arrays, view->def.solid != 0, view->hidden,
                         view->def.by_error && ks_node_of_id(entry->id).level > 0};
}

static inline bool ks_view_mark(karst_view *view, uint64_t id, uint64_t why) {
    ks_map_entry *mark = ks_map_add(view->context, &view->marks, id);
    if (mark) mark->number |= why;
    return mark != NULL;
}

// Every function that returns bool is false when out of memory.

// stale.c
bool ks_view_mark_stale(karst_view *view); // Marks what differs between `planned` and `newest`.
bool ks_view_mark_walls(karst_view *view, uint32_t walls); // Marks the places that may hold them.
ks_span ks_mark_samples(uint64_t id, uint64_t mark);       // The box of a mark with KS_STALE_BOX.

// reasons.c: remembers, in each split's entry of the cut, what calls for splitting its children.
uint32_t
ks_view_useless_children(const ks_map_entry *parent); // A bit for each that is known to be.
// Whether a node is to be split for a viewer at `distance`, in its widths.
bool ks_view_wants_split(karst_view *view, const ks_field *field, ks_map_entry *parent,
                         karst_node node, double distance, double detail);
void ks_view_forget_reasons(karst_view *view, const karst_box *boxes, size_t count);
void ks_view_recheck_reasons(karst_view *view, karst_box edits); // Where only bricks changed.
double ks_view_distance(const karst_view *view, const ks_field *field,
                        karst_node node); // In widths.

// choose.c
bool ks_view_start_cut(karst_view *view);
bool ks_view_choose_walls(karst_view *view);
bool ks_view_choose_levels(karst_view *view, bool optional); // Or only the splits that cannot wait.
bool ks_view_splits_are_unwanted(const karst_view *view);

// anchors.c
bool ks_view_choose_anchored(karst_view *view);
float ks_view_anchored_error(const karst_view *view, uint64_t id); // 0 if it is not anchored.

// water.c
bool ks_view_queue_water(karst_view *view); // Moves on to `newest`, unless some patches wait.
size_t ks_view_water_room(const karst_view *view); // In the group that has just been listed.
void ks_view_keep_water(karst_view *view);         // The finished group's patches begin to wait.
void ks_view_water_shown(karst_view *view);        // Empties the queue.

static inline bool ks_view_water_is_whole(const karst_view *view) {
    return view->water.waiting.count && view->water.waiting.count == view->water.patches.count;
}

// plan.c: starts a group if there is none and there is work.
bool ks_view_plan(karst_view *view);

// job_queue.c: runs the group's jobs.
ks_job_queue *ks_job_queue_create(karst_view *view);
void ks_job_queue_destroy(ks_job_queue *queue);
void ks_job_queue_open(ks_job_queue *queue);     // Lets jobs take the group's items.
void ks_job_queue_dispatch(ks_job_queue *queue); // Starts as many jobs as may be in flight.
void ks_job_queue_help(ks_job_queue *queue, double budget_ms);
void ks_job_queue_close(ks_job_queue *queue); // Waits for running items, and starts no more.
void ks_job_queue_wait(ks_job_queue *queue);  // Waits for running items.
// Queues failed items again, and gives the cause of one of them; else `result`.
karst_result ks_job_queue_retry(ks_job_queue *queue, karst_result result, karst_error *error);
size_t ks_job_queue_built(ks_job_queue *queue); // How many items from the first on are done.
int32_t ks_job_queue_in_flight(ks_job_queue *queue);

// publish.c
karst_stage ks_view_stage(const karst_view *view);
size_t ks_view_first_batch(const karst_view *view);
void ks_view_start_frame(karst_view *view);
void ks_view_drop_group(karst_view *view);
void ks_view_drop_staged(karst_view *view, ks_entry *staged); // Releases its mesh.
void ks_view_await(karst_view *view, karst_mesh_id staged);   // The group in flight is to show it.
void ks_view_free_mesh(karst_view *view, karst_mesh_use use, const void *mesh);

// validate.c: names the first broken rule, or gives NULL. Sanitizer builds ask after each switch.
const char *ks_view_validate(const karst_view *view);

static inline karst_mesh_use ks_use_of(uint64_t id, int32_t slot) {
    return id & KS_WATER_PLACE ? KARST_USE_WATER : (karst_mesh_use)slot;
}

#endif
