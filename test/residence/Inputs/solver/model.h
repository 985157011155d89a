#ifndef N
#define N 262144
#define STEPS 60
#endif

struct fields {
  long *position, *velocity, *force;
};

struct model {
  int n;
  struct fields *fields;
  long *history; /* the host appends to it every step */
  long energy;   /* a reduction's target, beside members that the host changes */
  long calls;
  double seconds;
  void (*forces)(struct model *);
};

void springs(struct model *m);
void advance(struct model *m);
void run(struct model *m, int steps);
