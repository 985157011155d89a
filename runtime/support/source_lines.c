/* From an instruction to its place in the source, by binutils' addr2line. */
#include "support/source_lines.h"

#include "support/loaded_files.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its output has a function and a place, on a line each, for every level of inlining. */
static FILE *start_addr2line(const char *path, uintptr_t offset, pid_t *child) {
  char number[32];
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) return NULL;
  snprintf(number, sizeof number, "%#lx", (unsigned long)offset);
  char *words[] = {"addr2line", "-fi", "-e", (char *)path, number, NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  if (posix_spawnp(child, words[0], &actions, NULL, words, (char *[]){NULL})) *child = 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  return fdopen(ends[0], "r");
}

void kpar_text_place(struct kpar_text *text, uintptr_t instruction) {
  struct kpar_file file = kpar_file_at(instruction);
  char program[32], function[256] = "?", place[1024] = "?";
  snprintf(program, sizeof program, "/proc/%d/exe", (int)gettid());
  pid_t child = 0;
  FILE *answer =
      file.path ? start_addr2line(*file.path ? file.path : program, instruction - file.base, &child)
                : NULL;
  /* A function of a system header, such as memcpy, may have been inlined. */
  while (answer && fscanf(answer, "%255[^\n] %1023[^\n] ", function, place) == 2 &&
         !strncmp(place, "/usr/", strlen("/usr/")))
    continue;
  if (answer) fclose(answer);
  if (child) waitpid(child, NULL, 0);
  char *line = basename(place);
  line[strcspn(line, " ")] = '\0';
  if (*function != '?') kpar_text_print(text, "%s  ", function);
  if (!strchr(line, '?'))
    kpar_text_put(text, line);
  else
    kpar_text_print(text, "%s+%#lx",
                    file.path && *file.path ? basename(file.path) : program_invocation_short_name,
                    (unsigned long)(instruction - file.base));
}
