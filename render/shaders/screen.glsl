// The vertex stage of the passes that cover the screen.

// The depths that stand for what a pixel shows: see kinds.glsl. Floats hold them exactly.
const float SHOWS_GROUND = 0.25, SHOWS_PLANT = 0.5, SHOWS_SKY = 0.75;
#if defined(SKY)
const float SHOWS = SHOWS_SKY;
#elif defined(PLANTS)
const float SHOWS = SHOWS_PLANT;
#else
const float SHOWS = SHOWS_GROUND;
#endif

#ifdef VERTEX
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 2.0 * SHOWS - 1.0, 1.0);
}
#endif
