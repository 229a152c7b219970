// input.h: decides whether an event is for the camera, a tool, the player or a command.
#ifndef EDITOR_INPUT_H
#define EDITOR_INPUT_H

#include "viewport.h"

typedef enum held_key {
    HELD_FORWARD,
    HELD_BACK,
    HELD_LEFT,
    HELD_RIGHT,
    HELD_UP,
    HELD_DOWN,
    HELD_JUMP,
    HELD_FAST,
    HELD_LOOK_LEFT,
    HELD_LOOK_RIGHT,
    HELD_LOOK_UP,
    HELD_LOOK_DOWN,
    HELD_USE // The left button, while playing.
} held_key;

void input_attach(editor *ed);
bool input_step(editor *ed, double elapsed_s); // Returns whether the camera flies.

// Whether it is down, or was tapped since the last step.
bool input_held(const editor *ed, held_key key);
static inline double input_axis(const editor *ed, held_key more, held_key less) {
    return (double)input_held(ed, more) - (double)input_held(ed, less);
}

// NULL while the pointer is outside the viewport or moves the camera.
const pick *input_hover(const editor *ed);
void input_repick(editor *ed); // What is under the pointer may have changed.
void input_let_go(editor *ed); // Ends drags, and forgets held keys.

#endif
