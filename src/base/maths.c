// maths.c: our own sine and exponential, since libm's last bits differ from system to system.
#include "base/maths.h"

// Folds the angle into [-pi/2, pi/2], where eleven terms of the series are enough.
double ks_sin(double radians) {
    const double half_turns = floor(radians / KS_PI + 0.5);
    const double x = radians - half_turns * KS_PI;
    double sum = 1.0;
    for (int32_t n = 22; n > 0; n -= 2) sum = 1.0 - sum * x * x / (n * (n + 1));
    const bool odd = half_turns != 2.0 * floor(half_turns / 2.0);
    return odd ? -x * sum : x * sum;
}

double ks_cos(double radians) {
    return ks_sin(radians + KS_PI / 2.0);
}

double ks_exp(double v) {
    static const double ln2 = 0.6931471805599453;
    if (v < -700.0) return 0.0;
    const int32_t doublings = ks_round(ks_fmin(v, 710.0) / ln2);
    const double x = v - doublings * ln2;
    double sum = 1.0;
    for (int32_t n = 13; n > 0; n--) sum = 1.0 + sum * x * (1.0 / n);
    return ldexp(sum, doublings);
}
