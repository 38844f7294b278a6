#include "tool/observers.h"

const Observer locks_observer = {0};
