// C may define a name that `asm` has already set, and two declarations may make the same alias.
#include "check.h"

__asm__("alias_later = first");
__asm__("function_later = first");

int first(void) { return 1; }
int second(void) { return 2; }

int alias_of_alias(void) __attribute__((alias("alias_later")));
int alias_later(void) __attribute__((alias("second")));
int function_later(void) { return 3; }

int one_way(void) __asm__("shared_name") __attribute__((alias("second")));
int other_way(void) __asm__("shared_name") __attribute__((alias("second")));

int main(void) {
    CHECK(alias_later() == 2);
    CHECK(alias_of_alias() == 2);
    CHECK(function_later() == 3);
    CHECK(one_way() + other_way() == 4);
}
