// stream.h: water in steady flow, which sleeps.
//
// Time stands still for the tiles of a *stream*, which keeps every volume exact: what enters it
// leaves it in the same step. While nothing beside it is awake, that is counted in a memo, which is
// not hashed. Its tiles wake one by one, and what is left of it trades with them (see border.h).
#ifndef KS_WATER_STREAM_H
#define KS_WATER_STREAM_H

#include "water/work.h"

#define KS_FROM_STREAM KS_ACCOUNTS // In place of an account.

// Water that enters or leaves the world in one tile, in one step.
typedef struct ks_passage {
    ks_live *live;
    ks_account account;
    bool regulated; // A level decides how much.
    int64_t units;
} ks_passage;

typedef KS_VEC(ks_passage) ks_passages;

// Puts some awake tiles to sleep, as one stream with those beside them. Other tiles' passages are
// passed over. Those of one tile and account are summed, and may be negative.
void ks_water_stream_make(ks_water *water, ks_live *const *tiles, size_t count,
                          const ks_passages *passages);

// Takes a tile that has woken out of its stream. The stream's record is stale until it is mended.
void ks_water_stream_leave(ks_water *water, ks_live *live);

// Splits the streams that have lost tiles wherever they have come apart. It also does all reviews.
void ks_water_streams_mend(ks_water *water);

static inline int64_t ks_stream_entries(const ks_water_stream *stream) {
    return stream->rates[KS_SPRUNG] + stream->rates[KS_FROM_SEA];
}
int64_t ks_stream_exits(const ks_water_stream *stream);

// Scales the exits so that they take `total` together.
void ks_stream_scale_exits(ks_water_stream *stream, int64_t total);

// The sum of all streams, each with its exits scaled to its entries.
ks_water_stream ks_water_streams_sum(const karst_snapshot *snapshot);

// What has passed through sleeping streams.
void ks_water_streams_passed(const karst_snapshot *snapshot, uint64_t accounts[KS_ACCOUNTS]);
bool ks_water_streams_pass(karst_snapshot *draft, const uint64_t more[KS_ACCOUNTS]);

#endif
