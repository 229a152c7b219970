// bytes.h: little-endian numbers, on any machine. Each function gives the place after what it put.
#ifndef KF_BYTES_H
#define KF_BYTES_H

#include <stdint.h>
#include <string.h>

static inline uint8_t *kf_put16(uint8_t *at, uint16_t value) {
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
    return at + 2;
}

static inline uint8_t *kf_put32(uint8_t *at, uint32_t value) {
    return kf_put16(kf_put16(at, (uint16_t)value), (uint16_t)(value >> 16));
}

static inline uint8_t *kf_put64(uint8_t *at, uint64_t value) {
    return kf_put32(kf_put32(at, (uint32_t)value), (uint32_t)(value >> 32));
}

static inline uint8_t *kf_put_float(uint8_t *at, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return kf_put32(at, bits);
}

static inline uint8_t *kf_put_double(uint8_t *at, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return kf_put64(at, bits);
}

#endif
