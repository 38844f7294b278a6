#include "tool/observers.h"

const Observer data_observer = {0};
