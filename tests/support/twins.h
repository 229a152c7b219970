// twins.h: names the SIMD twin of a kernel that this machine runs.
#ifndef TEST_TWINS_H
#define TEST_TWINS_H

#include "base/system.h"

#if defined(__x86_64__) && !defined(_WIN32) // Some builds for Windows have no AVX2 kernels.
#define TEST_TWIN(simd, name) ((simd) && ks_system_has_simd() ? name##_avx2 : name##_plain)
#elif defined(__AARCH64EL__)
#define TEST_TWIN(simd, name) ((simd) ? name##_neon : name##_plain)
#else
#define TEST_TWIN(simd, name) ((void)(simd), name##_plain)
#endif

#endif
