// spline_survey.h: the splines in a window, set out as stations with straight pieces between them.
//
// A survey knows where each line is a tunnel or a bridge, and has bent roads to meet each other.
// What a station gets depends only on what lies near it. So any window that reaches far enough
// around a place gives it the same stations to the bit, and an edit costs by its own stretch.
#ifndef KS_SPLINE_SURVEY_H
#define KS_SPLINE_SURVEY_H

#include "land/spline_network.h"

#define KS_RAMP_M 40.0    // The longest stretch over which a road bends to meet another.
#define KS_BRANCH_M 30.0  // A road that ends on another counts as its branch for this far.
#define KS_OVERPASS_M 2.5 // A tunnel that is further above or below a road passes it by.
#define KS_JUNCTION_PASSES 2

// What is drawn of a station, and of the piece that starts at it. It has no padding.
typedef struct ks_section {
    karst_point at;
    double half, falloff;
    double tilt;             // The rise for each metre to the right.
    double presence;         // It shapes the ground fully from 1 up, and not at all from 0 down.
    double length;           // Of the piece, seen from above.
    double ahead_x, ahead_z; // Its direction, or 0.
    uint16_t bridge, bored;  // Whether the piece is a bridge, and whether it is in a tunnel's tube.
    uint16_t is_end, yields; // Whether the line ends here, and whether it is bent to meet another.
} ks_section;

typedef struct ks_station {
    ks_section is;
    int32_t previous, next; // Or -1, at the end of the line or of the window.
} ks_station;

// Some stations of one line, and a box around the middle of their pieces.
typedef struct ks_chunk {
    int32_t line, first, end;
    karst_box box;
    double half, falloff; // The largest.
} ks_chunk;

typedef struct ks_line {
    int32_t id;
    const ks_spline *record;
    int32_t first, end;             // Its stations, in the order of its points.
    int32_t first_chunk, end_chunk; // Its chunks.
} ks_line;

// It borrows the splines' records from its snapshot.
typedef struct ks_survey {
    karst_context *context;
    const ks_layout *layout;
    double spacing; // The wider one.
    KS_VEC(ks_line) lines;
    KS_VEC(ks_station) stations;
    KS_VEC(ks_chunk) chunks;
} ks_survey;

// How far from a changed point or vertex a station can change. A survey is exact for the tiles that
// lie this far inside its window.
double ks_survey_margin_m(const karst_snapshot *snapshot);

// Holds the line from point `span` to the next, at any height.
karst_box ks_span_box(const karst_spline_def *def, int32_t span);
karst_box ks_spline_box(const karst_snapshot *snapshot, int32_t id); // Empty if there is none.

// The most pieces that a span of this spline gets.
int32_t ks_span_piece_limit(const karst_spline_def *def);

// False when out of memory. Free the survey either way.
bool ks_survey_make(const karst_snapshot *snapshot, karst_box window, ks_survey *survey);
// The same for some splines only, of which any may be absent.
bool ks_survey_make_of(const karst_snapshot *snapshot, const ks_spline_ids *ids, karst_box window,
                       ks_survey *survey);
void ks_survey_free(ks_survey *survey);
bool ks_survey_join(ks_survey *survey); // A step of making it.

const ks_line *ks_survey_line(const ks_survey *survey, int32_t id); // Or NULL.

// How far from its middle a line with these sides marks the ground.
double ks_line_reach_m(const ks_survey *survey, const ks_line *line, double half, double falloff);

// Draws a line's planes in some tiles.
bool ks_line_draw(karst_snapshot *draft, const ks_survey *survey, const ks_line *line,
                  const ks_tile_set *tiles, uint64_t *clamped);

// Adds the tiles that lie within `reach` of a box.
bool ks_tile_set_add_near(ks_tile_set *tiles, const ks_layout *layout, karst_box box, double reach);

static inline const ks_section *ks_piece_end(const ks_survey *survey, const ks_station *from) {
    return from->next < 0 ? &from->is : &survey->stations.items[from->next].is;
}

static inline karst_box ks_piece_box(const ks_survey *survey, const ks_station *from) {
    const karst_point a = from->is.at, b = ks_piece_end(survey, from)->at;
    return ks_box_join((karst_box){a, a}, (karst_box){b, b});
}

// The same box at any height.
static inline karst_box ks_box_upright(karst_box box) {
    box.min.y = karst_box_all().min.y;
    box.max.y = karst_box_all().max.y;
    return box;
}

static inline double ks_between(double a, double b, double share) {
    return a + (b - a) * share;
}

// Where a place lies beside a piece, seen from above.
typedef struct ks_offset {
    double ahead, right; // In metres from its start.
    double share;        // Of the piece, at its nearest point.
    double distance;     // From that point.
    double half;         // Of the width there.
} ks_offset;

static inline ks_offset ks_offset_from(const ks_section *a, const ks_section *b, double x,
                                       double z) {
    const double dx = x - a->at.x, dz = z - a->at.z;
    const double ahead = dx * a->ahead_x + dz * a->ahead_z;
    const double along = ks_fclamp(ahead, 0.0, a->length);
    const double ex = dx - along * a->ahead_x, ez = dz - along * a->ahead_z;
    const double share = a->length > 0.0 ? along / a->length : 0.0;
    return (ks_offset){ahead, dz * a->ahead_x - dx * a->ahead_z, share, sqrt(ex * ex + ez * ez),
                       ks_between(a->half, b->half, share)};
}

// The height of a piece's surface, at a share of its length and some metres to its right.
static inline double ks_piece_height(const ks_section *a, const ks_section *b, double share,
                                     double right) {
    const double half = ks_between(a->half, b->half, share);
    return ks_between(a->at.y, b->at.y, share) +
           ks_between(a->tilt, b->tilt, share) * ks_fclamp(right, -half, half);
}

// How far a river's bed, which is a parabola across, lies under its line.
static inline double ks_bed_depth(const ks_spline *spline, ks_offset at) {
    if (at.distance >= at.half) return 0.0;
    const double out = at.distance / at.half;
    return spline->depth_m * (1.0 - out * out);
}

#endif
