#include "driver/output/output.h"

#include <math.h>

const char *figure(double value, int decimals, const char *unit, const char *missing) {
    return isfinite(value) ? format("%.*f%s", decimals, value, unit) : missing;
}

const char *percent(double share, int decimals) {
    return figure(100 * share, decimals, "%", "n/a");
}

const char *ratio_text(double ratio, double spread) {
    if (!isfinite(ratio))
        return "-";
    int decimals = ratio < 0.01 ? 4 : ratio < 0.1 ? 3 : 2;
    if (is_noisy(spread))
        return format("%.*fx noisy", decimals, ratio);
    return isfinite(spread) ? format("%.*fx +-%2.0f%%", decimals, ratio, 100 * spread)
                            : format("%.*fx", decimals, ratio);
}
