void increment(int *counter);

void tick(int count)
{
    increment(count);
}

// case.c:5:15: warning: passing 'int' as argument 1 of 'increment', which has type 'int *', needs a cast [-Wint-conversion]
//     5 |     increment(count);
//       |               ^~~~~
//       = help: take its address with '&'
// case.c:1:6: note: 'increment' is declared here
//     1 | void increment(int *counter);
//       |      ^~~~~~~~~
