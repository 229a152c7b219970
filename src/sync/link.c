// link.c: packets, their acknowledgements, and sending again.
#include "sync/link.h"

#include "store/block.h"

#define MAGIC 'K'
#define CHECKSUM_BYTES 8
#define FIXED_BYTES 10
#define SEGMENT_BYTES                                                                              \
    (KARST_MAX_PACKET_BYTES - FIXED_BYTES - 2 * KS_WHOLE_BYTES - 1 - KS_WINDOW / 8 - CHECKSUM_BYTES)

#define ACK_DELAY_S 0.03 // Between packets that only acknowledge.
#define CALL_S 0.1       // Between calls that have had no answer.
#define KEEP_ALIVE_S 0.5
#define BURST_S 0.1 // Of the budget may be saved up.

void ks_link_init(ks_link *link, karst_context *context, bool calls, double budget,
                  size_t max_message) {
    memset(link, 0, sizeof *link);
    link->context = context;
    link->calls = calls;
    link->budget = budget;
    link->max_message = max_message;
    link->spoke_s = -KEEP_ALIVE_S;
    const uint64_t unique = atomic_fetch_add(&context->last_id, 1) ^ (uintptr_t)link << 16;
    link->nonce = (uint32_t)ks_mix64(ks_mix64(unique) + ks_now_ns(context)) | 1;
}

void ks_link_free(ks_link *link) {
    for (size_t i = 0; i < KS_WINDOW; i++) ks_free(link->context, link->early[i]);
    ks_free(link->context, link->inbox.items);
    ks_free(link->context, link->outbox.items);
}

void ks_link_describe(const ks_link *link, karst_sync_status *status) {
    status->round_trip_s = link->round_trip_s;
    status->bytes_sent = link->bytes_sent;
    status->bytes_received = link->bytes_received;
}

void ks_packet_seal(uint8_t *packet, size_t bytes) {
    const uint64_t checksum = ks_hash_bytes(packet, bytes - CHECKSUM_BYTES, MAGIC);
    memcpy(packet + bytes - CHECKSUM_BYTES, &checksum, CHECKSUM_BYTES);
}

// Receiving.

typedef struct packet {
    uint8_t protocol;
    uint32_t sender, receiver;
    uint64_t first_missing, number;
    const uint8_t *bits, *segment;
    size_t bit_count, segment_size;
} packet;

static bool parse(const uint8_t *data, size_t bytes, packet *p) {
    *p = (packet){0};
    if (bytes < FIXED_BYTES + CHECKSUM_BYTES || data[0] != MAGIC) return false;
    const uint64_t checksum = ks_hash_bytes(data, bytes - CHECKSUM_BYTES, MAGIC);
    if (memcmp(&checksum, data + bytes - CHECKSUM_BYTES, CHECKSUM_BYTES) != 0) return false;
    ks_reader in = {data + 1, bytes - 1 - CHECKSUM_BYTES, false};
    ks_read_bytes(&in, &p->protocol, 1);
    ks_read_bytes(&in, &p->sender, 4);
    ks_read_bytes(&in, &p->receiver, 4);
    if (p->protocol != KS_PROTOCOL) return true;

    p->first_missing = ks_read_whole(&in, INT64_MAX);
    p->bit_count = 8 * (size_t)ks_read_whole(&in, KS_WINDOW / 8);
    p->bits = ks_read_span(&in, p->bit_count / 8);
    if (!ks_read_more(&in)) return !in.damaged;
    p->number = ks_read_whole(&in, INT64_MAX);
    p->segment_size = in.left;
    p->segment = ks_read_span(&in, in.left);
    return !in.damaged && p->segment_size;
}

static void deliver(ks_link *link, const uint8_t *segment, size_t size) {
    memcpy(link->inbox.items + link->inbox.count, segment, size);
    link->inbox.count += size;
    link->first_missing++;
}

// False when out of memory, with nothing changed.
static bool take_segment(ks_link *link, const packet *p) {
    const size_t slot = (size_t)(p->number % KS_WINDOW);
    if (p->number < link->first_missing || link->early[slot]) return true;
    if (p->number > link->first_missing) {
        link->early[slot] = ks_alloc(link->context, KARST_OWNER_OTHER, 1, p->segment_size);
        if (!link->early[slot]) return false;
        memcpy(link->early[slot], p->segment, p->segment_size);
        link->early_sizes[slot] = (uint16_t)p->segment_size;
        link->early_count++;
        return true;
    }

    // It is the one that was missing, so those that waited for it follow.
    const size_t room = ((size_t)link->early_count + 1) * KARST_MAX_PACKET_BYTES;
    if (!KS_RESERVE(link->context, link->inbox, link->inbox.count + room)) return false;
    deliver(link, p->segment, p->segment_size);
    for (size_t next; link->early[next = (size_t)(link->first_missing % KS_WINDOW)];) {
        deliver(link, link->early[next], link->early_sizes[next]);
        ks_free(link->context, link->early[next]);
        link->early[next] = NULL;
        link->early_count--;
    }
    return true;
}

