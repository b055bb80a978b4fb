/* Facts about the locale (POSIX). */
#pragma once

#include <bits/types.h>

typedef int nl_item;
typedef __locale_t locale_t;

#define CODESET 0
#define RADIXCHAR 1
#define THOUSEP 2
#define YESEXPR 3
#define NOEXPR 4
#define CRNCYSTR 5
#define D_T_FMT 6
#define D_FMT 7
#define T_FMT 8
#define T_FMT_AMPM 9
#define AM_STR 10
#define PM_STR 11
#define ERA 12
#define ERA_D_FMT 13
#define ERA_D_T_FMT 14
#define ERA_T_FMT 15
#define ALT_DIGITS 16
#define ABDAY_1 17
#define ABDAY_2 18
#define ABDAY_3 19
#define ABDAY_4 20
#define ABDAY_5 21
#define ABDAY_6 22
#define ABDAY_7 23
#define DAY_1 24
#define DAY_2 25
#define DAY_3 26
#define DAY_4 27
#define DAY_5 28
#define DAY_6 29
#define DAY_7 30
#define ABMON_1 31
#define ABMON_2 32
#define ABMON_3 33
#define ABMON_4 34
#define ABMON_5 35
#define ABMON_6 36
#define ABMON_7 37
#define ABMON_8 38
#define ABMON_9 39
#define ABMON_10 40
#define ABMON_11 41
#define ABMON_12 42
#define MON_1 43
#define MON_2 44
#define MON_3 45
#define MON_4 46
#define MON_5 47
#define MON_6 48
#define MON_7 49
#define MON_8 50
#define MON_9 51
#define MON_10 52
#define MON_11 53
#define MON_12 54

char *nl_langinfo(nl_item);
char *nl_langinfo_l(nl_item, locale_t);
