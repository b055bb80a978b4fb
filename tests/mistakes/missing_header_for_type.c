uint32_t checksum;
bool is_ready;

// case.c:1:1: error: unknown type name 'uint32_t'
//     1 | uint32_t checksum;
//       | ^~~~~~~~
//       = help: 'uint32_t' is declared in <stdint.h>; add '#include <stdint.h>'
// case.c:2:1: error: unknown type name 'bool'
//     2 | bool is_ready;
//       | ^~~~
//       = help: 'bool' is declared in <stdbool.h>; add '#include <stdbool.h>'
