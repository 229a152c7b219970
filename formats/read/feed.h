// feed.h: the lines of a text file that is too large to load, a buffer at a time.
#ifndef KF_FEED_H
#define KF_FEED_H

#include "read/text.h"

// Start from a source and zeros, and free `bytes` at the end.
struct kf_feed {
    const kf_source *source;
    char *bytes;
    size_t room, length; // It holds whole lines, and grows for one that is longer.
    uint64_t offset;     // In the file, of its first byte.
    karst_error fault;   // The first failure, after which it has nothing more.
};

// Some whole lines from `offset` on, which last until the next call. Empty at the end of the file.
kf_span kf_feed_from(kf_feed *feed, uint64_t offset);

#endif
