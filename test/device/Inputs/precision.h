/* REAL is float with -DSINGLE=1 and otherwise double, and F(name) is the function for it. */
#if SINGLE
#define REAL float
#define F(name) name##f
#else
#define SINGLE 0
#define REAL double
#define F(name) name
#endif