// The round trip is smoothed as in TCP, and by Karn's rule only first tries count.
static void acknowledge(ks_link *link, uint64_t number) {
    ks_segment *segment = &link->segments[number % KS_WINDOW];
    if (number < link->first_unacked || number >= link->next_segment || segment->acked) return;
    segment->acked = true;
    if (segment->tries > 1) return;
    const double sample = link->now_s - segment->sent_s;
    if (link->round_trip_s == 0.0) {
        link->round_trip_s = sample;
        link->jitter_s = sample / 4.0;
    }
    link->jitter_s += (fabs(sample - link->round_trip_s) - link->jitter_s) / 4.0;
    link->round_trip_s += (sample - link->round_trip_s) / 8.0;
}

static void take_acks(ks_link *link, const packet *p) {
    for (uint64_t number = link->first_unacked; number < p->first_missing; number++)
        acknowledge(link, number);
    for (size_t i = 0; i < p->bit_count; i++)
        if (p->bits[i / 8] >> i % 8 & 1) acknowledge(link, p->first_missing + 1 + i);
    while (link->first_unacked < link->next_segment &&
           link->segments[link->first_unacked % KS_WINDOW].acked) {
        link->first_unacked++;
        link->acked_s = link->now_s;
    }

    // Forget what has arrived, once that is half of the outbox.
    const size_t kept = (size_t)ks_link_unacked(link), arrived = link->outbox.count - kept;
    if (!arrived || arrived < kept) return;
    memmove(link->outbox.items, link->outbox.items + arrived, kept);
    link->outbox.count = kept;
    link->outbox_offset += arrived;
}

karst_result ks_link_receive(ks_link *link, const void *data, size_t bytes, karst_error *error) {
    if (bytes > KARST_MAX_PACKET_BYTES)
        return KS_FAIL(error, KARST_ERR_LIMIT, "a packet has %zu bytes, and the most is %d", bytes,
                       KARST_MAX_PACKET_BYTES);
    packet p;
    if (!data || !parse(data, bytes, &p))
        return KS_FAIL(error, KARST_ERR_DAMAGED, "a packet is damaged, or is not karst's");
    const bool is_call = !link->calls && !link->connected && !p.receiver;
    const bool is_ours = p.receiver == link->nonce && (!link->connected || p.sender == link->peer);
    if ((!is_call && !is_ours) || (link->connected && p.protocol != KS_PROTOCOL))
        return KS_FAIL(error, KARST_ERR_STATE, "a packet belongs to another connection");
    if (is_call || p.protocol != KS_PROTOCOL) {
        link->peer = p.sender;
        link->other_protocol = p.protocol != KS_PROTOCOL;
        link->owes_ack = true;
        link->called_s = link->now_s;
        return KARST_OK;
    }

    if (p.first_missing > link->next_segment || p.number >= link->first_missing + KS_WINDOW)
        return KS_FAIL(error, KARST_ERR_DAMAGED, "a packet is ahead of its connection");
    if (p.segment && link->inbox.count - link->inbox_read > link->max_message + KS_WHOLE_BYTES)
        return KS_FAIL(error, KARST_ERR_LIMIT, "packets come faster than they are used");
    if (p.segment && !take_segment(link, &p)) return KS_NO_MEMORY(error);
    take_acks(link, &p);
    link->owes_ack |= p.segment || !link->connected;
    link->peer = p.sender;
    link->connected = true;
    link->heard_s = link->now_s;
    link->bytes_received += bytes;
    return KARST_OK;
}

bool ks_link_peek(const ks_link *link, ks_reader *message) {
    const size_t unread = link->inbox.count - link->inbox_read;
    if (!unread) return false;
    *message = (ks_reader){link->inbox.items + link->inbox_read, unread, false};
    const uint64_t size = ks_read_whole(message, link->max_message);
    if (message->damaged) return unread >= KS_WHOLE_BYTES;
    if (size > message->left) return false;
    message->left = (size_t)size;
    return true;
}

void ks_link_drop(ks_link *link) {
    ks_reader message;
    if (!ks_link_peek(link, &message)) return;
    link->inbox_read = (size_t)(message.next - link->inbox.items) + message.left;
    const size_t unread = link->inbox.count - link->inbox_read;
    if (unread > link->inbox_read) return;
    memmove(link->inbox.items, link->inbox.items + link->inbox_read, unread);
    link->inbox.count = unread;
    link->inbox_read = 0;
}

// Sending.

bool ks_link_reserve(ks_link *link, const ks_writer *message) {
    const size_t room = link->outbox.count + KS_WHOLE_BYTES + message->bytes.count;
    return !message->starved && KS_RESERVE(link->context, link->outbox, room);
}

