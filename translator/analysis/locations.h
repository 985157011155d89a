/* Abstract memory, for a points-to analysis in the manner of Steensgaard (1996).
 *
 * Locations that one pointer may point to are merged. An array is the location of its elements, and
 * each member of a struct is a part. What a location holds is a location of its own, its content:
 * the content of a pointer has a target, and that of a struct has parts. So copying a struct merges
 * two contents, whatever their size, and leaves the two structs apart. */
#ifndef KPAR_ANALYSIS_LOCATIONS_H
#define KPAR_ANALYSIS_LOCATIONS_H

#include "ir/unit.h"

enum { KPAR_USED = KPAR_READ | KPAR_WRITTEN };

struct location_part {
  const struct field *field;
  struct location *location;
};

struct location {
  struct location *merged;
  struct location *content, *target;
  LIST(struct location_part) parts;
  bool is_content;

  unsigned flags; /* of struct kpar_shape */
  size_t size, row_size;
  size_t range_size;           /* the most that a call such as memset is taken to use at once */
  const struct record *record; /* that it has been seen as */
  bool resized;                /* seen under types of different sizes */
  bool flat;                   /* its structure is lost, so any word may be its pointer */
  unsigned as_number;          /* how it is read and written as a number or as bytes */
  bool copied_blindly;         /* by a memcpy that knows neither type */
  string_list external;        /* shapes of other files that apply too */
  const struct node *literal;  /* it may be this constant, which only the device has */
  const struct node *stored_by, *compared_by, *example;

  /* Once the locations are settled. */
  unsigned uses;            /* KPAR_USED, of it and its parts */
  bool outside;             /* may be memory from outside the code */
  bool escapes;             /* such memory may point to it */
  bool may_be_local;        /* to the code, or to a function that it calls */
  struct location *overlay; /* round it, whose parts may share bytes, as those of a union do */
  variable_list owners;     /* variables of the code's own that it may be part of */
  shape_id shape;
  unsigned long visit;
};

struct locations {
  LIST(struct location *) all;
  struct map parts;     /* by location and field */
  struct map by_type;   /* see location_of_anything */
  unsigned long visit;  /* of the latest search */
  unsigned reach_flags; /* of struct kpar_reach */
};

/* locations.c */

struct location *
find_location(const struct location *location); /* what it has been merged into; null stays null */
struct location *new_location(struct locations *locations);
struct location *merge_locations(struct locations *locations, struct location *a,
                                 struct location *b); /* either may be null */
struct location *content_of(struct locations *locations, struct location *location);
struct location *part_of(struct locations *locations, struct location *record,
                         const struct field *field);
void mark_location(struct location *location, const struct type *type, unsigned flags);

/* The value of a pointer is the location that it points to, and that of a struct its content. Other
 * values are null. */
struct location *load_location(struct locations *locations, struct location *location,
                               const struct type *type);
void store_location(struct locations *locations, struct location *location, struct location *value,
                    const struct type *type);

typedef LIST(struct location *) location_list;
/* Adds what each pointer in a value points to, in the order of the type. */
void add_pointees(struct locations *locations, location_list *list, struct location *value,
                  const struct type *type);

/* An object that is used in every way that its type allows. */
struct location *location_of_anything(struct locations *locations, const struct type *type);

struct location *pointee_of(const struct location *location); /* null if it has none */

/* settle.c: after the last merge. */

void settle_locations(struct locations *locations);
void mark_outside(struct location *location); /* and all that it leads to */
location_list locations_within(struct locations *locations,
                               struct location *location); /* itself first, then its parts */
bool locations_overlap(struct locations *locations, struct location *a, struct location *b);
bool follows_pointers(struct locations *locations,
                      struct location *location); /* it or a part leads to a used location */

/* puns.c */
void find_puns(struct locations *locations);

/* shapes.c: adds it to the unit; 0 if the location is not used. */
shape_id shape_of(struct unit *unit, struct locations *locations, struct location *location);

#endif
