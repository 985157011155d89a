/* A search along one axis at a time, replayed from the measurements so far. */
#include "tuner/search.h"

#include "tuner/tuning_file.h"

#include <string.h>

enum {
  MAX_PASSES = 3,      /* over all axes */
  MAX_EXHAUSTIVE = 32, /* ordered candidates beyond this many are sampled, then narrowed down */
  GRID_STEPS = 8
};

struct replay {
  struct kpar_search *search;
  const struct kpar_dictionary *tried;
  struct kpar_text words;
  double best;
  bool improved;
};

void kpar_search_write(const struct kpar_search *search, struct kpar_text *text) {
  text->length = 0;
  for (size_t i = 0; i < search->axis_count; i++) {
    if (i) kpar_text_put(text, " ");
    kpar_axis_write(text, &search->axes[i], search->choice[i]);
  }
}

bool kpar_search_read(struct kpar_search *search, const char *words) {
  for (size_t i = 0; i < search->axis_count; i++) {
    if (*words == ' ') words++;
    size_t length = kpar_tuning_word_length(words);
    if (!kpar_axis_read(&search->axes[i], words, length, &search->choice[i])) return false;
    words += length;
  }
  return true;
}

/* These return false on reaching a choice that is not measured yet, and leave it as the choice. */

static bool look_up(struct replay *replay, double *score) {
  kpar_search_write(replay->search, &replay->words);
  const struct kpar_measurement *tried = kpar_dictionary_find(replay->tried, replay->words.bytes);
  if (!tried || tried->samples < KPAR_SAMPLES) return false;
  *score = tried->score;
  return true;
}

static bool try_candidate(struct replay *replay, uint64_t *coordinate, uint64_t number) {
  uint64_t best = *coordinate;
  *coordinate = number;
  double score = 0;
  if (!look_up(replay, &score)) return false;
  if (score < replay->best) {
    replay->best = score;
    replay->improved = true;
  } else {
    *coordinate = best;
  }
  return true;
}

static bool search_axis(struct replay *replay, const struct kpar_axis *axis, uint64_t *coordinate) {
  bool unordered = axis->info->quantity == KPAR_SET && axis->info->category == KPAR_CATEGORICAL;
  bool exhaustive = unordered || axis->last < MAX_EXHAUSTIVE;
  uint64_t low = 0;
  uint64_t high = axis->last;
  for (;;) {
    uint64_t stride =
        exhaustive || high - low <= GRID_STEPS ? 1 : (high - low - 1) / GRID_STEPS + 1;
    for (uint64_t number = low;; number = high - number > stride ? number + stride : high) {
      if (!try_candidate(replay, coordinate, number)) return false;
      if (number == high) break;
    }
    if (stride == 1) return true;
    low = *coordinate > stride ? *coordinate - stride : 0;
    high = axis->last - *coordinate > stride ? *coordinate + stride : axis->last;
  }
}

static bool search_all(struct replay *replay) {
  struct kpar_search *search = replay->search;
  if (!look_up(replay, &replay->best)) return false;
  replay->improved = true;
  for (int pass = 0; pass < MAX_PASSES && replay->improved; pass++) {
    replay->improved = false;
    for (size_t i = 0; i < search->axis_count; i++)
      if (!search_axis(replay, &search->axes[i], &search->choice[i])) return false;
  }
  return true;
}

bool kpar_search_advance(struct kpar_search *search, const struct kpar_dictionary *tried) {
  memcpy(search->choice, search->start, search->axis_count * sizeof *search->choice);
  bool any_choice = false;
  for (size_t i = 0; i < search->axis_count; i++) any_choice |= search->axes[i].last > 0;
  struct replay replay = {.search = search, .tried = tried};
  bool finished = !any_choice || search_all(&replay);
  kpar_text_free(&replay.words);
  return !finished;
}