bool ks_link_post(ks_link *link, const ks_writer *message) {
    const size_t size = message->bytes.count;
    if (!ks_link_reserve(link, message)) return false;
    link->outbox.count += ks_whole_encode(size, link->outbox.items + link->outbox.count);
    memcpy(link->outbox.items + link->outbox.count, message->bytes.items, size);
    link->outbox.count += size;
    return true;
}

uint64_t ks_link_unacked(const ks_link *link) {
    const bool waits = link->first_unacked < link->next_segment;
    return link->outbox_offset + link->outbox.count -
           (waits ? link->segments[link->first_unacked % KS_WINDOW].offset : link->cut);
}

void ks_link_advance(ks_link *link, double seconds) {
    // A pause of this end's own, as for loading, is no silence of the other's.
    link->now_s += ks_fmin(seconds, KEEP_ALIVE_S);
    if (link->first_unacked == link->next_segment) link->acked_s = link->now_s;
    link->tokens = ks_fmin(link->tokens + link->budget * seconds,
                           link->budget * ks_fclamp(seconds, BURST_S, 1.0));
}

static size_t write_header(const ks_link *link, uint8_t *out) {
    out[0] = MAGIC;
    out[1] = KS_PROTOCOL;
    memcpy(out + 2, &link->nonce, 4);
    memcpy(out + 6, &link->peer, 4);
    const size_t size = FIXED_BYTES + ks_whole_encode(link->first_missing, out + FIXED_BYTES);
    uint8_t *count = out + size, *bits = count + 1;
    memset(count, 0, 1 + KS_WINDOW / 8);
    for (int32_t i = 0, left = link->early_count; left; i++) {
        if (!link->early[(link->first_missing + 1 + (uint64_t)i) % KS_WINDOW]) continue;
        bits[i / 8] |= (uint8_t)(1 << i % 8);
        *count = (uint8_t)(i / 8 + 1);
        left--;
    }
    return size + 1 + *count;
}

// With no segment, the packet only acknowledges.
static void emit(ks_link *link, ks_segment *segment, uint64_t number, karst_replica_packet_fn *send,
                 void *user) {
    uint8_t bytes[KARST_MAX_PACKET_BYTES];
    size_t size = write_header(link, bytes);
    if (segment) {
        size += ks_whole_encode(number, bytes + size);
        memcpy(bytes + size, link->outbox.items + (segment->offset - link->outbox_offset),
               segment->size);
        size += segment->size;
        segment->sent_s = link->now_s;
        segment->tries = (uint8_t)ks_min(segment->tries + 1, 255);
    }
    size += CHECKSUM_BYTES;
    ks_packet_seal(bytes, size);
    link->tokens -= (double)size;
    link->bytes_sent += size;
    link->spoke_s = link->now_s;
    link->owes_ack = false;
    send(user, bytes, size);
}

static bool is_overdue(const ks_link *link, const ks_segment *segment) {
    const double patience_s = link->round_trip_s == 0.0
                                  ? 0.5
                                  : link->round_trip_s + 4.0 * link->jitter_s + 2.0 * ACK_DELAY_S;
    const double backoff = ks_min(ks_max(segment->tries - 1, 1), 4);
    return !segment->acked && link->now_s - segment->sent_s >= patience_s * backoff;
}

static void send_segments(ks_link *link, karst_replica_packet_fn *send, void *user) {
    for (uint64_t n = link->first_unacked; n < link->next_segment && link->tokens > 0.0; n++)
        if (is_overdue(link, &link->segments[n % KS_WINDOW]))
            emit(link, &link->segments[n % KS_WINDOW], n, send, user);
    while (link->tokens > 0.0 && ks_link_unsent(link) &&
           link->next_segment < link->first_unacked + KS_WINDOW) {
        const uint64_t size = ks_link_unsent(link), number = link->next_segment++;
        ks_segment *segment = &link->segments[number % KS_WINDOW];
        *segment = (ks_segment){.offset = link->cut,
                                .size = (uint16_t)(size < SEGMENT_BYTES ? size : SEGMENT_BYTES)};
        link->cut += segment->size;
        emit(link, segment, number, send, user);
    }
}

void ks_link_flush(ks_link *link, karst_replica_packet_fn *send, void *user) {
    if (link->connected) send_segments(link, send, user);

    // Until it is connected, the end that is called only ever answers.
    const double quiet_s = link->now_s - link->spoke_s;
    const bool due = link->connected ? quiet_s >= (link->owes_ack ? ACK_DELAY_S : KEEP_ALIVE_S)
                     : link->calls   ? quiet_s >= CALL_S
                                     : link->owes_ack;
    if (due) emit(link, NULL, 0, send, user);
}
