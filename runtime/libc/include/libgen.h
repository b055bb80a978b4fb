/* The parts of a path (POSIX). */
#pragma once

char *basename(char *), *dirname(char *);
