enum color { RED, GREEN, BLUE };

int is_warm(enum color color)
{
    switch (color) {
    case RED:
        return 1;
    }
    return 0;
}

// case.c:5:5: warning: this 'switch' has no case for 'GREEN' and 'BLUE' [-Wswitch]
//     5 |     switch (color) {
//       |     ^~~~~~  ~~~~~
//       |             enum color
