// handles.c: arrows along the world's axes move, and those along the object's own scale. The rings
// are gimbals, so each changes just one of the three angles.
#include "handles.h"

#define REACH 0.12 // A handle's length, over its distance from the eye.
#define GRIP_PX 11.0
#define PIECES 96

static const ink inks[] = {INK_REMOVE, INK_ADD, INK_WATER, INK_PLAIN};

static double *part_of(karst_point *p, int axis) {
    return axis == 0 ? &p->x : axis == 1 ? &p->y : &p->z;
}

static karst_point unit(int axis) {
    return point(axis == 0, axis == 1, axis == 2);
}

karst_point placing_point(const placing *place, karst_point own) {
    const karst_point s = place->scale;
    return along(place->at, turned(point(own.x * s.x, own.y * s.y, own.z * s.z), place->turn_deg),
                 1);
}

karst_point placing_inverse(const placing *place, karst_point direction) {
    return point(dot(direction, turned(unit(0), place->turn_deg)) / place->scale.x,
                 dot(direction, turned(unit(1), place->turn_deg)) / place->scale.y,
                 dot(direction, turned(unit(2), place->turn_deg)) / place->scale.z);
}

// One of the three axes in which a handle lies. A ring is carried only by the turns that come after
// its own, in the order z, x, y.
static karst_point axis_of(handle_kind kind, const placing *place, int handle, int axis) {
    const karst_point all = place->turn_deg;
    if (kind == HANDLES_MOVE) return unit(axis % 3);
    if (kind == HANDLES_SCALE) return turned(unit(axis % 3), all);
    return turned(unit(axis % 3), point(handle == 2 ? all.x : 0, handle != 1 ? all.y : 0, 0));
}

karst_point handle_point(const editor *ed, handle_kind kind, const placing *place, int handle,
                         double share) {
    const double length = REACH * distance(ed->camera.eye, place->at);
    if (handle == HANDLE_MIDDLE) return place->at;
    if (kind != HANDLES_TURN)
        return along(place->at, axis_of(kind, place, handle, handle), length * share);
    const double angle = 360.0 * RADIANS * share;
    return along(along(place->at, axis_of(kind, place, handle, handle + 1), length * cos(angle)),
                 axis_of(kind, place, handle, handle + 2), length * sin(angle));
}

int handle_under(const editor *ed, handle_kind kind, const placing *place, const pick *pointer) {
    if (kind != HANDLES_TURN && sight_pixels_to(ed, pointer, place->at) < GRIP_PX)
        return kind == HANDLES_SCALE ? HANDLE_MIDDLE : HANDLE_NONE;
    int found = HANDLE_NONE;
    double best = GRIP_PX;
    for (int handle = 0; handle < 3; handle++) {
        for (int i = 1; i <= PIECES; i++) {
            const karst_point at = handle_point(ed, kind, place, handle, (double)i / PIECES);
            const double pixels = sight_pixels_to(ed, pointer, at);
            if (pixels >= best) continue;
            best = pixels;
            found = handle;
        }
    }
    return found;
}

// How far along an axis through `at` the pointer's ray comes nearest to it. False if they are too
// nearly parallel to tell, or if that is behind the eye.
static bool slide_of(const editor *ed, karst_point at, karst_point axis, const pick *pointer,
                     double *metres) {
    const karst_point eye = minus(ed->camera.eye, at);
    const double cosine = dot(axis, pointer->direction), square = 1.0 - cosine * cosine;
    if (square < 1e-3) return false;
    *metres = (dot(eye, axis) - cosine * dot(eye, pointer->direction)) / square;
    return *metres * cosine > dot(eye, pointer->direction);
}

// Where the ray meets a ring's plane, in degrees. False if the ring is seen almost from its edge.
static bool angle_of(const editor *ed, const placing *place, int handle, const pick *pointer,
                     double *degrees) {
    const karst_point axis = axis_of(HANDLES_TURN, place, handle, handle);
    const karst_point eye = minus(ed->camera.eye, place->at);
    const double height = dot(eye, axis), fall = dot(pointer->direction, axis);
    if (fabs(height) < 0.15 * sqrt(dot(eye, eye)) || height * fall >= 0.0) return false;
    const karst_point hit = along(eye, pointer->direction, -height / fall);
    *degrees = atan2(dot(hit, axis_of(HANDLES_TURN, place, handle, handle + 2)),
                     dot(hit, axis_of(HANDLES_TURN, place, handle, handle + 1))) /
               RADIANS;
    return true;
}

static double turn_of(const editor *ed, const placing *start, int handle, const gesture *drag) {
    double from = 0.0, to = 0.0;
    if (angle_of(ed, start, handle, &drag->first, &from) &&
        angle_of(ed, start, handle, &drag->last, &to))
        return to - from;

    // From the edge, the ring's near side follows the pointer.
    const karst_point axis = axis_of(HANDLES_TURN, start, handle, handle);
    const karst_point onward = cross(axis, minus(ed->camera.eye, start->at));
    const double length = fmax(sqrt(dot(onward, onward)), 1e-9);
    return dot(minus(drag->last.direction, drag->first.direction), onward) / length / REACH /
           RADIANS;
}

placing handle_drag(const editor *ed, handle_kind kind, const placing *start, int handle,
                    const gesture *drag) {
    placing moved = *start;
    const bool snaps = drag->last.control;
    double from = 0.0, to = 0.0;
    if (handle == HANDLE_MIDDLE) {
        const double right_and_up = drag->last.x - drag->first.x + drag->first.y - drag->last.y;
        const double doublings = right_and_up / 150.0;
        moved.scale =
            scaled(start->scale, snaps ? exp2(stepped(doublings, 0.5)) : tidy(exp2(doublings)));
    } else if (kind == HANDLES_TURN) {
        double *angle = part_of(&moved.turn_deg, handle);
        *angle =
            stepped(remainder(*angle + turn_of(ed, start, handle, drag), 360), snaps ? 15 : 0.5);
    } else {
        const karst_point axis = axis_of(kind, start, handle, handle);
        if (!slide_of(ed, start->at, axis, &drag->first, &from) ||
            !slide_of(ed, start->at, axis, &drag->last, &to))
            return moved;
        double *value = part_of(kind == HANDLES_MOVE ? &moved.at : &moved.scale, handle);
        if (kind == HANDLES_MOVE)
            *value = stepped(*value + to - from, snaps ? 1.0 : 0.01);
        else
            *value *= stepped(within(to / fmax(from, 1e-6), 0.05, 20.0), 0.01);
        if (kind == HANDLES_SCALE && snaps) *value = fmax(stepped(*value, 0.25), 0.25);
    }
    return moved;
}

void handles_draw(const editor *ed, handle_kind kind, const placing *place, int lit,
                  guides *drawn) {
    for (int handle = 0; handle < 3; handle++) {
        const ink colour = handle == lit ? INK_CHOSEN : inks[handle];
        const int pieces = kind == HANDLES_TURN ? PIECES / 2 : 1;
        for (int i = 0; i < pieces; i++)
            guide_handle(drawn, handle_point(ed, kind, place, handle, (double)i / pieces),
                         handle_point(ed, kind, place, handle, (i + 1.0) / pieces), 3.5F, colour);
        const karst_point tip = handle_point(ed, kind, place, handle, 1.0);
        if (kind != HANDLES_TURN) guide_handle(drawn, tip, tip, 15.0F, colour);
    }
    if (kind != HANDLES_TURN)
        guide_handle(drawn, place->at, place->at, 15.0F,
                     lit == HANDLE_MIDDLE ? INK_CHOSEN : inks[HANDLE_MIDDLE]);
}
