/* A shared library whose one function is called NAME. */
static int halve(int steps) { return steps / 2; }

int NAME(int steps) { return halve(steps); }
