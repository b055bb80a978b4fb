/* Memory that lasts until the calling function returns (BSD). */
#pragma once

#include <stddef.h>

#undef alloca
#define alloca(size) __builtin_alloca(size)
