// params.c: checks a definition against its table, so that every refusal names its field.
#include <karst/params.h>
#include <math.h>
#include <string.h>

#include "base/error.h"

static karst_result check_number(const karst_param *param, double value, karst_error *error) {
    if (value >= param->min && value <= param->max) return KARST_OK;
    if (isnan(value)) return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is not a number", param->name);
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is %g, but must be from %g to %g%s%s",
                   param->name, value, param->min, param->max, param->unit[0] ? " " : "",
                   param->unit);
}

static karst_result check_choice(const karst_param *param, int32_t value, karst_error *error) {
    for (int32_t i = 0; param->choices[i]; i++)
        if (i == value) return KARST_OK;
    return KS_FAIL(error, KARST_ERR_ARGUMENT, "%s is %d, which is none of its choices", param->name,
                   (int)value);
}

karst_result karst_params_check(karst_params params, const void *def, karst_error *error) {
    for (size_t i = 0; i < params.count; i++) {
        const karst_param *param = &params.items[i];
        const char *field = (const char *)def + param->offset;
        double numbers[3];
        int32_t integer;
        switch (param->type) {
        case KARST_PARAM_NUMBER:
            memcpy(numbers, field, sizeof(double));
            KS_TRY(check_number(param, numbers[0], error));
            break;
        case KARST_PARAM_POINT:
            memcpy(numbers, field, sizeof numbers);
            for (int axis = 0; axis < 3; axis++) KS_TRY(check_number(param, numbers[axis], error));
            break;
        case KARST_PARAM_INTEGER:
        case KARST_PARAM_MATERIAL:
            memcpy(&integer, field, sizeof integer);
            KS_TRY(check_number(param, integer, error));
            break;
        case KARST_PARAM_CHOICE:
            memcpy(&integer, field, sizeof integer);
            KS_TRY(check_choice(param, integer, error));
            break;
        case KARST_PARAM_BOOL:
        case KARST_PARAM_SEED: break;
        }
    }
    return KARST_OK;
}
