#include "tool/observers.h"

const Observer regions_observer = {0};
