// border.h: where awake water meets a sleeping stream.
//
// These are the usual boundary conditions of a river model. A pipe that ran out of the stream when
// it fell asleep keeps its flow. Through any other, the awake water runs in against the stream's
// fixed head. The stream passes on just what it gets, by scaling all its outflows alike. Its tiles
// wake where that no longer describes them, so waking spreads as far as the change does.
#ifndef KS_WATER_BORDER_H
#define KS_WATER_BORDER_H

#include "water/move.h"

// A pipe between an awake span and a stream's.
typedef struct ks_port {
    ks_place awake, asleep;
    int32_t side;    // Of the awake one.
    int32_t outflow; // From that, in units a step.
    size_t reach;
} ks_port;

// A stream that touches awake tiles.
typedef struct ks_reach {
    int32_t id;
    ks_live *contact; // One of its tiles that does.
    ks_water_stream stream;
    int64_t intake, output; // Through them. The output is before scaling.
    int64_t left;           // Of what it got.
    size_t last_output;     // That port, which takes what rounding leaves.
    bool has_intake;
} ks_reach;

// Kept from one step to the next. Start from all zeros.
typedef struct ks_border {
    KS_VEC(ks_port) ports;
    KS_VEC(ks_reach) reaches;
    KS_VEC(ks_live *) waking;
} ks_border;

// Before the water moves. Takes the streams that it finds out of the sum in `sleeping`.
void ks_border_find(ks_border *border, ks_water_mover *mover, ks_water_stream *sleeping);

// After it has moved: moves the water through the ports, and wakes what must.
void ks_border_trade(ks_border *border, ks_water_mover *mover);

void ks_border_free(karst_context *context, ks_border *border);

#endif
