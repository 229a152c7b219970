// Copies the picture to the host's framebuffer, and smooths its edges on the way.
#ifdef FRAGMENT
uniform sampler2D u_picture;
uniform vec4 u_place; // the framebuffer's size
out vec4 o_color;

vec3 tap(vec2 at) { return textureLod(u_picture, at, 0.0).rgb; }
float brightness(vec3 color) { return dot(color, vec3(0.3, 0.55, 0.15)); }

void main() {
    vec2 at = gl_FragCoord.xy / u_place.xy, pixel = 1.0 / frame.viewport.xy;
#ifdef SHRINK
    vec2 d = pixel * vec2(0.62, 0.3);
    o_color = vec4(0.25 * (tap(at + d) + tap(at - d) + tap(at + vec2(-0.3, 0.62) * pixel) +
                           tap(at + vec2(0.3, -0.62) * pixel)), 1.0);
#else
    // Blurs along an edge, never across it, and leaves faint ones such as textures alone.
    float sw = brightness(tap(at - 0.5 * pixel)), ne = brightness(tap(at + 0.5 * pixel));
    float nw = brightness(tap(at + vec2(-0.5, 0.5) * pixel)), se = brightness(tap(at + vec2(0.5, -0.5) * pixel));
    vec2 along = vec2(sw + se - nw - ne, ne + se - nw - sw);
    float contrast = length(along);
    along = along / max(contrast, 1.0e-4);
    along *= pixel * min(0.4 / max(min(abs(along.x), abs(along.y)), 0.01), 1.5);
    vec3 smoothed = 0.5 * (tap(at + along) + tap(at - along));
    o_color = vec4(mix(tap(at), smoothed, 0.8 * smoothstep(0.06, 0.2, contrast)), 1.0);
#endif
}
#endif
