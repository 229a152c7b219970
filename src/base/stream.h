// stream.h: work that is made on any thread and taken in order on the caller's.
#ifndef KS_STREAM_H
#define KS_STREAM_H

#include "base/context.h"

typedef struct ks_stream {
    size_t count;
    size_t room; // Item i is not made until item i - room has been taken.
    void (*make)(void *user, size_t index);
    // Gets every item that was made, even after it has returned false, which stops the making.
    bool (*take)(void *user, size_t index);
    void *user;
} ks_stream;

// Jobs never wait: when there is no room they end, and new ones are started later.
void ks_stream_run(karst_context *context, const ks_stream *stream);

#endif
