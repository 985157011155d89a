# Tool hooks and the tuning interface, and their two built-in clients: the profiler and the tuner.
target_sources(kpar PRIVATE
  clients.c dictionary.c events.c library.c spans.c text.c
  contexts.c launch_tuning.c variables.c
  profile_table.c profiler.c trace.c
  axis.c search.c tuner.c tuning_file.c)
