// heap.c: a binary heap.
#include "water/heap.h"

static bool earlier(const ks_water_event *a, const ks_water_event *b) {
    return a->level != b->level ? a->level < b->level : a->tie < b->tie;
}

void ks_water_events_push(ks_water *water, ks_water_events *heap, ks_water_event event) {
    if (!KS_WATER_PUSH(water, *heap, event)) return;
    size_t at = heap->count - 1;
    for (; at && earlier(&event, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = event;
}

ks_water_event ks_water_events_pop(ks_water_events *heap) {
    const ks_water_event first = heap->items[0], last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && earlier(&heap->items[child + 1], &heap->items[child]);
        if (!earlier(&heap->items[child], &last)) break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return first;
}
