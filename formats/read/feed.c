// feed.c: see feed.h.
#include "read/feed.h"

#define LEAST_BYTES 65536

// A CR at the very end may be the first half of CRLF.
static size_t whole_lines(const char *bytes, size_t length) {
    if (bytes[length - 1] == '\r') length--;
    while (length && bytes[length - 1] != '\n' && bytes[length - 1] != '\r') length--;
    return length;
}

static karst_result fill(kf_feed *feed, uint64_t offset, karst_error *error) {
    const kf_source *source = feed->source;
    const uint64_t left = source->size - offset;
    feed->offset = offset;
    feed->length = 0;
    for (size_t wanted = feed->room ? feed->room : LEAST_BYTES; !feed->length; wanted *= 2) {
        KF_TRY(kf_check_length(source->name, wanted, error));
        if (!kf_reserve(source->context, (void **)&feed->bytes, &feed->room, wanted, 1))
            return KF_NO_MEMORY(error);
        const size_t bytes = left < wanted ? (size_t)left : wanted;
        KF_TRY(kf_source_read(source, offset, feed->bytes, bytes, error));
        feed->length = bytes == left ? bytes : whole_lines(feed->bytes, bytes);
    }
    return KARST_OK;
}

kf_span kf_feed_from(kf_feed *feed, uint64_t offset) {
    const bool held = offset >= feed->offset && offset - feed->offset < feed->length;
    if (feed->fault.code != KARST_OK || offset >= feed->source->size ||
        (!held && fill(feed, offset, &feed->fault) != KARST_OK))
        return kf_span_of("");
    return (kf_span){feed->bytes + (offset - feed->offset), feed->bytes + feed->length};
}
