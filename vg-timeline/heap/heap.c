#include "tool/observers.h"

const Observer heap_observer = {0};
