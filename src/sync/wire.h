// wire.h: the messages between a server and a replica, and the numbers that they are made of.
// Writers and readers remember a failure, so a caller asks once, at the end.
#ifndef KS_WIRE_H
#define KS_WIRE_H

#include "base/context.h"
#include "base/maths.h"

// Raise it with any change to a packet, to the start of HELLO up to its signature, or to WELCOME.
// Two releases get no further than those, so all else may change freely.
#define KS_PROTOCOL 1

#define KS_MAX_STEP_SECTORS 256

typedef enum ks_message {
    // To the server.
    KS_SAY_HELLO,   // The release's signature, the map's hash, whether zstd is there, the viewer.
    KS_SAY_SURVEY,  // The digest of each district in which the replica differs from the map.
    KS_SAY_DETAIL,  // The digests of the sectors in the districts that were asked for.
    KS_SAY_MISSED,  // The digests of sectors that came out wrong.
    KS_SAY_VIEWER,  // A point.
    KS_SAY_REQUEST, // A command.
    // To a replica.
    KS_SAY_WELCOME, // A karst_connection.
    KS_SAY_ASK,     // Districts.
    KS_SAY_SECTOR,  // Its id, whether to start from the map, its check, and its blocks.
    KS_SAY_STEP,    // A command, and the id and check of each sector that it changed.
    KS_SAY_HOLD,    // Show nothing new until the next outcome.
    KS_SAY_OUTCOME, // A verdict, and the yields.
    KS_SAY_READY,   // A point, and how far around it the ground has been sent.
    KS_SAY_AUDIT,   // The sum of all digests.
    KS_SAY_PIECE    // Its id; unless it has gone its pose; if it is new its bytes.
} ks_message;

// Start from {.context = context}. Free `bytes.items`.
typedef struct ks_writer {
    karst_context *context;
    KS_VEC(uint8_t) bytes;
    bool starved;
} ks_writer;

void ks_write_begin(ks_writer *out, ks_message kind); // Empties it first.
uint8_t *ks_write_room(ks_writer *out, size_t size);  // After its end, or NULL. It adds nothing.
void ks_write_bytes(ks_writer *out, const void *data, size_t size);
void ks_write_whole(ks_writer *out, uint64_t value); // As LEB128.
void ks_write_signed(ks_writer *out, int64_t value);
void ks_write_number(ks_writer *out, double value); // Exact, and short for whole 1024ths.
void ks_write_point(ks_writer *out, karst_point point);

#define KS_WHOLE_BYTES 10 // At most.
size_t ks_whole_encode(uint64_t value, uint8_t bytes[KS_WHOLE_BYTES]);

// Its bytes are untrusted. Past a failure it gives zeros.
typedef struct ks_reader {
    const uint8_t *next;
    size_t left;
    bool damaged;
} ks_reader;

const uint8_t *ks_read_span(ks_reader *in, uint64_t size); // NULL after a failure.
void ks_read_bytes(ks_reader *in, void *data, size_t size);
uint64_t ks_read_whole(ks_reader *in, uint64_t most);
int64_t ks_read_signed(ks_reader *in, int64_t most);
double ks_read_number(ks_reader *in);     // Never NaN.
karst_point ks_read_point(ks_reader *in); // Finite.

static inline bool ks_read_more(const ks_reader *in) {
    return in->left && !in->damaged;
}
static inline bool ks_read_ended(const ks_reader *in) {
    return !in->left && !in->damaged;
}

// Maps 0, -1, 1, -2... to 0, 1, 2, 3..., and back.
static inline uint64_t ks_zigzag(int64_t value) {
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}
static inline int64_t ks_unzigzag(uint64_t code) {
    return (int64_t)(code >> 1) ^ -(int64_t)(code & 1);
}

// To the nearest 1024th, which is short on the wire.
double ks_wire_round(double value);
karst_point ks_wire_round_point(karst_point point);

#endif
