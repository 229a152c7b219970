// link.h: messages that arrive once and in order, over packets that need not.
//
// The method is selective repeat: the stream is cut into numbered segments, each packet says which
// have come, and one that stays unanswered is sent again. A token bucket keeps to a budget.
//
//     'K' | protocol | u32 sender's nonce | u32 receiver's nonce | the first segment that is
//     missing | count of bytes, and bits for those after it | [segment's number | its bytes] | u64
//     checksum
//
// Every later protocol keeps the first four fields and the last. An end sends segments only once
// the other has echoed its nonce, so no packet of an earlier connection is taken for one of this.
#ifndef KS_LINK_H
#define KS_LINK_H

#include <karst/sync.h>

#include "sync/wire.h"

#define KS_WINDOW 256 // Segments on their way.

typedef struct ks_segment {
    uint64_t offset; // In the stream.
    double sent_s;
    uint16_t size;
    uint8_t tries;
    bool acked;
} ks_segment;

typedef struct ks_link {
    karst_context *context;
    bool calls; // This end speaks first.
    uint32_t nonce, peer;
    bool connected, other_protocol, owes_ack;
    double now_s, called_s, heard_s, acked_s, spoke_s, round_trip_s, jitter_s;
    double budget, tokens; // Bytes a second, and those that may go now.
    uint64_t bytes_sent, bytes_received;
    // Outwards. `outbox` starts at `outbox_offset` of the stream, and `cut` is where segments end.
    KS_VEC(uint8_t) outbox;
    uint64_t outbox_offset, cut, first_unacked, next_segment;
    ks_segment segments[KS_WINDOW];
    // Inwards.
    KS_VEC(uint8_t) inbox;
    size_t inbox_read, max_message;
    uint64_t first_missing;
    int32_t early_count;
    uint8_t *early[KS_WINDOW]; // Segments that came before their turn.
    uint16_t early_sizes[KS_WINDOW];
} ks_link;

void ks_link_init(ks_link *link, karst_context *context, bool calls, double budget,
                  size_t max_message);
void ks_link_free(ks_link *link);

// A packet that fails changes nothing.
karst_result ks_link_receive(ks_link *link, const void *data, size_t bytes, karst_error *error);

// Gives the oldest message that has come whole, if there is one, until it is dropped. One that is
// too long is given as damaged.
bool ks_link_peek(const ks_link *link, ks_reader *message);
void ks_link_drop(ks_link *link);

// False, with nothing queued, when out of memory or if the writer was.
bool ks_link_reserve(ks_link *link, const ks_writer *message); // Then posting it cannot fail.
bool ks_link_post(ks_link *link, const ks_writer *message);

void ks_link_advance(ks_link *link, double seconds);
void ks_link_flush(ks_link *link, karst_replica_packet_fn *send, void *user);

// Bytes that have been posted and not sent, and those that are not known to have arrived.
static inline uint64_t ks_link_unsent(const ks_link *link) {
    return link->outbox_offset + link->outbox.count - link->cut;
}
uint64_t ks_link_unacked(const ks_link *link);

// How long the other end has sent nothing, or has left the oldest segment unacknowledged.
static inline double ks_link_silence_s(const ks_link *link) {
    return link->now_s - ks_fmin(link->heard_s, link->acked_s);
}

// Fills the fields that the link knows.
void ks_link_describe(const ks_link *link, karst_sync_status *status);

// Writes the checksum of a packet of at least eight bytes.
void ks_packet_seal(uint8_t *packet, size_t bytes);

#endif
