# Tool hooks and the tuning interface.
target_sources(kpar PRIVATE
  clients.c contexts.c events.c launch_tuning.c library.c lock.c options.c sections.c spans.c
  variables.c)
