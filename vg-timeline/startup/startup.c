#include "tool/observers.h"

const Observer startup_observer = {0};
