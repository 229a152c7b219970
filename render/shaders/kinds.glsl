// Writes what each pixel shows as its depth, for the passes of shade.glsl to test against.
#ifdef FRAGMENT
void main() {
    vec4 stored = texelFetch(u_normal, ivec2(gl_FragCoord.xy), 0); // No normal is stored as zeros.
    gl_FragDepth = stored.xyz == vec3(0.0) ? SHOWS_SKY : abs(stored.w - PLANT) < 0.1 ? SHOWS_PLANT : SHOWS_GROUND;
}
#endif
